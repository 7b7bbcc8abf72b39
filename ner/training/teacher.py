"""Fine-tunes the lowest layers of a BERT as a tagger."""

from pathlib import Path

import numpy as np
import torch
import transformers

from ner.folder import write_model
from ner.lexicon import Lexicon
from ner.networks.bert import ROW, TOKENIZER, BertTagger
from ner.training.examples import Examples
from ner.training.loop import Job, fit_tagger
from skilltide_core.errors import SkilltideError

LAYERS = 6
_BATCH = 1300
_TOP_RATE, _RATE_DECAY = 1.3e-4, 0.85


def train_teacher(
    job: Job, lexicon: Lexicon, examples: Examples, order: np.ndarray, folder: Path, pretrained: str
) -> None:
    network = _pretrained(pretrained, examples.targets.shape[1]).to(job.device)
    embeddings, layers = network.bert.embeddings, reversed(network.bert.encoder.layer)
    embeddings.word_embeddings.requires_grad_(False)
    head = torch.nn.ModuleList([network.narrow, network.layers, network.output])
    rates = {layer: _TOP_RATE * _RATE_DECAY**depth for depth, layer in enumerate(layers)}
    rates |= {embeddings: 4e-5, network.hints: 2e-4, network.features: 3e-3, head: 5e-4}
    groups = [{"params": [p for p in part.parameters() if p.requires_grad], "lr": lr} for part, lr in rates.items()]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=0.01, fused=True)
    fit_tagger(job, network, [optimiser], examples, examples.steps(order, _BATCH))
    save_teacher(job, network, lexicon, folder)


def save_teacher(job: Job, network: BertTagger, lexicon: Lexicon, folder: Path) -> None:
    weights = {name: tensor.half().cpu().numpy() for name, tensor in network.state_dict().items()}
    settings = {"threshold": job.threshold, "bert": network.bert.config.to_diff_dict()}
    tokenizer = network.tokenizer.to_str().encode()
    write_model(folder, "bert", job.types, settings, weights | lexicon.weights(), {TOKENIZER: tokenizer})


def _pretrained(name: str, outputs: int) -> BertTagger:
    transformers.logging.set_verbosity_error()  # It would list every weight of the layers that are left out.
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(name)
        if config.model_type != "bert" or config.max_position_embeddings < ROW:
            raise ValueError(f"it is not a BERT that reads {ROW} word pieces")
        config.num_hidden_layers = min(config.num_hidden_layers, LAYERS)
        config.hidden_dropout_prob = config.attention_probs_dropout_prob = 0.0
        bert = transformers.BertModel.from_pretrained(
            name, config=config, add_pooling_layer=False, use_safetensors=True
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(name).backend_tokenizer
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        remedy = "Give --pretrained a folder, or the name of a BERT on the Hugging Face Hub."
        raise SkilltideError(f"Cannot load {name}: {cause}", remedy) from error
    network = BertTagger(outputs, config.to_diff_dict(), tokenizer)
    network.bert.load_state_dict(bert.state_dict())
    return network
