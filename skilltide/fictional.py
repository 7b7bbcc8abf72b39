"""Fictional postings for the demo and the tests: `python -m skilltide.fictional FILE.csv`."""

import csv
import random
import sys
from datetime import date, timedelta
from pathlib import Path
from typing import NamedTuple


class _Trade(NamedTuple):
    titles: str
    industries: str
    duties: str
    #: Commonest first.
    tools: str
    thousands_a_month: int


_TRADES = (
    _Trade(
        "Java开发工程师 后端开发工程师",
        "计算机软件 互联网 银行",
        "系统设计 需求分析 性能优化 数据库设计 单元测试 架构设计",
        "Java MySQL Redis Linux SpringBoot Kafka Docker k8s MyBatis Git Nginx Golang",
        18,
    ),
    _Trade(
        "数据分析师 算法工程师",
        "互联网 电子商务 保险",
        "数据分析 机器学习 数据挖掘 数据可视化 深度学习 NLP",
        "Python SQL Excel PyTorch Spark Hive Tableau TensorFlow SPSS Flink",
        20,
    ),
    _Trade(
        "前端开发工程师 Web前端工程师",
        "互联网 计算机软件",
        "前端开发 性能优化 小程序开发 组件化",
        "JavaScript Vue3 CSS HTML5 React TypeScript Webpack Node.js Git",
        15,
    ),
    _Trade(
        "会计 财务主管",
        "批发/零售 房地产 机械/设备/重工",
        "账务处理 纳税申报 成本核算 财务分析 预算管理 税务筹划",
        "Excel 用友 金蝶 财务软件 ERP SAP",
        8,
    ),
    _Trade(
        "销售代表 客户经理",
        "批发/零售 保险 教育培训",
        "客户开发 电话销售 商务谈判 市场调研 客户关系维护 招投标",
        "办公软件 Excel PPT CRM Word",
        7,
    ),
    _Trade(
        "机械工程师 电气工程师",
        "机械/设备/重工 汽车",
        "机械设计 结构设计 电气设计 设备调试 有限元分析",
        "AutoCAD SolidWorks PLC CATIA EPLAN ANSYS 示波器",
        12,
    ),
)
_CITIES = ("北京", "上海-浦东新区", "深圳·南山区", "杭州市", "广州", "成都-武侯区", "武汉", "昆山")
_TRAITS = ("沟通能力", "团队合作精神", "学习能力", "责任心", "抗压能力", "执行力", "逻辑思维能力")
_FIRST_DAY = date(2025, 1, 1)


def postings(count: int = 600, seed: int = 0) -> list[dict[str, str]]:
    """Rows as a job board's export would have them, over a year. About one in ten is a repost."""
    chance = random.Random(seed)
    rows: list[dict[str, str]] = []
    for number in range(count):
        if rows and chance.random() < 0.1:
            earlier = chance.choice(rows)
            again = date.fromisoformat(earlier["发布日期"]) + timedelta(days=chance.randint(1, 20))
            row = earlier | {"发布日期": again.isoformat()}
        else:
            row = _posting(chance)
        rows.append(row | {"职位链接": f"https://jobs.example/{seed}/{number}"})
    return rows


def _posting(chance: random.Random) -> dict[str, str]:
    trade = chance.choice(_TRADES)
    tools, duties = _some(chance, trade.tools.split(), 4), _some(chance, trade.duties.split(), 3)
    years, degree = chance.choice((1, 3, 5)), chance.choice(("大专", "本科", "本科", "硕士"))
    low = round(trade.thousands_a_month * chance.uniform(0.7, 1.1) + years)
    lines = [
        "岗位职责：",
        f"1、负责{duties[0]}和{duties[1]}；",
        f"2、参与{duties[2]}，完成上级交办的其他工作。",
        "任职要求：",
        f"1、{degree}及以上学历，{years}年以上相关工作经验；",
        f"2、熟练使用{tools[0]}、{tools[1]}，了解{tools[2]}，熟悉{tools[3]}者优先；",
        "3、具备良好的{}和{}。".format(*_some(chance, list(_TRAITS), 2)),
        "福利待遇：五险一金，带薪年假。（本职位为虚构示例）",
    ]
    return {
        "职位名称": chance.choice(trade.titles.split()),
        "公司名称": f"虚构{chance.randint(1, 120)}号有限公司",
        "工作地点": _some(chance, list(_CITIES), 1)[0],
        "公司行业": chance.choice(trade.industries.split()),
        "薪资": f"{low}-{round(low * 1.5)}K",
        "学历要求": degree,
        "工作经验": f"{years}年以上",
        "发布日期": (_FIRST_DAY + timedelta(days=chance.randrange(345))).isoformat(),
        "来源平台": "fictional",
        "职位描述": "\n".join(lines),
    }


def _some(chance: random.Random, choices: list[str], count: int) -> list[str]:
    """Different choices, the earlier ones more often, so that demand has a head and a tail."""
    ranked = sorted(enumerate(choices, 1), key=lambda pair: chance.expovariate(1 / pair[0]))
    return [choice for _, choice in ranked[:count]]


def write(rows: list[dict[str, str]], path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


if __name__ == "__main__":
    write(postings(), Path(sys.argv[1]))
