import json

from tests.servers.job_board import Reply


def test_crawl_reports_on_standard_error(command, job_board, mongo_uri, tmp_path):
    job_board.add(3)
    done = command("crawl", job_board.write_site(tmp_path), "--mongo", mongo_uri)
    assert (done.returncode, done.stdout) == (0, "")
    assert done.stderr == "Pages read: 4. Postings: 3 stored, 0 already known.\n"


def test_a_block_exits_non_zero_without_a_traceback(command, job_board, tmp_path):
    job_board.add(30)
    job_board.replies["/job/28"] = Reply('{"status":false,"msg":"您操作太频繁"}')
    done = command("crawl", job_board.write_site(tmp_path), "--output", tmp_path / "a.jsonl")
    assert done.returncode == 1
    assert done.stderr.startswith("error: fictional has blocked the crawl.")
    assert len(done.stderr.splitlines()) == 3


def test_a_dry_run_shows_one_page_and_stores_nothing(command, job_board, tmp_path):
    job_board.add(15)
    site = job_board.write_site(tmp_path, variables={"page_of": None}, start_urls=[job_board.url + "/{page_of}"])
    done = command("crawl", site, "--dry-run", "--set", "page_of=jobs", "--output", tmp_path / "a.jsonl")
    assert json.loads(done.stdout)["title"] == "开发工程师15"
    assert "lists 10 postings" in done.stderr
    assert job_board.fetched("/") == ["/robots.txt", "/jobs", "/job/15"]
    assert not (tmp_path / "a.jsonl").exists()
