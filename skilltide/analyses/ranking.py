"""The skills that most postings ask for."""

from skilltide.analyses.answer import Answer, is_small, row_limit
from skilltide.analyses.selection import Selection

_COLUMNS = {"skill": str, "type": str, "postings": int, "total_postings": int, "share": float, "small": bool}


def top_skills(selection: Selection, limit: int | None = 20, groups: bool = False) -> Answer:
    snapshot, total = selection.snapshot, selection.total()
    asking = selection.asking(subjects=selection.vocabulary.groups() if groups else None)
    rows = snapshot.rows(f"""
        SELECT skill, type, sum(postings) FROM {asking} GROUP BY ALL
        ORDER BY 3 DESC, skill LIMIT {snapshot.bind(row_limit(limit))}""")
    return Answer(_COLUMNS, [(skill, kind, n, total, n / total, is_small(n, total)) for skill, kind, n in rows])
