import pytest

from skilltide.analyses import public
from skilltide_core.errors import SkilltideError


def test_a_query_takes_parameters(warehouse, postings):
    found = public.sql('SELECT count(*) AS n FROM "Postings" WHERE city = ?', ["深圳"], warehouse=warehouse)
    assert found.n[0] == sum(posting["city"] == "深圳" for posting in postings)


def test_the_catalogue_lists_every_table(warehouse):
    assert {"postings", "skills_by_city", "runs"} <= set(public.sql("show tables", warehouse=warehouse).name)


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELEC 1", "syntax error"),
        ("FROM stored", "Tables: postings"),
        ("SELECT nope FROM runs", "nope"),
        (" ", "empty"),
    ],
)
def test_a_faulty_query_gives_duckdbs_reason(warehouse, query, message):
    with pytest.raises(SkilltideError, match=message):
        public.sql(query, warehouse=warehouse)
