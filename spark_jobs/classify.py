"""Give postings an occupation, and a predicted industry where they state none."""

from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ner.occupations import classify_together, load_classifier, load_industry_classifier

CLASSES = ("occupation", "occupation_confidence", "industry_predicted")


def with_classes(postings: pa.RecordBatch, classifier: Path | None) -> pa.RecordBatch:
    """Append `CLASSES`."""
    read = (postings[name].to_pylist() for name in ("title", "description", "company"))
    (occupations, confidences), (industries, _) = classify_together(
        [load_classifier(classifier), load_industry_classifier()], *read
    )
    guessed = pc.if_else(postings["industry"].is_null(), pa.array(industries, pa.string()), None)
    classes = (pa.array(occupations, pa.string()), pa.array(confidences, from_pandas=True), guessed)
    return pa.record_batch([*postings.columns, *classes], names=[*postings.schema.names, *CLASSES])
