"""A fictional job board on loopback, with the same postings as HTML lists, a JSON API and schema.org data."""

import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import yaml

UNTHROTTLED = {"AUTOTHROTTLE_ENABLED": False, "DOWNLOAD_DELAY": 0}
_CITIES = ("北京", "深圳", "上海")
_SKILLS = ("Python和MySQL", "Java和Redis", "Linux和Docker", "Excel和SQL")
_FIELDS = ("description", "company", "city", "salary", "education", "experience", "posted_on", "industry")


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Visit:
    path: str
    headers: dict
    body: bytes
    time: float


class JobBoard:
    """`/jobs?page=N` lists `/job/ID`, newest first; `/api/jobs?page=N` has whole postings.

    `replies` overrides a path (with or without its query) by a `Reply`, or by a function of the `Visit` that returns
    one, or None for the usual page. `visits` records every request.
    """

    def __init__(self, host="127.0.0.1"):
        self.postings = {}
        self.replies = {}
        self.visits = []
        self.page_size = 10
        self.encoding = "utf-8"
        self.json_ld = False
        self.on_visit = lambda visit: None
        self._server = _Server((host, 0), _Handler)
        self._server.board = self
        self.url = f"http://{host}:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def add(self, count=1, **values):
        """Publishes `count` postings, which differ except in the `values` given. Returns their URLs."""
        first = max(self.postings, default=0) + 1
        for number in range(first, first + count):
            self.postings[number] = {
                "title": f"开发工程师{number}",
                "description": f"负责第{number}号产品的开发。熟练掌握{_SKILLS[number % len(_SKILLS)]}。",
                "company": f"虚构{number}号科技有限公司",
                "city": _CITIES[number % len(_CITIES)],
                "salary": "1-1.5万/月",
                "education": "本科",
                "experience": "3-5年",
                "posted_on": "2025-03-04",
                "industry": "计算机软件",
            } | values
        return [f"{self.url}/job/{number}" for number in range(first, first + count)]

    def site(self, **changes):
        """The definition of the board's HTML pages, with throttling off. A change to None removes the key."""
        definition = {
            "name": "fictional",
            "start_urls": [f"{self.url}/jobs"],
            "list": {"link": {"css": "li.job a::attr(href)"}, "next": {"css": "a.next::attr(href)"}},
            "posting": {"fields": {"title": {"css": "h1"}} | {name: {"css": f".{name}"} for name in _FIELDS}},
            "settings": UNTHROTTLED,
        }
        return {key: value for key, value in (definition | changes).items() if value is not None}

    def write_site(self, path, **changes):
        """Writes `site()` to a file, or to `site.yaml` in a folder. Returns the file."""
        file = Path(path, "site.yaml") if Path(path).is_dir() else Path(path)
        file.write_text(yaml.safe_dump(self.site(**changes), allow_unicode=True), encoding="utf-8")
        return file

    def fetched(self, prefix="/job/"):
        """The paths asked for so far that start with `prefix`, without their queries."""
        return [urlsplit(visit.path).path for visit in self.visits if visit.path.startswith(prefix)]

    def reply(self, visit):
        self.visits.append(visit)
        url = urlsplit(visit.path)
        special = self.on_visit(visit) or self.replies.get(visit.path) or self.replies.get(url.path)
        if special := special(visit) if callable(special) else special:
            return special
        page = int(parse_qs(url.query).get("page", ["1"])[0])
        if url.path in ("/", "/jobs"):
            return Reply(self.list_page(page))
        if url.path == "/api/jobs":
            jobs = [{"url": f"/job/{number}", **self.postings[number]} for number in self.listed(page)]
            return Reply(json.dumps({"jobs": jobs}, ensure_ascii=False), headers={"Content-Type": "application/json"})
        number = url.path.removeprefix("/job/")
        if number.isdecimal() and int(number) in self.postings:
            return Reply(self.posting_page(int(number)))
        return Reply("Not found", 404)

    def listed(self, page):
        return list(reversed(self.postings))[(page - 1) * self.page_size : page * self.page_size]

    def list_page(self, page):
        # As on real boards, the links carry a tracking parameter that is new on each visit.
        rows = "".join(
            f'<li class="job"><a href="/job/{number}?utm_source=list{len(self.visits)}">'
            f"{escape(self.postings[number]['title'])}</a></li>"
            for number in self.listed(page)
        )
        more = f'<a class="next" href="/jobs?page={page + 1}">下一页</a>' if self.listed(page + 1) else ""
        return self._html("虚构招聘网", f"<ul>{rows}</ul>{more}")

    def posting_page(self, number):
        posting = self.postings[number]
        body = f"<h1>{escape(posting['title'])}</h1>" + "".join(
            f'<div class="{name}">{escape(posting[name])}</div>' for name in _FIELDS if posting[name] is not None
        )
        if self.json_ld:
            data = {
                "@context": "https://schema.org",
                "@type": "JobPosting",
                "title": posting["title"],
                "description": posting["description"],
                "datePosted": posting["posted_on"],
                "hiringOrganization": {"@type": "Organization", "name": posting["company"]},
                "jobLocation": {"@type": "Place", "address": {"addressLocality": posting["city"]}},
            }
            body += f'<script type="application/ld+json">{json.dumps(data, ensure_ascii=False)}</script>'
        return self._html(posting["title"], body)

    def _html(self, title, body):
        head = f'<meta charset="{self.encoding}"><title>{escape(title)}</title>'
        return f"<!DOCTYPE html><html><head>{head}</head><body>{body}</body></html>"


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        board = self.server.board
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = board.reply(Visit(self.path, dict(self.headers), sent, time.time()))
        body = reply.body if isinstance(reply.body, bytes) else reply.body.encode(board.encoding)
        self.send_response(reply.status)
        for name, value in ({"Content-Type": "text/html", "Content-Length": len(body)} | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def handle(self):
        with suppress(ConnectionError):  # Tests kill crawlers in mid-request.
            super().handle()

    def log_message(self, *_):
        pass
