"""Trains the shipped occupation and industry models: python -m ner.occupations.shipped DATA"""

import argparse
import copy
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import torch

from ner.occupations.classifier import INDUSTRIES, OCCUPATIONS, Classifier
from ner.occupations.grams import Grams, read_grams
from ner.occupations.learning import Linear, Vectors, learn, vectorise
from ner.occupations.tables import read_occupations, read_phrases
from ner.occupations.training import Recipe, calibrate, finished, folds_of, scores_of, train_classifier
from ner.occupations.vocabulary import build_vocabulary
from skilltide_core.postings.fields.employers import employer_key
from skilltide_core.postings.fields.industries import parse_industry
from skilltide_core.postings.fields.tables import listed, read_table

TERMS, ROUNDS, FOLDS = 130_000, 3, 4
#: The postings are mostly IT and the titles mostly sales. These limits keep any one kind from drowning the others.
PER_TITLE, PER_CATEGORY, PER_OCCUPATION, PER_EMPLOYER, PER_ORIGIN = 10, 120, 4000, 2, 5000
INDUSTRY = Recipe(terms=50_000, epochs=3, rate=0.3, least_confidence=0.6)
_CLAUSE = re.compile(r"[\u4e00-\u9fff]{8,}|[A-Za-z][a-z ]{30,}")


class Lessons(NamedTuple):
    """Everything learned from, in one set of vectors: labelled postings, then facts, then unlabelled postings."""

    vectors: Vectors
    targets: np.ndarray  # Probabilities. Those of unlabelled postings are filled in by each round.
    facts: np.ndarray  # Row numbers.
    unlabelled: np.ndarray


def occupation_model(data: Path, postings: pd.DataFrame) -> Classifier:
    labels = list(read_occupations())
    labelled = pd.read_json(data / "labels" / "train.jsonl", lines=True, dtype=False)
    unlabelled = postings[~postings.text_id.isin(labelled.id)]
    unlabelled = unlabelled.groupby(unlabelled.title.str.lower()).head(PER_TITLE)
    parts = (labelled, _phrases(), pd.concat([_employers_titles(data), _dictionary(data)]), unlabelled)
    gold, phrases, facts, pool = map(_grams, parts)
    vocabulary = build_vocabulary(gold * 2 + facts + pool[::3], TERMS, favoured=phrases)
    vectors = vectorise(gold + phrases + facts + pool, vocabulary)

    answers = np.array([labels.index(label) for part in parts[:-1] for label in part.occupation])
    targets = np.zeros((len(vectors), len(labels)), np.float32)
    targets[np.arange(len(answers)), answers] = 1
    lessons = Lessons(vectors, targets, np.arange(len(labelled), len(answers)), np.arange(len(answers), len(vectors)))
    primed = Linear(len(vocabulary), len(labels))
    learn(primed, vectors, targets, np.tile(lessons.facts, 3), rate=2)

    folds = folds_of(labelled.description.tolist(), FOLDS)
    scores = torch.cat(
        [
            scores_of(
                _self_trained(primed, lessons, np.flatnonzero(folds != fold)), vectors[np.flatnonzero(folds == fold)]
            )
            for fold in range(FOLDS)
        ]
    )
    rows = np.argsort(folds, kind="stable")
    accuracy = float(np.mean(scores.sum(1).argmax(1).numpy() == answers[rows]))
    settings = {"postings": len(labelled), "unlabelled": len(unlabelled), "cross_validated": round(accuracy, 4)}
    calibration = calibrate(scores, vectors.lengths[rows] > 0, answers[rows])
    return finished(_self_trained(primed, lessons, rows), vocabulary, labels, calibration, settings)


def _self_trained(primed: Linear, lessons: Lessons, labelled: np.ndarray) -> Linear:
    """The mean of several students. Each learns the answers of the one before on unlabelled postings, then the labels.

    A student sees few of a posting's n-grams, so what the teacher knew from the title it must learn from the text.
    """
    vectors, targets, facts, unlabelled = lessons
    teacher, students = copy.deepcopy(primed), []
    learn(teacher, vectors, targets, np.tile(labelled, 4), rate=2)
    for seed in range(ROUNDS):
        guesses = (1.5 * scores_of(teacher, vectors[unlabelled]).sum(1)).softmax(1).numpy()
        targets[unlabelled] = guesses
        order = np.random.default_rng(seed).permutation(len(guesses))
        chosen = unlabelled[np.concatenate([order[column > 0.5][:PER_OCCUPATION] for column in guesses[order].T])]
        teacher = copy.deepcopy(primed)
        learn(teacher, vectors, targets, np.concatenate([chosen, chosen, facts]), rate=1.5, dropout=0.7, seed=seed)
        learn(teacher, vectors, targets, np.tile(labelled, 3), rate=1.3, seed=seed)
        students.append(teacher.state_dict())
    teacher.load_state_dict({name: torch.stack([each[name] for each in students]).mean(0) for name in students[0]})
    return teacher


def industry_model(data: Path, postings: pd.DataFrame) -> Classifier:
    """Measured on employers held out from training."""
    postings = postings.assign(section=_sections(postings.industry), group=postings.company.map(employer_key))
    postings = postings.dropna(subset=["section", "group"]).groupby("group").head(PER_EMPLOYER)
    # An employer's name often holds the standard's own word for its trade: 餐饮, 物业管理, 制药.
    trades = [name for row in read_table("gbt4754") for name in (row["name"], *listed(row["groups_and_classes"]))]
    trades += [label for row in read_table("industry_labels") for label in listed(row["labels"])]
    names = pd.DataFrame({"company": trades, "section": _sections(pd.Series(trades))})
    rows = pd.concat([postings.groupby("origin").head(PER_ORIGIN), names]).dropna(subset="section")
    titles, descriptions, employers, groups = (
        rows[column].fillna("").tolist() for column in ("title", "description", "company", "group")
    )
    return train_classifier(rows.section.tolist(), (titles, descriptions, employers), INDUSTRY, groups)


def unseen_postings(data: Path) -> pd.DataFrame:
    """Distinct postings, shuffled, without the evaluation set's or any that shares half of its clauses with them."""
    evaluation = pd.read_json(data / "labels" / "dev.jsonl", lines=True, dtype=False)
    clauses = {clause for text in evaluation.description for clause in _CLAUSE.findall(text)}

    def is_copy(text: str) -> bool:
        own = _CLAUSE.findall(text)
        return bool(own) and 2 * sum(clause in clauses for clause in own) >= len(own)

    postings = pd.read_parquet(data / "postings.parquet").drop_duplicates("text_id").fillna("")
    unseen = postings[~postings.text_id.isin(evaluation.id) & ~postings.description.map(is_copy)]
    return unseen.sample(frac=1, random_state=0)


def _phrases() -> pd.DataFrame:
    """Each phrase as a title, and again as a description."""
    phrases = pd.DataFrame(read_phrases().items(), columns=["title", "occupation"]).assign(description="")
    return pd.concat([phrases, phrases.assign(title="", description=phrases.title)])


def _employers_titles(data: Path) -> pd.DataFrame:
    """Titles whose employer's category is one of the phrases, with their skill tags as the description."""
    titles = pd.read_parquet(data / "reference" / "tagged_titles.parquet").sample(frac=1, random_state=0)
    titles = titles.drop_duplicates(["title", "category"]).groupby("category").head(PER_CATEGORY)
    titles = titles.assign(occupation=titles.category.map(read_phrases()), description=titles.tags.str.join("、"))
    return titles.dropna(subset="occupation")


def _dictionary(data: Path) -> pd.DataFrame:
    """The entries of 职业分类大典 that the table of occupations has a code for."""
    codes = {code: key for key, occupation in read_occupations().items() for code in occupation.codes}
    entries = pd.read_csv(data / "reference" / "occupations_2022.csv").query("level == 4").fillna("")
    entries = entries.assign(
        title=entries.name.str.rstrip("L/S"),
        description=entries.definition + entries.tasks,
        occupation=[codes.get(max(filter(code.startswith, codes), key=len, default="")) for code in entries.code],
    )
    return entries.dropna(subset="occupation").sample(frac=1, random_state=0).groupby("occupation").head(PER_CATEGORY)


def _grams(rows: pd.DataFrame) -> list[Grams]:
    return list(read_grams(rows.title.fillna("").tolist(), rows.description.fillna("").tolist()))


def _sections(typed: pd.Series) -> Sequence[str | None]:
    industries = {label: parse_industry(label) for label in typed.unique()}
    return [industry.section if (industry := industries[label]) else None for label in typed]


def main() -> None:
    models = {"occupations": (occupation_model, OCCUPATIONS), "industries": (industry_model, INDUSTRIES)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=models)
    arguments = parser.parse_args()
    postings = unseen_postings(arguments.data)
    for name in [arguments.only] if arguments.only else models:
        train, folder = models[name]
        model = train(arguments.data, postings)
        model.save(folder)
        print(name, model.settings)


if __name__ == "__main__":
    main()
