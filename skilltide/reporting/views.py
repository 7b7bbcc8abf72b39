"""A view is the page as one choice of city and industry shows it. The limits here bound the page's size."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from skilltide.analyses.answer import Answer
from skilltide.analyses.periods import Period
from skilltide.analyses.ranking import top_skills
from skilltide.analyses.selection import Selection
from skilltide.analyses.vocabulary import Subject
from skilltide.reporting import panels
from skilltide.reporting.memory import in_memory
from skilltide.reporting.postings import Postings

CITIES, INDUSTRIES, PAIRS = 10, 7, 12
#: The commonest skills that have a trend: in the whole, in a city or an industry, and in a pair of them.
TREND_SKILLS = (150, 25, 10)
RANKED_SKILLS, NETWORK_SKILLS, HEAT_MAP_SKILLS = 200, 32, 14
MOST_PERIODS = 60


class Place(NamedTuple):
    """None stands for all."""

    city: str | None = None
    industry: str | None = None

    def within(self, selection: Selection) -> Selection:
        return selection.where(**{name: [value] for name, value in self._asdict().items() if value})


def report_figures(selection: Selection, wanted: Sequence[Subject]) -> dict[str, Any]:
    """`wanted` are skills and groups that have a trend in every view."""
    selection = in_memory(selection)
    places, period = _places(selection), _period(selection)
    cities = [place.city for place in places if place.city and not place.industry]
    ranked = {place: top_skills(place.within(selection), RANKED_SKILLS) for place in places}
    telling = {place: _telling(top) for place, top in ranked.items()}
    postings = Postings(selection, list(dict.fromkeys(skill for skills in telling.values() for skill in skills)))
    views = []
    for place, top in ranked.items():
        view, skills = place.within(selection), telling[place]
        emerging = panels.emerging(view)
        changed = [Subject.of_skill(row["skill"], row["type"]) for row in emerging["skills"]] if emerging else []
        common = _subjects(top)[: TREND_SKILLS[sum(map(bool, place))]]
        opening = list(wanted) or skills[:3]
        views.append(
            place._asdict()
            | postings.figures(view, skills)
            | {
                "coverage": panels.coverage(view),
                "top": top.only("skill", "type", "postings", "small").rows,
                "opening": [subject.name for subject in opening],
                "trend": panels.trend(view, list(dict.fromkeys([*opening, *common, *changed])), period),
                "emerging": emerging,
                "tail": panels.tail(view),
                "heat": None if place.city else panels.heat_map(view, cities, skills[:HEAT_MAP_SKILLS]),
            }
        )
    return {"period": period, "views": views}


def _places(selection: Selection) -> list[Place]:
    """The whole, then the largest cities, the largest industries, and the largest pairs of those."""
    sizes: Counter[Place] = Counter()
    for city, industry, postings in selection.snapshot.rows(
        f"SELECT city, industry, sum(total_postings) FROM {selection.totals('city', 'industry')} GROUP BY ALL"
    ):
        sizes.update(dict.fromkeys({Place(city), Place(None, industry), Place(city, industry)}, postings))
    largest = sorted(sizes, key=lambda place: (-sizes[place], str(place)))
    cities = [place for place in largest if place.city and not place.industry][:CITIES]
    industries = [place for place in largest if place.industry and not place.city][:INDUSTRIES]
    pairs = [place for place in largest if Place(place.city) in cities and Place(None, place.industry) in industries]
    return [Place(), *cities, *industries, *pairs[:PAIRS]]


def _period(selection: Selection) -> Period:
    months = [month for (month,) in selection.snapshot.rows(f"SELECT DISTINCT month FROM {selection.totals('month')}")]
    fitting = (period for period in Period if len(set(map(period.of, filter(None, months)))) <= MOST_PERIODS)
    return next(fitting, Period.year)


def _subjects(top: Answer) -> list[Subject]:
    return [Subject.of_skill(*row) for row in top.only("skill", "type").rows]


def _telling(top: Answer) -> list[Subject]:
    """The commonest skills with the soft ones last, since every kind of job asks for those."""
    return sorted(_subjects(top), key=lambda skill: skill.type == "soft")[:NETWORK_SKILLS]
