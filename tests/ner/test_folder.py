import numpy as np
import pytest

from ner.folder import check_writable, read_card, write_model
from skilltide_core.errors import SkilltideError


def write(folder, architecture, **others):
    write_model(folder, architecture, ["x"], {}, {"w": np.zeros(1)}, others)


def test_a_new_model_leaves_nothing_of_the_old_one_and_all_of_the_users_files(tmp_path):
    write(tmp_path, "crf", fragments=b"of the training text")
    (tmp_path / "notes.txt").write_text("mine")
    check_writable(tmp_path, ["crf", "cnn"])
    write(tmp_path, "cnn", network=b"")
    assert {path.name for path in tmp_path.iterdir()} == {"model.json", "weights.safetensors", "network", "notes.txt"}
    assert read_card(tmp_path).architecture == "cnn"


def test_a_model_of_another_kind_is_not_overwritten(tmp_path):
    write(tmp_path, "ngram-classifier")
    with pytest.raises(SkilltideError, match="another kind of model"):
        check_writable(tmp_path, ["cnn"])


def test_another_programs_weights_are_not_overwritten(tmp_path):
    (tmp_path / "weights.safetensors").write_bytes(b"theirs")
    with pytest.raises(SkilltideError, match="not a model"):
        check_writable(tmp_path, ["cnn"])


def test_a_damaged_model_can_be_trained_again(tmp_path):
    write(tmp_path, "cnn")
    (tmp_path / "weights.safetensors").unlink()
    check_writable(tmp_path, ["cnn"])
    write(tmp_path, "cnn")
    assert read_card(tmp_path).labels == ["x"]
