"""Real trainings, on a toy language with labels of its own."""

import random

import numpy as np
import pytest
import torch
import transformers

from ner.labels import Labelled
from ner.lexicon import LABELLED
from ner.scoring import score_spans
from ner.tagging import load_tagger
from ner.training import recipes
from ner.training.examples import labelled_sentences, targets_of
from ner.training.terms import gather_phrases, lexicon_and_examples
from ner.training.unlabelled import gather_pool
from skilltide_core.errors import SkilltideError

LETTERS = "甲乙丙丁戊己庚辛子丑寅卯"


def texts(count, seed):
    draw = random.Random(seed)
    made = []
    for _ in range(count):
        name, city = ("".join(draw.choices(LETTERS, k=draw.randint(2, 3))) for _ in range(2))
        text = f"我叫{name}，住在{city}"
        made.append(Labelled(text, [(2, 2 + len(name), "person"), (len(text) - len(city), len(text), "place")]))
    return made


def f1(folder):
    unseen = texts(40, 2)
    return score_spans(unseen, load_tagger(folder, "cpu").tag([text for text, _ in unseen]))[1].f1


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *LETTERS, *"我叫住在,"]
    tokenizer = transformers.BertTokenizer(vocab={piece: number for number, piece in enumerate(vocabulary)})
    tokenizer.save_pretrained(folder / "bert")
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 16}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(
        folder / "bert"
    )
    plan = recipes.Plan("distilled", folder / "student", folder / "teacher", str(folder / "bert"), 2000)
    torch.set_num_threads(1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recipes, "_LEAST_CHARACTERS", 20_000)
        recipes.train(plan, texts(200, 0), [], [[text for text, _ in texts(300, 1)]], [])
    return plan


def test_the_teacher_and_its_student_learn_any_labels(trained):
    assert f1(trained.teacher) > 0.9
    assert f1(trained.output) > 0.9


def test_the_teachers_spans_do_not_depend_on_the_batch(trained):
    teacher, some = load_tagger(trained.teacher, "cpu"), [text for text, _ in texts(5, 3)] + ["甲 😀" * 90]
    together = teacher.tag(some).confidence
    teacher.forget()
    assert np.array_equal(together, np.concatenate([teacher.tag([text]).confidence for text in some]))


def test_a_folder_of_other_files_is_not_written_into(tmp_path):
    (tmp_path / "model.json").write_text("mine")
    with pytest.raises(SkilltideError, match="not a model"):
        recipes.train(recipes.Plan("cnn", tmp_path, tmp_path, "", 1), texts(5, 0), [], [], [])


def test_held_out_texts_and_their_near_copies_stay_out_of_the_pool():
    held = Labelled("负责门店的日常销售\n熟悉收银系统", [])
    near_copy, other = (
        "1、负责门店的日常销售；2、包吃住",
        "熟悉收银系统\n有三年以上的仓库管理与盘点工作经验者优先\n已标注",
    )
    pool = gather_pool([[held.text, near_copy], [other]], [held], ["\0已标注"])
    assert pool.strings == ["\0有三年以上的仓库管理与盘点工作经验者优先"]


def test_a_sentence_is_not_told_its_own_labels():
    given = [("会焊接", "x"), ("懂焊接", "x"), ("会注塑", "x")]
    sentences = labelled_sentences([Labelled(text, [(1, 3, kind)]) for text, kind in given])
    _, examples = lexicon_and_examples(sentences, targets_of(sentences, ["x"]), gather_phrases([], []))
    assert (examples.batch.columns[3, 2::4] >= 6 * LABELLED).tolist() == [True, True, False]
