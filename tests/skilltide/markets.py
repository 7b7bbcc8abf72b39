"""Generated job markets whose true shares are known."""

import random

MONTHS = [f"{year}-{month:02}" for year in (2023, 2024) for month in range(1, 13)]
PROVINCES = {"深圳": "广东", "广州": "广东", "北京": "北京", "成都": "四川"}
IT, MANUFACTURING = "信息传输、软件和信息技术服务业", "制造业"
_SHARES = {"java": 0.3, "js": 0.2, "Python": 0.25, "沟通": 0.4, "团队合作": 0.3, "PyTorch": 0.08, "机器学习": 0.1}


def mixed_market(size=2500, seed=0):
    """Every kind of posting: reposts, those without text, and unknown values in every column."""
    draw = random.Random(seed)
    postings = []
    for number in range(size):
        cities = draw.sample(sorted(PROVINCES), draw.choice([0, 1, 1, 1, 2]))
        industry = draw.choice([IT, MANUFACTURING, None])
        skills = [skill for skill, share in _SHARES.items() if draw.random() < share]
        skills += ["Spring"] * ("java" in skills and draw.random() < 0.6) + [f"zq{int(draw.paretovariate(0.6))}xv"]
        posting = {
            "month": draw.choice(["2024-09", "2024-12", "2025-01", "2025-02", None]),
            "source": draw.choice(["boss", "liepin", None]),
            "occupation": draw.choice(["software", "data_ai", None]),
            "city": next(iter(cities), None),
            "cities": cities + ["Singapore"] * (number % 50 == 0),
            "province": PROVINCES[cities[0]] if cities else None,
            "industry": industry,
            "industry_predicted": None if industry else draw.choice([IT, MANUFACTURING]),
            "job_type": draw.choice(["full_time", "internship", None]),
            "company": f"公司{draw.randrange(400)}",
            "salary_min": draw.randrange(8, 20) * 1000.0,
            "salary_max": draw.randrange(20, 30) * 1000.0,
            "skills": skills,
        }
        if number % 11 == 10:
            posting["duplicate_of"] = "p0000000"
        if number % 13 == 12:
            posting["description"] = None
        postings.append(posting)
    return postings


def counted(postings):
    """Those that every denominator counts."""
    return [posting for posting in postings if "duplicate_of" not in posting and "description" not in posting]


def market(months, per_month, chances, seed=0, columns=lambda draw, month: {}):
    """`chances(posting)` gives each skill's probability; `columns(draw, month)` gives a posting's other columns."""
    draw = random.Random(seed)
    postings = [{"month": month} | columns(draw, month) for month in months for _ in range(per_month)]
    for posting in postings:
        posting["skills"] = [skill for skill, chance in chances(posting).items() if draw.random() < chance]
    return postings
