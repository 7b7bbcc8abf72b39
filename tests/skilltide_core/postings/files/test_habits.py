import pytest


def ids(rows):
    return [row["posting_id"] for row in rows]


@pytest.mark.parametrize("source", [None, "liepin"])
def test_a_counter_in_two_files_joins_no_jobs(read, source):
    first = read("id,title,company,description\n2000001,会计,星河,做账\n2000002,司机,星河,开车\n", source=source)
    second = read("id,title,company,description\n2000001,厨师,星河,做饭\n2000002,保安,星河,巡逻\n", source=source)
    assert len(set(ids(first + second))) == 4


def test_a_counter_without_a_board_is_no_part_of_the_posting(postings):
    assert postings("job_id,title,description\n1,会计,做账\n2,司机,开车\n") == postings(
        "title,description\n会计,做账\n司机,开车\n"
    )


@pytest.mark.parametrize("column", ["url", "job_id"])
def test_an_id_does_not_depend_on_the_other_rows_of_its_file(read, column):
    header, lines = f"{column},title,description", [f"http://a.com/{n}.html,工种{n},职责{n}" for n in (*range(9), 0)]
    lines[-1] = lines[-1].replace("工种0", "司机")
    assert ids(read("\n".join([header, *lines]))) == [ids(read(f"{header}\n{line}"))[0] for line in lines]


def test_a_column_of_company_pages_is_distrusted_whole(read):
    lines = [f"http://a.com/{n // 2}.html,工种{n},职责{n}" for n in range(9)]
    assert [row["url"] for row in read("\n".join(["url,title,description", *lines]))] == [None] * 9


def test_one_job_before_and_after_an_edit(read):
    lines = ["http://a.com/7,会计,做账,2025-01-01", "http://a.com/7,财务专员,做账和报税,2025-02-01"]
    rows = read("\n".join(["url,title,description,crawled_at", *lines]))
    assert len(set(ids(rows))) == 1
    assert rows[0]["observation_id"] != rows[1]["observation_id"]
