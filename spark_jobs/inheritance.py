"""An original takes the fields that only its reposts have, and can give them back."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

#: Columns that mean something only together pass together.
_FIELDS = {
    "benefits": ("benefits",),
    "category": ("category",),
    "company": ("company",),
    "company_key": ("company_key",),
    "education": ("education",),
    "experience_years": ("experience_years",),
    "headcount": ("headcount",),
    "industry": ("industry", "industry_division"),
    "job_type": ("job_type",),
    "salary": ("salary_min", "salary_max", "salary_months"),
    "stock_code": ("stock_code",),
}
INHERITABLE = tuple(name for names in _FIELDS.values() for name in names)


def inherit(members: DataFrame, order: list[Column]) -> DataFrame:
    """Fill each original's unknown fields from the earliest of its reposts that knows them."""
    family = (
        Window.partitionBy(F.coalesce("duplicate_of", "posting_id"))
        .orderBy(*order)
        .rowsBetween(Window.unboundedPreceding, Window.unboundedFollowing)
    )
    columns: dict[str, Column] = {}
    taken = []
    for field, names in _FIELDS.items():
        stated = F.coalesce(*names).isNotNull()
        gift = F.first(F.when(stated, F.struct(*names)), ignorenulls=True).over(family)
        takes = F.isnull("duplicate_of") & ~stated & gift.isNotNull()
        columns |= {name: F.when(takes, gift[name]).otherwise(F.col(name)) for name in names}
        taken.append(F.when(takes, field))
    return members.withColumns(columns | {"inherited": F.array_compact(F.array(*taken))})


def disinherit(postings: DataFrame) -> DataFrame:
    """Each posting as its own observations state it."""
    return postings.withColumns(
        {
            name: F.when(~F.array_contains("inherited", field), F.col(name))
            for field, names in _FIELDS.items()
            for name in names
        }
    )
