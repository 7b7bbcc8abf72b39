"""The yardstick for every speed figure: the published method without its CRF decoding.

That is `jieba.posseg` over the text, then a float32 BiLSTM and its output layer, on one thread.
"""

import logging
import time
from collections.abc import Sequence

import jieba.posseg
import torch

INPUT, HIDDEN, BATCH, LENGTH, TAGS = 160, 100, 128, 48, 21


def baseline_speed(texts: Sequence[str]) -> float:
    """Characters for each CPU second, not counting start-up. About 300,000 characters give a steady figure."""
    jieba.setLogLevel(logging.WARNING)
    lstm = torch.nn.LSTM(INPUT, HIDDEN, batch_first=True, bidirectional=True)
    output = torch.nn.Linear(2 * HIDDEN, TAGS)
    batch = torch.randn(BATCH, LENGTH, INPUT)
    characters = sum(map(len, texts))
    batches = max(round(characters / (BATCH * LENGTH)), 1)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.inference_mode():
            jieba.posseg.lcut("熟悉数据分析")
            output(lstm(batch)[0])
            began = time.process_time()
            for text in texts:
                jieba.posseg.lcut(text)
            segmented = time.process_time()
            for _ in range(batches):
                output(lstm(batch)[0])
            network = (time.process_time() - segmented) / (batches * BATCH * LENGTH)
    finally:
        torch.set_num_threads(threads)
    return 1 / ((segmented - began) / characters + network)
