"""Turns the trained convolutional tagger into integers, and those into an ONNX graph."""

from typing import Any

import numpy as np
import torch
from onnx import NodeProto, TensorProto, helper, numpy_helper

from ner.embeddings import TABLES
from ner.features import Batch
from ner.networks.convolutional import ConvolutionalTagger
from ner.networks.running import tensors

# Without VNNI, x86 adds pairs of uint8 by int8 products in 16 bits. 2 * 255 * 64 is the most that cannot overflow.
LARGEST_WEIGHT = 64
_COVERED = 0.9999


def quantise(network: ConvolutionalTagger, sample: Batch) -> dict[str, np.ndarray]:
    """Integer weights, with scales fixed from what each layer meets on `sample`."""
    inputs, outputs = [], []

    def record(_layer: Any, given: tuple[torch.Tensor], result: torch.Tensor) -> None:
        inputs.append(given[0].numpy())
        outputs.append(result.numpy())

    hooks = [layer.register_forward_hook(record) for layer in network.layers]
    with torch.no_grad():
        network.cpu().eval()(**tensors(network.inputs(sample), "cpu"))
    for hook in hooks:
        hook.remove()

    weights, steps = {"characters": network.characters}, []
    for name, table in network.tables.items():
        values = table.weight.detach().numpy()
        step = _step(values, 127, 1)
        weights[f"tables.{name}"] = (np.clip(np.rint(values / step), -127, 127) + 128).astype(np.uint8)
        steps += [step] * (TABLES[name].width * TABLES[name].lookups)
    # What one integer is worth going into each layer, and coming out of it.
    into: list[Any] = [np.array(steps)[:, None], *(_step(values, 127, _COVERED) for values in inputs[1:])]
    out_of = [into[1], *(_step(np.maximum(values, 0), 255, _COVERED) for values in outputs[1:-1]), 1.0]
    for index, layer in enumerate(network.layers):
        matrix = layer.weight.detach().numpy().T * into[index]
        step = np.maximum(np.abs(matrix).max(0), 1e-8) / LARGEST_WEIGHT
        weights[f"layers.{index}.weight"] = np.rint(matrix / step).astype(np.int8)
        weights[f"layers.{index}.bias"] = np.rint(layer.bias.detach().numpy() / step).astype(np.int32)
        weights[f"layers.{index}.scale"] = (step / out_of[index]).astype(np.float32)
        if 0 < index < len(network.layers) - 1:
            weights[f"layers.{index}.sum"] = np.array([into[index], out_of[index]], np.float32) / into[index + 1]
    return weights


def _step(values: np.ndarray, levels: int, covered: float) -> float:
    return max(float(np.quantile(np.abs(values), covered)), 1e-3) / levels


def onnx_graph(weights: dict[str, np.ndarray], depth: int) -> bytes:
    """From looked-up embeddings and each convolution's windows to scores."""
    nodes: list[NodeProto] = []
    constants: list[TensorProto] = []

    def node(kind: str, *inputs: Any, **attributes: Any) -> str:
        names = []
        for given in inputs:
            names.append(given if isinstance(given, str) else f"constant{len(constants)}")
            if not isinstance(given, str):
                constants.append(numpy_helper.from_array(np.asarray(given), names[-1]))
        domain = "com.microsoft" if kind.startswith("Q") else ""
        nodes.append(helper.make_node(kind, names, [f"node{len(nodes)}"], domain=domain, **attributes))
        return nodes[-1].output[0]

    one, signed, unsigned = np.float32(1), np.uint8(128), np.uint8(0)

    def layer(index: int, rows: str, zero: np.uint8) -> str:
        weight, bias, scale = (weights[f"layers.{index}.{part}"] for part in ("weight", "bias", "scale"))
        # As a 1 by 1 convolution this reaches a faster kernel than as a matrix product.
        image = node("Reshape", rows, [1, -1, 1, len(weight)])
        kernel = np.ascontiguousarray(weight.T[:, :, None, None])
        arguments = (image, one, signed, kernel, scale, np.zeros(len(scale), np.int8), one, zero, bias)
        return node("Reshape", node("QLinearConv", *arguments, channels_last=1), [-1, len(scale)])

    hidden = layer(0, node("Concat", *(node("Flatten", name) for name in TABLES), axis=1), signed)
    for index in range(1, depth + 1):
        added = layer(index, node("Gather", hidden, f"near{index - 1}"), unsigned)  # Clipping at zero is the ReLU.
        old, new = weights[f"layers.{index}.sum"]
        hidden = node("QLinearAdd", hidden, old, signed, added, new, unsigned, one, signed)
    weight, bias, scale = (weights[f"layers.{depth + 1}.{part}"] for part in ("weight", "bias", "scale"))
    scores = node("QGemm", hidden, one, signed, weight, scale, np.zeros(len(scale), np.int8), bias)

    declare = helper.make_tensor_value_info
    inputs = [declare(name, TensorProto.UINT8, [None, table.lookups, table.width]) for name, table in TABLES.items()]
    inputs += [declare(f"near{index}", TensorProto.INT32, [None, 3]) for index in range(depth)]
    graph = helper.make_graph(nodes, "tagger", inputs, [declare(scores, TensorProto.FLOAT, None)], constants)
    versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=versions, ir_version=8).SerializeToString()
