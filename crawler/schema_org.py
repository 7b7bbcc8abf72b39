"""schema.org `JobPosting` data, from JSON-LD or microdata."""

import re
from collections.abc import Iterator
from typing import Any

from lxml import etree

from crawler.page import Page, lenient_json

_SCRIPTS = etree.XPath("//script[contains(translate(@type, 'LDJSON', 'ldjson'), 'ld+json')]/text()")
_MICRODATA = etree.XPath("//*[@itemscope][contains(@itemtype, 'JobPosting')]")
_OPENING = re.compile(r"\{|\[(?!CDATA)")
_PERIODS = {"HOUR": "/小时", "DAY": "/天", "WEEK": "/周", "MONTH": "/月", "YEAR": "/年"}
_MAX_DEPTH = 12


def job_postings(page: Page) -> list[dict[str, str]]:
    """The fields of each different JobPosting on the page."""
    if "JobPosting" not in page.text:
        return []
    if page.is_json:
        blocks = [page.data]
    else:
        scripts = [script[start.start() :] for script in _SCRIPTS(page.html) if (start := _OPENING.search(script))]
        blocks = [lenient_json(script) for script in scripts]
    nodes = list(_nodes(blocks))
    by_id = {node["@id"]: node for node in nodes if isinstance(node.get("@id"), str) and len(node) > 2}
    jobs = [node for node in nodes if "JobPosting" in str(node.get("@type"))]
    if not jobs and not page.is_json:
        jobs = [_microdata(element) for element in _MICRODATA(page.html)]
    found = (_fields(job, by_id) for job in jobs)
    return list({tuple(fields.items()): fields for fields in found if fields}.values())


def _nodes(value: Any, depth: int = 0) -> Iterator[dict[str, Any]]:
    """Every object, wherever it is: in a list, a `@graph`, an `ItemList` or a page's `mainEntity`."""
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list) and depth < _MAX_DEPTH:
        for inner in value:
            yield from _nodes(inner, depth + 1)


def _microdata(scope: Any) -> dict[str, Any]:
    properties: dict[str, Any] = {}
    pending = list(reversed(scope))
    while pending:
        element = pending.pop()
        nested = element.get("itemscope") is not None
        for name in (element.get("itemprop") or "").split():
            stated = element.get("content") or element.get("datetime") or (name == "url" and element.get("href"))
            markup = stated or etree.tostring(element, method="html", encoding="unicode", with_tail=False)
            properties.setdefault(name, []).append(_microdata(element) if nested else markup)
        if not nested:
            pending.extend(reversed(element))
    return properties


def _fields(job: dict[str, Any], by_id: dict[str, Any]) -> dict[str, str]:
    def get(node: Any, *names: str) -> list[Any]:
        """The values of the first of these properties that the node has. Text stands for all of its own."""
        if not isinstance(node, dict):
            return [node]
        node = by_id.get(str(node.get("@id")), {}) | node
        value: Any = next((node[name] for name in names if node.get(name) not in (None, "", [])), [])
        return value if isinstance(value, list) else [value]

    def texts(node: Any, *path: str) -> list[str]:
        """Each step of the path is one or more property names."""
        nodes = [node]
        for names in path:
            nodes = [inner for outer in nodes for inner in get(outer, *names.split())]
        return list(dict.fromkeys(str(value) for value in nodes if type(value) in (str, int, float)))

    def first(*path: str) -> str:
        return next(iter(texts(job, *path)), "")

    def salary() -> str:
        pay = next(iter(get(job, "baseSalary")), "")
        if not isinstance(pay, dict):
            return str(pay)
        amount = next((value for value in get(pay, "value") if isinstance(value, dict)), pay)
        ends = texts(amount, "minValue") + texts(amount, "maxValue") or texts(amount, "value")
        typed = "-".join(dict.fromkeys(end.removesuffix(".0") for end in ends))
        currency = "".join((texts(pay, "currency") or texts(job, "salaryCurrency"))[:1]).upper()
        unit = "".join((texts(amount, "unitText") or texts(pay, "unitText"))[:1]).upper()
        if currency not in ("", "CNY", "RMB"):
            return typed and f"{currency} {typed}{_PERIODS.get(unit, '')}"
        return f"{typed}元{_PERIODS.get(unit, '')}" if re.fullmatch(r"[\d.,-]+", typed) else typed

    def stated(outer: str, *path: str) -> list[str]:
        """Like `texts`, but plain text in place of the outer object does not stand for these parts of it."""
        return [text for node in get(job, outer) if isinstance(node, dict) for text in texts(node, *path)]

    months = "".join(stated("experienceRequirements", "monthsOfExperience")[:1])
    place = ("address name", "addressLocality addressRegion streetAddress")
    requirements = [text for name in ("qualifications", "skills") for text in texts(job, name, "name description")]
    fields = {
        "url": first("url"),
        "id": first("identifier", "value"),
        "title": first("title name"),
        "description": "\n".join(texts(job, "description")),
        "duties": "\n".join(texts(job, "responsibilities")),
        "requirements": "\n".join(requirements),
        "posted_on": first("datePosted"),
        "category": ",".join(texts(job, "occupationalCategory", "name")),
        "headcount": first("totalJobOpenings"),
        "education": ",".join(texts(job, "educationRequirements", "credentialCategory name description")),
        "experience": _years(months) or first("experienceRequirements", "description name"),
        "salary": salary(),
        "benefits": ",".join(texts(job, "jobBenefits benefits")),
        "city": ",".join(texts(job, "jobLocation", *place)),
        "company": first("hiringOrganization", "name legalName"),
        "company_location": ",".join(stated("hiringOrganization", "address", place[1])),
        "industry": ",".join(texts(job, "industry", "name")),
        "job_type": first("employmentType"),
    }
    return {name: value for name, value in fields.items() if value.strip()}


def _years(months: str) -> str:
    return f"{float(months) / 12:.3g}年" if re.fullmatch(r"\d+(?:\.\d+)?", months) else ""
