"""The published occupation classifier, and the simpler methods that it is compared with."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import rjieba
import torch
from gensim.models import Word2Vec
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from torch import nn

from ner.training.loop import fit
from skilltide_core.folding import fold

Predict = Callable[[Sequence[str]], Sequence[str]]

STOP_WORDS = frozenset(Path(__file__).with_name("stop_words.txt").read_text(encoding="utf-8").split())
WORDS, VECTOR, FILTERS, WIDTH, HIDDEN, BATCH, EPOCHS = 128, 100, 128, 4, 128, 32, 8
#: A word belongs to a class when it makes up more than this share of the class's words.
THRESHOLD = 1e-4


def words_of(text: str) -> list[str]:
    return [word for word in rjieba.cut(fold(text)) if word not in STOP_WORDS and word[0].isalpha()]


def nearest_neighbours(texts: Sequence[str], labels: Sequence[str]) -> Predict:
    neighbours = KNeighborsClassifier(15, weights="distance", metric="cosine")
    return make_pipeline(TfidfVectorizer(analyzer=words_of, sublinear_tf=True), neighbours).fit(texts, labels).predict


def character_svm(texts: Sequence[str], labels: Sequence[str]) -> Predict:
    vectoriser = TfidfVectorizer(analyzer="char", ngram_range=(1, 2), sublinear_tf=True, min_df=2)
    return make_pipeline(vectoriser, LinearSVC(tol=0.01, random_state=0)).fit(texts, labels).predict


def class_tfidf(counts: np.ndarray) -> np.ndarray:
    """From counts [words, classes]: a word's frequency in each class, against the number of classes that it is in."""
    frequency = counts / counts.sum(0)
    return frequency * np.log((1 + counts.shape[1]) / (1 + (frequency > THRESHOLD).sum(1, keepdims=True)))


def plain_tfidf(counts: np.ndarray, documents: Sequence[Sequence[int]]) -> np.ndarray:
    """[words, 1]: the ordinary weight, which knows nothing of classes."""
    holding = np.bincount([word for document in documents for word in set(document)], minlength=len(counts))
    return (counts.sum(1) / counts.sum() * np.log((1 + len(documents)) / (1 + holding)))[:, None]


def skip_grams(texts: Sequence[str]) -> Word2Vec:
    sentences = list(map(words_of, texts))
    return Word2Vec(sentences, vector_size=VECTOR, sg=1, min_count=5, sample=1e-4, epochs=5, workers=1, seed=0)


class Convolution(nn.Module):
    def __init__(self, vectors: np.ndarray, classes: int) -> None:
        super().__init__()
        self.vectors = nn.Embedding.from_pretrained(torch.tensor(vectors, dtype=torch.float32))
        self.convolution = nn.Conv1d(vectors.shape[1], FILTERS, WIDTH)
        self.dense = nn.Sequential(
            nn.ReLU(), nn.Dropout(0.3), nn.Linear(FILTERS, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, classes)
        )

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        return self.dense(self.convolution(self.vectors(words).transpose(1, 2)).max(2).values)


def published(texts: Sequence[str], labels: Sequence[str], skip_gram: Word2Vec, by_class: bool = True) -> Predict:
    """Skip-gram vectors joined with TF-IDF weights, one convolution, pooling, two dense layers and softmax."""
    classes, targets = np.unique(labels, return_inverse=True)
    numbers = {word: number for number, word in enumerate(skip_gram.wv.index_to_key, 1)}  # 0 is padding.

    def numbered(texts: Sequence[str]) -> list[list[int]]:
        return [[numbers[word] for word in words_of(text) if word in numbers] for text in texts]

    def padded(documents: list[list[int]]) -> torch.Tensor:
        return torch.tensor([(document + [0] * WORDS)[:WORDS] for document in documents])

    documents, counts = numbered(texts), np.zeros((len(numbers) + 1, len(classes)))
    for document, target in zip(documents, targets, strict=True):
        found = Counter(document)
        counts[list(found), target] += list(found.values())
    # The logarithm brings the weights to the scale of the vectors.
    weights = np.log1p((class_tfidf(counts) if by_class else plain_tfidf(counts, documents)) * 500)
    torch.manual_seed(0)
    network = Convolution(np.hstack([np.pad(skip_gram.wv.vectors, ((1, 0), (0, 0))), weights]), len(classes))
    words, wanted = padded(documents), torch.from_numpy(targets)
    steps = [step for _ in range(EPOCHS) for step in torch.randperm(len(words)).split(BATCH)]
    optimiser = torch.optim.Adam(network.parameters(), 4e-3)
    fit(network, [optimiser], steps, lambda step: nn.functional.cross_entropy(network(words[step]), wanted[step]))

    @torch.inference_mode()
    def predict(texts: Sequence[str]) -> Sequence[str]:
        scores = torch.cat([network(batch) for batch in padded(numbered(texts)).split(128)])
        return classes[scores.softmax(1).argmax(1).numpy()].tolist()

    return predict
