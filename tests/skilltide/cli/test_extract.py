import json
import os


def test_a_file_gives_one_line_for_each_row_in_order(command, tmp_path):
    rows = [{"id": "7", "description": "熟悉Liunx"}, {"id": "8", "description": None}, {"id": "7", "description": "无"}]
    (tmp_path / "jobs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    lines = list(map(json.loads, command("extract", "--input", tmp_path / "jobs.jsonl").stdout.splitlines()))
    assert lines[0]["skills"][0].pop("confidence") > 0.5
    skill = {"start": 2, "end": 7, "text": "Liunx", "type": "tool", "skill": "Linux"}
    assert lines == [{"id": "7", "skills": [skill]}, {"id": "8", "skills": []}, {"id": "7", "skills": []}]


def test_standard_input_is_tagged_without_heavy_imports(command):
    done = command("extract", "--format", "csv", input="熟悉k8s", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.stdout.splitlines()[1].startswith("2,5,k8s,tool,Kubernetes,")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "onnxruntime" in imported
    assert not imported & {"torch", "pandas", "jieba", "pyspark"}


def test_a_missing_model_is_a_short_error(command, tmp_path):
    done = command("extract", "熟悉Java", "--model", tmp_path / "nothing")
    assert done.returncode == 1
    assert done.stderr.startswith("error: The model") and "Traceback" not in done.stderr


def test_a_files_name_is_not_tagged_as_if_it_were_the_file(command, tmp_path):
    (tmp_path / "Java.csv").write_text("description\n熟悉Excel\n", encoding="utf-8")
    done = command("extract", "Java.csv", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert "--input Java.csv" in done.stderr
