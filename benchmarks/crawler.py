"""The crawler beside bare Scrapy spiders on a board on loopback, and the Bloom filter at 13 million URLs.

    python -m benchmarks.crawler crawl POSTINGS.parquet mongodb://127.0.0.1/benchmark [--pages 20000]
    python -m benchmarks.crawler filter [--urls 13000000]

The pages carry the descriptions of POSTINGS.parquet. Each crawler is a process of its own, timed from its start.
"""

import argparse
import asyncio
import html
import json
import multiprocessing
import resource
import socket
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

LIST_SIZE = 50
FIELDS = ("title", "description", "company", "city", "salary", "education", "experience", "posted_on")
UNTHROTTLED = {"AUTOTHROTTLE_ENABLED": False, "DOWNLOAD_DELAY": 0}
#: Whether each runs on Twisted's reactor, as Scrapy does by default, and whether it extracts the fields.
RIVALS = {
    "Bare Scrapy, same fields": (True, True),
    "The same on asyncio alone, as skilltide runs": (False, True),
    "Bare Scrapy, postings not parsed": (True, False),
}
#: Menus and footers, which bring a page to about 20 kB.
FURNITURE = "".join(f'<li><a href="/category/{n}">第{n}类职位招聘信息</a></li>' for n in range(300))


def page(path: str, descriptions: list[str], pages: int) -> str:
    kind, _, number = path.strip("/").partition("/")
    if kind == "list":
        first = int(number) * LIST_SIZE
        jobs = range(first, min(first + LIST_SIZE, pages))
        body = "".join(f'<a class="job" href="/job/{job}.html">工程师{job}</a>' for job in jobs)
        body += f'<a class="next" href="/list/{int(number) + 1}">下一页</a>' * (jobs.stop < pages)
    elif kind == "job":
        job = int(number.removesuffix(".html"))
        text = html.escape(descriptions[job % len(descriptions)]).replace("\n", "<br>")
        values = (f"工程师{job}", text, f"虚构{job}号公司", "深圳", "1-1.5万/月", "本科", "3-5年", "2025-03-04")
        body = "".join(f'<div class="{name}">{value}</div>' for name, value in zip(FIELDS, values, strict=True))
    else:
        return ""
    return f"<html><head><title>招聘</title></head><body><ul>{FURNITURE}</ul>{body}</body></html>"


def serve(listener: socket.socket, descriptions: list[str], pages: int) -> None:
    async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while request := await reader.readuntil(b"\r\n\r\n"):
                body = page(request.split()[1].decode(), descriptions, pages).encode()
                head = f"HTTP/1.1 200 OK\r\nContent-Type: text/html; charset=utf-8\r\nContent-Length: {len(body)}"
                writer.write(f"{head}\r\n\r\n".encode() + body)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    async def run() -> None:
        await (await asyncio.start_server(answer, sock=listener)).serve_forever()

    asyncio.run(run())


def bare_spider(start: str, pages: int, reactor: bool, extract: bool) -> None:
    import scrapy
    from scrapy.crawler import AsyncCrawlerProcess

    class Bare(scrapy.Spider):
        name = "bare"

        def parse(self, response: Any) -> Iterator[Any]:
            yield from response.follow_all(css="a.job", callback=self.posting)
            yield from response.follow_all(css="a.next")

        def posting(self, response: Any) -> Iterator[dict[str, str]]:
            if extract:
                yield {name: "".join(response.css(f".{name} ::text").getall()) for name in FIELDS}

    quiet = {"LOG_LEVEL": "ERROR", "TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}
    process = AsyncCrawlerProcess(UNTHROTTLED | quiet | {"TWISTED_REACTOR_ENABLED": reactor})
    crawler = process.create_crawler(Bare)
    process.crawl(crawler, start_urls=[start])
    process.start()
    assert crawler.stats.get_value("response_received_count") > pages


def our_crawler(start: str, pages: int, uri: str, folder: Path) -> None:
    from skilltide.crawling import crawl

    site = {
        "name": "benchmark",
        "start_urls": [start],
        "list": {"link": {"css": "a.job"}, "next": {"css": "a.next"}},
        "posting": {"fields": {name: {"css": f".{name}"} for name in FIELDS}},
        "settings": UNTHROTTLED,
    }
    (folder / "site.yaml").write_text(json.dumps(site))
    assert crawl(folder / "site.yaml", mongo=uri, state=folder).stored == pages


def timed(function: Callable[..., None], *arguments: Any) -> tuple[float, float]:
    """Wall and CPU seconds."""
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    process = multiprocessing.get_context("spawn").Process(target=function, args=arguments)
    process.start()
    process.join()
    assert process.exitcode == 0
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - began, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare_crawlers(postings: Path, uri: str, pages: int) -> None:
    import pyarrow.parquet as pq

    from skilltide_core.postings.mongo.connection import Address

    texts = pq.read_table(postings, columns=["description"])["description"].drop_null().to_pylist()
    texts = [text for text in texts if len(text) > 120]
    address, collection = Address.parse(uri), f"benchmark_{uuid.uuid4().hex}"
    base, mark, options = uri.partition("?")
    scratch = f"{base.rpartition('/')[0]}/{address.database}.{collection}{mark}{options}"
    with socket.create_server(("127.0.0.1", 0)) as listener, tempfile.TemporaryDirectory() as folder:
        board = (listener, texts[:: max(len(texts) // pages, 1)], pages)
        server = multiprocessing.get_context("spawn").Process(target=serve, args=board)
        server.start()
        start = f"http://127.0.0.1:{listener.getsockname()[1]}/list/0"
        try:
            our_wall, our_cpu = timed(our_crawler, start, pages, scratch, Path(folder))
            print(f"{pages:,} pages into MongoDB: {our_wall:.1f} s, {our_cpu:.1f} CPU s", flush=True)
            for name, (reactor, extract) in RIVALS.items():
                wall, cpu = timed(bare_spider, start, pages, reactor, extract)
                speed = f"{wall / our_wall:.0%} of its speed by the clock, {cpu / our_cpu:.0%} by CPU"
                print(f"{name}: {wall:.1f} s, {cpu:.1f} CPU s. skilltide has {speed}", flush=True)
        finally:
            server.terminate()
            with address.client() as client:
                for suffix in ("", ".pages", ".aliases"):
                    client[address.database].drop_collection(collection + suffix)


def measure_filter(urls: int) -> None:
    from crawler.seen import empty_filter, load_filter, save_filter

    bloom = empty_filter()
    for number in range(urls):
        bloom.add(f"jobs.example/job/{number}.html")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "bloom")
        save_filter(file, bloom, "benchmark", datetime.now(UTC))
        began = time.perf_counter()
        loaded = load_filter(file, "benchmark")
        seconds, size = time.perf_counter() - began, file.stat().st_size
    assert loaded
    assert all(f"jobs.example/job/{number}.html" in loaded[0] for number in range(0, urls, 997))
    false = sum(f"jobs.example/other/{number}.html" in loaded[0] for number in range(100_000)) / 100_000
    print(f"{urls:,} URLs: {size / 1e6:.1f} MB, opens in {seconds:.2f} s, {false:.2%} false positives")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parts = parser.add_subparsers(dest="part", required=True)
    crawl = parts.add_parser("crawl")
    crawl.add_argument("postings", type=Path)
    crawl.add_argument("mongo")
    crawl.add_argument("--pages", type=int, default=20_000)
    parts.add_parser("filter").add_argument("--urls", type=int, default=13_000_000)
    given = parser.parse_args()
    if given.part == "crawl":
        compare_crawlers(given.postings, given.mongo, given.pages)
    else:
        measure_filter(given.urls)


if __name__ == "__main__":
    main()
