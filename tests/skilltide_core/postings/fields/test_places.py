import pandas as pd
import pytest

from skilltide_core.postings.fields.places import Place, parse_place
from skilltide_core.postings.fields.tables import read_table

CITIES = {
    "北京": "北京·朝阳·建外|北京 朝阳|海淀区|海淀|朝阳区望京|朝阳·望京|Beijing, China|中国北京|工作地点：北京"
    "|北京市北京市|['北京']"
    "|30k-40k /北京 /经验5-10年|北京·西城·北海|Chaoyang District, Beijing|全国,北京|朝阳区,北京|北京(总部)|BEIJING",
    "上海": "上海市静安区南京西路1266号|浦东新区环湖西二路800号|上海漕河泾|上海 闸北|上海 大宁|上海中山医院"
    "|上海·长宁区·中山公园"
    "|Shanghai, Shanghai, China|Baoshan District, Shanghai|1266 West Nanjing Road, Shanghai"
    "|南京西路1266号，上海|上海, 3-4年经验",
    "深圳": "深圳市|深圳南山|广东-深圳|广东深圳|Shen Zhen|Nanshan District, Shenzhen, Guangdong"
    "|深圳·南山区·桃园|宝安区|廣東省深圳市|深 圳",
    "苏州": "昆山市|江苏昆山|昆山花桥|苏州工业园区|Suzhou|Kunshan, Jiangsu|常熟经济开发区|苏州-昆山",
    "宿州": "Suzhou, Anhui",
    "台州": "Taizhou, Zhejiang|台州路桥区",
    "西安": "Xi'an|Xi’an, Shaanxi|西安-长安区|xian",
    "襄阳": "襄樊|襄樊市",
    "济南": "莱芜|济南市中区",
    "长春": "吉林-长春|吉林省长春市朝阳区|吉林长春",
    "吉林": "吉林市|吉林省吉林市|吉林·船营区",
    "朝阳": "朝阳市|辽宁朝阳|朝阳-双塔区",
    "大连": "大连-中山区|大连·中山",
    "洛阳": "洛阳·涧西区·上海市场",
    "延边": "延边朝鲜族自治州|延吉",
    "仙桃": "湖北省省直辖县级行政区划仙桃市",
    "东莞": "东莞-长安镇|松山湖|东莞·南城",
    "香港": "Hong Kong SAR|中國香港|香港九龍觀塘區|九龙",
    "澳门": "Macau|澳門特別行政區",
    "台北": "台北市內湖區港墘路200號7樓|Taipei City, Taiwan|台北市中山區南京東路三段|台北市信義區基隆路",
    "新北": "新北市板橋區|New Taipei City",
    "新竹": "新竹縣竹北市|台湾-新竹",
    "常州": "常州-新北区",
}


@pytest.mark.parametrize(
    ("typed", "city"), [(typed, city) for city, cells in CITIES.items() for typed in cells.split("|")]
)
def test_one_place_becomes_its_prefecture(typed, city):
    assert parse_place(typed)[:2] == (city, (city,))


@pytest.mark.parametrize(
    "typed",
    [
        "朝阳区",
        "南山区",
        "高新区",
        "鼓楼区",
        "中山路100号",
        "南京西路",
        "全国",
        "Remote",
        "Taizhou",
        "本科",
        "合作",
        "阿里巴巴园区",
        "东方大厦",
        "中國",
    ],
)
def test_no_place_is_guessed(typed):
    assert parse_place(typed) is None


@pytest.mark.parametrize(
    ("typed", "place"),
    [
        ("广东省", Place(None, (), "广东")),
        ("吉林省", Place(None, (), "吉林")),
        ("广西壮族自治区", Place(None, (), "广西")),
        ("江苏鼓楼区", Place(None, (), "江苏")),
        ("广东南山区", Place("深圳", ("深圳",), "广东")),
        ("上海、昆山", Place("上海", ("上海", "苏州"), "上海")),
        ("大连、中山", Place("大连", ("大连", "中山"), "辽宁")),
        ("北京上海深圳", Place("北京", ("北京", "上海", "深圳"), "北京")),
        ("广东省-深圳市 / 北京市-北京市", Place("深圳", ("深圳", "北京"), "广东")),
        ("北京-海淀区,上海-浦东新区", Place("北京", ("北京", "上海"), "北京")),
        ("Shanghai; Singapore", Place("上海", ("上海", "Singapore"), "上海")),
        ("新加坡、上海", Place(None, ("新加坡", "上海"), None)),
        ("洛杉磯", Place(None, ("洛杉磯",), None)),
        ("Boise, ID; London, UK", Place(None, ("Boise, ID", "London, UK"), None)),
        ("New York, London", Place(None, ("New York", "London"), None)),
    ],
)
def test_provinces_lists_and_places_abroad(typed, place):
    assert parse_place(typed) == place


def test_every_city_reads_as_itself():
    for row in read_table("cities"):
        if row["city"]:
            place = Place(row["city"], (row["city"],), row["province"])
            assert parse_place(row["city"]) == parse_place(row["province"] + row["city"]) == place


def test_every_county_of_the_official_list_is_placed(shared_data):
    areas, cities = (pd.read_csv(shared_data / "reference" / f"{name}.csv") for name in ("areas", "cities"))
    for row in areas.merge(cities, left_on="cityCode", right_on="code").itertuples():
        if place := parse_place(row.name_y):
            assert parse_place(f"{row.name_y}{row.name_x}")[::2] == place[::2]
            assert parse_place(f"{place.city}-{row.name_x}")[::2] == place[::2]
