"""The skills that are asked for together with a given one."""

from math import ceil

from skilltide.analyses.answer import LEAST_ASKING, Answer, is_small, row_limit
from skilltide.analyses.selection import Selection
from skilltide.analyses.vocabulary import Subject

#: Rare terms have the highest lifts by chance alone, so by default a skill must be in this share of the postings.
LEAST_SHARE = 0.01

_COLUMNS = {
    **{"skill": str, "type": str, "postings": int, "total_postings": int, "share": float},
    **{"overall_postings": int, "overall_total": int, "overall_share": float, "lift": float, "small": bool},
}


def related_skills(
    selection: Selection, subject: Subject, limit: int | None = 20, min_postings: int | None = None
) -> Answer:
    """Each skill's share of the postings that ask for the subject, over its share of all: the lift."""
    snapshot, beside = selection.snapshot, selection.asking_for(subject)
    asking = snapshot.keep(f"SELECT posting_id FROM {beside.postings()}")
    [(total,)], overall_total = snapshot.rows(f"SELECT count(*) FROM {asking}"), selection.total()
    if min_postings is None:
        min_postings = min(max(LEAST_ASKING, ceil(LEAST_SHARE * total)), ceil(total / 5))
    together = snapshot.keep(f"""
        SELECT skill, type, count(*) AS together FROM {selection.mentions()} SEMI JOIN {asking} USING (posting_id)
        GROUP BY ALL
        HAVING together >= {snapshot.bind(min_postings)} AND NOT {snapshot.one_of("skill", subject.skills)}""")
    rows = snapshot.rows(f"""
        SELECT skill, type, together, overall
        FROM {together} JOIN (SELECT skill, sum(postings) AS overall FROM {selection.asking()}
                              WHERE skill IN (SELECT skill FROM {together}) GROUP BY skill) USING (skill)
        ORDER BY together / overall DESC, together DESC, skill LIMIT {snapshot.bind(row_limit(limit))}""")
    return Answer(
        _COLUMNS,
        [
            (
                *(skill, kind, both, total, both / total),
                *(overall, overall_total, overall / overall_total),
                *(both * overall_total / (total * overall), is_small(both, total)),
            )
            for skill, kind, both, overall in rows
        ],
    )
