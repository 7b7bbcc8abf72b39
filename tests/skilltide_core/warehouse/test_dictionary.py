from skilltide_core.warehouse.dictionary import dictionary


def test_the_docs_hold_the_current_dictionary(pytestconfig):
    assert (pytestconfig.rootpath / "docs/tables.md").read_text(encoding="utf-8") == dictionary()
