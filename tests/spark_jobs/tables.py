"""Reading a test's warehouse."""

from skilltide_core.warehouse.reading import connect
from skilltide_core.warehouse.tables import ANNOTATIONS, PUBLIC, SKILL_ALIASES, SKILL_SUMS
from skilltide_core.warehouse.warehouse import Warehouse

BUILT = ("postings", "posting_skills", "posting_counts", "skill_counts", "skill_sums", "skill_aliases", "long_tail")


def query(folder, sql):
    warehouse = Warehouse(folder)
    with connect(warehouse, warehouse.published(), (*PUBLIC, SKILL_SUMS, SKILL_ALIASES)) as tables:
        return tables.sql(sql).to_arrow_table().to_pylist()


def contents(folder):
    """Everything that must depend only on the rows loaded."""
    return {name: query(folder, f"FROM {name} ORDER BY ALL") for name in BUILT}


def files(folder, table):
    warehouse = Warehouse(folder)
    return warehouse.files(table, warehouse.published())


def texts_tagged(folder):
    return sum(file.rows for file in files(folder, ANNOTATIONS))
