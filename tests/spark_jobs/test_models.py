import json

import pytest

import skilltide

NAMES = [first + last for first in "赵钱孙李" for last in "伟芳娜敏"]


@pytest.mark.parametrize(("model", "wanted"), [("bilstm-crf", ("赵伟", "person")), ("profile", ("清华大学", "ORG"))])
def test_a_run_counts_what_another_model_tags(spark, tmp_path, model, wanted):
    if model != "profile":
        rows = ({"description": f"请联系{name}老师", "spans": [[3, 5, "person"]]} for name in NAMES)
        (tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, rows)))
        skilltide.train(tmp_path / "labels.jsonl", tmp_path / "model", model=model, epochs=100)
        model = tmp_path / "model"
    (tmp_path / "jobs.csv").write_text("职位名称,职位描述\n助理,毕业于清华大学。请联系赵伟老师\n")
    skilltide.run(tmp_path / "jobs.csv", warehouse=tmp_path / "warehouse", model=model)
    counted = skilltide.sql("select skill, type from posting_skills", warehouse=tmp_path / "warehouse")
    assert wanted in set(counted.itertuples(index=False, name=None))
