import json

import pytest

import skilltide
from skilltide.matching import ranking
from skilltide.matching.vacancies import file_vacancies
from skilltide_core.errors import SkilltideError
from skilltide_core.postings.record import ReadOptions
from tests.skilltide.matching.samples import CAREER, POSTINGS, pdf
from tests.skilltide.warehouses import publish

NURSE = "护理 大专，护士执业证\n2021.08-2025.08 某医院 护士\n负责静脉输液和病房护理"


@pytest.fixture
def warehouse(tmp_path, postings_file, reader):
    rows = [
        vacancy.fields | {"posting_id": vacancy.id, "skills": vacancy.skills}
        for vacancy in file_vacancies(postings_file, ReadOptions(), reader)
    ]
    # What a posting inherits from a repost is not in its file.
    rows[-1] |= {"education": "doctor", "salary_max": 100.0, "inherited": ["education", "salary"]}
    repost = rows[1] | {"posting_id": "repost", "duplicate_of": rows[1]["posting_id"]}
    return publish(tmp_path / "warehouse", [*rows, repost])


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "resumes" / "more").mkdir(parents=True)
    (folder.parent / "developer.txt").write_text(CAREER, "utf-8")
    (folder / "nurse.pdf").write_bytes(pdf(NURSE))
    (folder / "scan.pdf").write_bytes(pdf(""))
    return folder.parent


def scores(frame):
    return dict(zip(frame["id"], frame["score"], strict=True))


def test_the_right_job_at_the_right_level_comes_first(postings_file):
    frame = skilltide.match(text=CAREER, input=postings_file)
    score = scores(frame)
    assert list(score)[:2] == ["java-sz", "java-cs"]
    assert score["java-sz"] == score["java-cs"] > 0.7
    assert max(score["doctor"], score["veteran"], score["intern"]) < score["java-sz"] - 0.1
    assert score["nurse"] < 0.1
    assert {"Java", "MySQL", "Redis"} <= set(frame["matched"][0])
    assert "Kafka" in frame["missing"][0]


@pytest.mark.parametrize("wish", ["期望城市：深圳", "期望薪资：20K"])
def test_a_wish_lowers_the_postings_that_miss_it(postings_file, wish):
    score = scores(skilltide.match(text=f"{wish}\n{CAREER}", input=postings_file))
    assert score["java-sz"] > score["java-cs"]


def test_a_score_depends_on_the_pair_alone(tmp_path, postings_file, warehouse):
    text = f"期望薪资：20K\n{CAREER}"
    from_file = scores(skilltide.match(text=text, input=postings_file))
    assert scores(skilltide.match(text=text, warehouse=warehouse)) == from_file
    assert scores(skilltide.match(text=text, warehouse=warehouse, city="深圳")) == {"java-sz": from_file["java-sz"]}
    (alone := tmp_path / "alone.jsonl").write_text(json.dumps(POSTINGS[-1]))
    assert scores(skilltide.match(text=text, input=alone)) == {"web": from_file["web"]}


def test_the_shortlist_holds_the_best(tmp_path, monkeypatch):
    monkeypatch.setattr(ranking, "SHORTLIST", 1)
    others = [{"title": title, "skills": ["Java"]} for title in (None, "Java开发") * 4]
    warehouse = publish(tmp_path, [*others, POSTINGS[0] | {"posting_id": "nurse"}])
    assert skilltide.match(text=NURSE, warehouse=warehouse, top=1)["id"].tolist() == ["nurse"]


def test_a_missing_skill_opens_the_postings_that_are_one_short(postings_file, warehouse):
    from_file = skilltide.skill_gaps(text=CAREER, input=postings_file)
    assert from_file.values.tolist() == [["React", 1], ["Vue", 1]]
    assert skilltide.skill_gaps(text=CAREER, warehouse=warehouse).equals(from_file)


def test_a_table_of_matches_and_gaps_reads_the_file_once(run_match, postings_file):
    postings_file.write_text(postings_file.read_text("utf-8") + '{"id": "cut", "descr\n', "utf-8")
    result = run_match("-", "--input", postings_file, input=CAREER)
    assert "postings_opened" in result.stdout
    assert result.stderr.count("is left out") == 1


def test_ids_stay_with_their_rows_past_one_that_is_rejected(postings_file):
    expected = scores(skilltide.match(text=CAREER, input=postings_file))
    first, *others = postings_file.read_text("utf-8").splitlines(keepends=True)
    postings_file.write_text("".join([first, '{"id": "cut", "descr\n', *others]), "utf-8")
    assert scores(skilltide.match(text=CAREER, input=postings_file)) == expected


def test_resumes_get_the_same_scores_in_reverse(folder, postings_file, warehouse, caplog):
    reverse = scores(skilltide.match_resumes(folder, "repost", warehouse=warehouse))
    assert list(reverse) == ["developer.txt", "more/nurse.pdf"]
    assert reverse["developer.txt"] == scores(skilltide.match(text=CAREER, input=postings_file))["java-sz"]
    assert scores(skilltide.match_resumes(folder, "java-sz", input=postings_file)) == reverse
    assert skilltide.match_resumes(folder, text="护士\n负责病房护理", top=1)["id"].tolist() == ["more/nurse.pdf"]
    assert "scan.pdf has no text" in caplog.text


def test_resumes_in_mongodb(mongo_uri, mongo_database):
    job = {"start": "2020.07", "end": "2025.07", "title": "Java开发工程师", "work": "使用MySQL"}
    fields = {"expected_city": ["深圳"], "jobs": [job], "skills": [{"name": "Redis"}]}
    mongo_database.resumes.insert_many(
        [
            {"_id": 1, "name": "高峰", "birthYear": 1980, "hometown": "长沙"} | fields,
            {"_id": 2, "name": "Ruby", "birthYear": 2000, "hometown": "北京"} | fields,
            {"_id": 3, "file": pdf(NURSE)},
        ]
    )
    read = skilltide.read_resume(mongo_uri, id="2").iloc[0]
    assert (read["experience_years"], read["wanted_cities"]) == (5, ["深圳"])
    assert {"MySQL", "Redis"} <= set(read["skills"])
    score = scores(skilltide.match_resumes(mongo_uri, text="Java开发\n熟悉MySQL和Ruby"))
    assert score["1"] == score["2"] > score["3"]
    with pytest.raises(SkilltideError, match="several"):
        skilltide.read_resume(mongo_uri)


def test_the_command_prints_rows_and_writes_nothing(run_match, warehouse, tmp_path):
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")}
    result = run_match("-", "--warehouse", warehouse, "--top", 2, "--format", "json", input=CAREER)
    rows = [json.loads(line) for line in result.stdout.splitlines()]
    assert [list(row)[:4] for row in rows] == [["id", "score", "matched", "missing"]] * 2
    assert not result.stderr
    assert "postings_opened" in run_match("-", "--warehouse", warehouse, input=CAREER).stdout
    assert {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*")} == before


def test_the_command_ranks_a_folder(run_match, folder, postings_file):
    result = run_match(folder, "--input", postings_file, "--posting", "nurse", "--format", "csv")
    assert result.stdout.splitlines()[1].startswith("more/nurse.pdf,")
    assert "several postings" in str(run_match(folder, "--input", postings_file).exception)
    assert "--posting" in str(run_match(folder).exception)


@pytest.mark.parametrize("repeats", [1, 50])
def test_text_given_as_a_path_is_not_repeated(postings_file, repeats):
    with pytest.raises(SkilltideError, match="does not exist") as refusal:
        skilltide.match(CAREER * repeats, input=postings_file)
    assert "某电商" not in str(refusal.value)


def test_a_filter_is_not_silently_ignored(postings_file):
    with pytest.raises(SkilltideError, match="warehouse"):
        skilltide.match(text=CAREER, input=postings_file, city="深圳")
