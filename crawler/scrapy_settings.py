"""Scrapy's settings: polite defaults, which a site may change, and a few that it may not."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from scrapy.settings import Settings

KNOWN = Settings()

DEFAULTS: dict[str, Any] = {
    "USER_AGENT": f"skilltide/{version('skilltide')} (job posting crawler; Scrapy/{version('scrapy')})",
    "ROBOTSTXT_OBEY": True,
    "AUTOTHROTTLE_ENABLED": True,
    "AUTOTHROTTLE_START_DELAY": 1.0,
    "DOWNLOAD_DELAY": 0.5,
    "DOWNLOAD_TIMEOUT": 60,
    "DOWNLOAD_MAXSIZE": 64 * 2**20,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "DEFAULT_REQUEST_HEADERS": {
        "Accept": "text/html,application/json,application/xml;q=0.9,*/*;q=0.8",
        "Accept-Language": "zh-CN,zh;q=0.9,en;q=0.8",
    },
    # In order of discovery, a list is paged no faster than its postings are fetched, and the queue stays short.
    "SCHEDULER_MEMORY_QUEUE": "scrapy.squeues.FifoMemoryQueue",
    # The spiders tell addresses apart by their canonical form.
    "DUPEFILTER_CLASS": "scrapy.dupefilters.BaseDupeFilter",
    "DOWNLOADER_MIDDLEWARES": {
        "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
        "crawler.politeness.Boundary": 50,
    },
    "SPIDER_MIDDLEWARES": {
        "scrapy.spidermiddlewares.httperror.HttpErrorMiddleware": None,
        "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware": None,
        "scrapy.spidermiddlewares.metacopy.MetaCopyDetectionMiddleware": None,
    },
}

FIXED: dict[str, Any] = {
    # Twisted's reactor runs once in a process. Without it, Scrapy runs on a plain asyncio loop.
    "TWISTED_REACTOR_ENABLED": False,
    "DOWNLOAD_HANDLERS": dict.fromkeys(("http", "https"), "crawler.politeness.PacedHandler"),
    # Each would open a port that runs Python.
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    # The store is the only record of what is done.
    "JOBDIR": None,
}


def scrapy_settings(changes: Mapping[str, Any]) -> Settings:
    merged = {
        name: DEFAULTS[name] | value if isinstance(value, dict) and isinstance(DEFAULTS.get(name), dict) else value
        for name, value in changes.items()
    }
    return Settings(DEFAULTS | merged | FIXED)
