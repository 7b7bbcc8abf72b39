"""A view is the page as one choice of city and industry shows it. The limits here bound the page's size."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from skilltide.analyses.answer import Answer
from skilltide.analyses.periods import Period
from skilltide.analyses.ranking import top_skills
from skilltide.analyses.selection import Selection
from skilltide.analyses.vocabulary import Subject
from skilltide.reporting import panels
from skilltide.reporting.memory import in_memory
from skilltide.reporting.postings import Tally, fill

CITIES, INDUSTRIES, PAIRS = 10, 7, 12
#: The commonest skills that have a trend: in the whole, in a city or an industry, and in a pair of them.
TREND_SKILLS = (150, 25, 10)
RANKED_SKILLS, NETWORK_SKILLS, HEAT_MAP_SKILLS = 200, 32, 14
MOST_PERIODS = 60


class Place(NamedTuple):
    """None stands for all."""

    city: str | None = None
    industry: str | None = None

    @property
    def named(self) -> dict[str, str]:
        return {name: value for name, value in self._asdict().items() if value}

    def within(self, selection: Selection) -> Selection:
        return selection.where(**{name: [value] for name, value in self.named.items()})


def report_figures(selection: Selection, wanted: Sequence[Subject]) -> dict[str, Any]:
    """`wanted` are skills and groups that have a trend in every view."""
    selection.snapshot.limit_memory()
    places, period = _places(selection), _period(selection)
    cities = [place.city for place in places if place.city and not place.industry]
    views, tallies = {}, {}
    for place, view in _held_views(selection, places):
        top, emerging = top_skills(view, RANKED_SKILLS), panels.emerging(view)
        changed = [Subject.of_skill(row["skill"], row["type"]) for row in emerging["skills"]] if emerging else []
        common, skills = _subjects(top)[: TREND_SKILLS[len(place.named)]], _telling(top)
        opening = list(wanted) or skills[:3]
        tallies[place] = Tally(place.named, skills)
        views[place] = {
            "coverage": panels.coverage(view),
            "top": top.only("skill", "type", "postings", "small").rows,
            "opening": [subject.name for subject in opening],
            "trend": panels.trend(view, list(dict.fromkeys([*opening, *common, *changed])), period),
            "emerging": emerging,
            "tail": panels.tail(view),
            "heat": None if place.city else panels.heat_map(view, cities, skills[:HEAT_MAP_SKILLS]),
        }
    fill(list(tallies.values()), selection)
    return {"period": period, "views": [place._asdict() | tallies[place].figures() | views[place] for place in places]}


def _held_views(selection: Selection, places: Mapping[Place, int]) -> Iterator[tuple[Place, Selection]]:
    """The rows that are held for a city also serve its pairs."""
    yield Place(), selection
    for column in Place._fields:
        sizes = {place.named[column]: size for place, size in places.items() if [*place.named] == [column]}
        for value, held in in_memory(selection, column, sizes):
            led = (place for place in places if [*place.named.items()][:1] == [(column, value)])
            yield from ((place, place.within(held)) for place in led)


def _places(selection: Selection) -> dict[Place, int]:
    """The whole, then the largest cities, the largest industries, and the largest pairs of those, with their sizes."""
    sizes: Counter[Place] = Counter()
    for city, industry, postings in selection.snapshot.rows(
        f"SELECT city, industry, sum(total_postings) FROM {selection.totals('city', 'industry')} GROUP BY ALL"
    ):
        sizes.update(dict.fromkeys({Place(city), Place(None, industry), Place(city, industry)}, postings))
    largest = sorted(sizes, key=lambda place: (-sizes[place], str(place)))
    cities = [place for place in largest if place.city and not place.industry][:CITIES]
    industries = [place for place in largest if place.industry and not place.city][:INDUSTRIES]
    pairs = [place for place in largest if Place(place.city) in cities and Place(None, place.industry) in industries]
    return {place: sizes[place] for place in (Place(), *cities, *industries, *pairs[:PAIRS])}


def _period(selection: Selection) -> Period:
    months = [month for (month,) in selection.snapshot.rows(f"SELECT DISTINCT month FROM {selection.totals('month')}")]
    fitting = (period for period in Period if len(set(map(period.of, filter(None, months)))) <= MOST_PERIODS)
    return next(fitting, Period.year)


def _subjects(top: Answer) -> list[Subject]:
    return [Subject.of_skill(*row) for row in top.only("skill", "type").rows]


def _telling(top: Answer) -> list[Subject]:
    """The commonest skills with the soft ones last, since every kind of job asks for those."""
    return sorted(_subjects(top), key=lambda skill: skill.type == "soft")[:NETWORK_SKILLS]
