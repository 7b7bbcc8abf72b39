"""Labelled texts as JSON objects: ours, doccano's and Label Studio's."""

import re
from typing import Any

from ner.labels.spans import Labelled, Span, checked

_TEXT_KEYS = ("description", "text", "data")
_SPAN_KEYS = ("spans", "entities", "label", "labels", "annotations")
_SPACE = re.compile(r"\s|\\[nr]")


def from_record(record: Any) -> Labelled | None:
    """None for a Label Studio task that nobody has labelled, which is not a text without spans."""
    match record:
        case {"data": dict(data)}:
            return _task(data, record.get("annotations") or record.get("completions") or [])
        case {"annotation_id": done}:  # Label Studio's JSON-MIN names its spans after the project's control.
            lists = [value for value in record.values() if isinstance(value, list)]
            given = [span for value in lists for span in value if isinstance(span, dict) and "labels" in span]
            return _labelled(_text(record), given) if done else None
        case dict() if lists := [record[key] for key in _SPAN_KEYS if isinstance(record.get(key), list)]:
            return _labelled(_text(record), next(filter(None, lists), []))
    raise ValueError("it needs a description and a list of spans")


def _task(data: dict[str, Any], annotations: Any) -> Labelled | None:
    """Of several annotations, the one marked as ground truth, or else the latest."""
    try:
        done = [annotation for annotation in annotations if not annotation.get("was_cancelled")]
        if not done:
            return None
        chosen = max(reversed(done), key=lambda one: (bool(one.get("ground_truth")), str(one.get("updated_at") or "")))
        results = [result for result in chosen["result"] if "labels" in result.get("value", ())]
        text = _text(data, *(result.get("to_name") for result in results[:1]))
        return _labelled(text, [result["value"] for result in results])
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError("it is not a Label Studio task with a list of annotations") from error


def _text(fields: dict[str, Any], *likeliest: str) -> str:
    strings = {key: value for key, value in fields.items() if isinstance(value, str)}
    for key in (*likeliest, *_TEXT_KEYS, *(strings if len(strings) == 1 else ())):
        if key in strings:
            return strings[key]
    raise ValueError("it needs a description, under that name or as text")


def _labelled(text: str, given: list[Any]) -> Labelled:
    return checked(text, [_span(text, span) for span in given])


def _span(text: str, given: Any) -> Span:
    match given:
        case [int(start), int(end), str(kind)]:
            return start, end, kind
        case {"start_offset": int(start), "end_offset": int(end), "label": str(kind) | int(kind)}:
            return start, end, str(kind)
        case {"start": int(start), "end": int(end), "labels": [str(kind)]} | {
            "start": int(start),
            "end": int(end),
            "label": str(kind),
        }:
            return *_as_quoted(text, start, end, given.get("text")), kind
    raise ValueError(f"{str(given)[:80]} is not a [start, end, type]")


def _as_quoted(text: str, start: int, end: int, quoted: Any) -> tuple[int, int]:
    """Label Studio quotes each span. Its older versions count an emoji as two characters, and the quotation tells."""
    if not isinstance(quoted, str) or _SPACE.sub("", text[start:end]) == _SPACE.sub("", quoted):
        return start, end
    first, stop = (len(text.encode("utf-16-le")[: 2 * at].decode("utf-16-le", "ignore")) for at in (start, end))
    if _SPACE.sub("", text[first:stop]) != _SPACE.sub("", quoted):
        raise ValueError(f"the span {quoted[:40]!r} is placed at {start} to {end}, on {text[start:end][:40]!r}")
    return first, stop


def _as_ours(labelled: Labelled, key: Any) -> dict[str, Any]:
    return {"id": key, "description": labelled.text, "spans": labelled.spans}


def _as_doccano(labelled: Labelled, key: Any) -> dict[str, Any]:
    return {"text": labelled.text, "label": labelled.spans, "posting": key}


def _as_label_studio(labelled: Labelled, key: Any) -> dict[str, Any]:
    """For the Named Entity Recognition template, whose control is called `label` and whose text is called `text`."""
    values = ({"start": a, "end": b, "text": labelled.text[a:b], "labels": [kind]} for a, b, kind in labelled.spans)
    results = [{"from_name": "label", "to_name": "text", "type": "labels", "value": value} for value in values]
    prediction = {"model_version": "skilltide", "result": results}
    return {"data": {"text": labelled.text, "posting": key}, "predictions": [prediction]}


LAYOUTS = {"skilltide": _as_ours, "doccano": _as_doccano, "label-studio": _as_label_studio}
