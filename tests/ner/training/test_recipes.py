"""Real trainings, on a toy language with labels of its own."""

import random

import numpy as np
import pytest
import torch
import transformers

from ner.folder import read_card, read_weights
from ner.labels import Labelled
from ner.labels.sentences import labelled_sentences
from ner.lexicon import LABELLED
from ner.methods import Plan
from ner.networks.published import published_engine
from ner.networks.running import using_threads
from ner.scoring import score_spans
from ner.tagging import load_tagger
from ner.training import recipes, tri_training
from ner.training.examples import targets_of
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
def bert(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *LETTERS, *"我叫住在,"]
    tokenizer = transformers.BertTokenizer(vocab={piece: number for number, piece in enumerate(vocabulary)})
    tokenizer.save_pretrained(folder / "bert")
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 16}
    transformers.BertModel(transformers.BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(
        folder / "bert"
    )
    torch.set_num_threads(1)
    return str(folder / "bert")


def assert_learnt_and_steady(folder):
    assert f1(folder) > 0.9
    tagger, some = load_tagger(folder, "cpu"), [text for text, _ in texts(5, 3)] + ["甲 😀" * 90, "", "甲"]
    together = tagger.tag(some).confidence
    tagger.forget()
    assert np.array_equal(together, np.concatenate([tagger.tag([text]).confidence for text in some]))


def test_the_teacher_and_its_student_learn_any_labels(bert, tmp_path):
    teacher = Plan("bert", tmp_path / "teacher", pretrained=bert, epochs=10)
    recipes.train(teacher, texts(200, 0))
    with using_threads(2):
        assert_learnt_and_steady(teacher.output)
        assert torch.get_num_threads() == 2  # Or every later training in the process would have one thread.
    student = Plan("distilled", tmp_path / "student", teacher.output, taught_characters=2000)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("ner.training.loop._MOST_EPOCHS", 10)
        recipes.train(student, texts(200, 0), [], [[text for text, _ in texts(300, 1)]])
    assert_learnt_and_steady(student.output)


@pytest.mark.parametrize(
    ("method", "without"),
    [
        *((method, "") for method in ("crf", "lstm-crf", "gru-crf", "bilstm-crf", "idcnn-crf", "tri-training")),
        ("crf", "words pos"),
        ("bilstm-crf-features", ""),
        ("bilstm-crf-features", "seg con join cbow"),
        ("bert-bilstm-crf", ""),
        ("bert-bilstm-crf", "fine-tuning"),
    ],
)
def test_a_published_method_learns_any_labels(bert, tmp_path, monkeypatch, method, without):
    monkeypatch.setattr(tri_training, "ROUNDS", 1)
    epochs = 40 if (method, without) == ("bert-bilstm-crf", "") else 20
    plan = Plan(method, tmp_path, pretrained=bert, epochs=epochs, without=frozenset(without.split()))
    recipes.train(plan, texts(200, 0), [], [[text for text, _ in texts(100, 1)]])
    assert_learnt_and_steady(tmp_path)
    assert {path.suffix for path in tmp_path.iterdir()} <= {".json", ".safetensors", ".onnx", ".crfsuite"}
    if (tmp_path / "network.onnx").exists():  # A GPU runs the torch network, on sentences padded into one batch.
        card, some = read_card(tmp_path), ["\0我叫甲乙,住在丙丁戊", "\0甲", "\1住在子丑"]
        [(batch, scores)] = load_tagger(tmp_path, "cpu").scored(some)
        in_torch = published_engine(card, read_weights(tmp_path, card), "cpu").scores(batch)
        np.testing.assert_allclose(in_torch, scores, atol=1e-3)


def test_the_same_seed_gives_the_same_model(tmp_path):
    for name, seed in (("first", 1), ("again", 1), ("other", 2)):
        plan = Plan("bilstm-crf", tmp_path / name, epochs=1, seed=seed)
        recipes.train(plan, texts(40, 0), [], [[text for text, _ in texts(40, 1)]])
    first, again, other = (read_card(tmp_path / name).digests for name in ("first", "again", "other"))
    assert first == again != other


def test_a_part_that_a_method_lacks_is_refused(tmp_path):
    with pytest.raises(SkilltideError, match="no part called seg"):
        Plan("crf", tmp_path, without=frozenset({"seg"}))


def test_a_folder_of_other_files_is_not_written_into(tmp_path):
    (tmp_path / "model.json").write_text("mine")
    with pytest.raises(SkilltideError, match="not a model"):
        recipes.train(Plan("cnn", tmp_path, tmp_path, "", 1), texts(5, 0), [], [], [])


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
