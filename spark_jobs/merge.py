"""From everything observed of a posting to its one row."""

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

UNDATED = "undated"
_UNDATED_PARTS = 16
#: The columns that depend on all of a posting's observations.
MERGED = ("posted_on", "first_seen_on", "last_seen_on", "month")


def merge(observations: DataFrame) -> DataFrame:
    """The observation with the greatest (crawl time, content hash), with the earliest dates of any."""
    latest_first = Window.partitionBy("posting_id").orderBy(F.desc_nulls_last("crawled_at"), F.desc("observation_id"))
    every = latest_first.rowsBetween(Window.unboundedPreceding, Window.unboundedFollowing)
    dates = {
        "posted_on": F.min("posted_on").over(every),
        "first_seen_on": F.min(F.to_date("crawled_at")).over(every),
        "last_seen_on": F.to_date("crawled_at"),
    }
    return (
        observations.withColumns(dates | {"rank": F.row_number().over(latest_first)})
        .where(F.col("rank") == 1)
        .drop("rank")
        .withColumn("month", F.date_format(day(), "yyyy-MM"))
    )


def day() -> Column:
    return F.coalesce("posted_on", "first_seen_on")


def part() -> Column:
    """A posting's partition. Undated postings are spread by source and city, so that no count spans two."""
    bucket = F.pmod(F.xxhash64("source", "city"), F.lit(_UNDATED_PARTS))
    return F.coalesce("month", F.format_string(f"{UNDATED}-%02d", bucket))
