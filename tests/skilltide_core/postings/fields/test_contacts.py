import pytest

from skilltide_core.postings.fields.contacts import mask_contacts

NUMBERS = (
    "13812345678|138 1234 5678|138-1234-5678|138.1234.5678|１３８１２３４５６７８|+86 138 1234 5678"
    "|+8613812345678|(+86)13812345678"
    "|0086-13812345678|1381 234 5678|1 3 8 1 2 3 4 5 6 7 8|一三八一二三四五六七八|138\u30001234\u30005678"
    "|138—1234—5678|010-62345678"
    "|(010)62345678|（0755）2345 6789|075523456789|021-62345678-801|021-62345678转801|021-62345678/62345679"
    "|+86-21-6234-5678"
    "|400-123-4567|0912-345-678|0912345678|(02)2345-6789|02-23456789#12|+886 2 2345 6789|+886-912-345-678"
    "|+852 2345 6789"
    "|+1 (415) 555-0134|11010519900307123X|hr@example.com|HR.Team+cn@mail.example.com.cn|ｈｒ＠example．com"
    "|hr#example.com"
    "|hr(at)example.com|hr [at] example [dot] com|hr @ example.com|12345678@qq|hr at example dot com"
    "|hr@example。com|13812345678@163.com"
)


@pytest.mark.parametrize("contact", NUMBERS.split("|"))
@pytest.mark.parametrize("sentence", ["{}", "有意者请找王女士{}，谢谢", "Write to {} today"])
def test_a_contact_is_masked_wherever_it_stands(contact, sentence):
    assert mask_contacts(sentence.format(contact)) == sentence.format("***")


@pytest.mark.parametrize(
    ("sentence", "secret"),
    [
        *(
            ("微信：{}", "zhangsan"),
            ("加微信{}详聊", "zhangsan"),
            ("微信号 {}", "hr_li-88"),
            ("VX:{}", "abc123"),
            ("微信{}", "hr2024abc"),
        ),
        *(
            ("WeChat ID: {}", "lilei"),
            ("加V：{}", "abc888"),
            ("找{}", "wxid_ab12cd"),
            ("QQ：{}", "123456"),
            ("QQ群{}", "987654321"),
        ),
        *(
            ("ＱＱ號碼：{}", "１２３４５６"),
            ("LINE ID：{}", "hrteam"),
            ("Line: {}", "@abc123"),
            ("联系微信（{}）", "zhangsan"),
            ("wx{}", "13812345678"),
        ),
        *(
            ("電話：{}", "2345 6789"),
            ("Tel: {}", "62345678"),
            ("身分證字號：{}", "A123456789"),
            ("电话{}2、五险一金", "13812345678"),
        ),
        *(
            ("mongodb://crawler:{}@db.example.com/jobs", "p@ss/w0rd"),
            ("redis://:{}@cache:6379", "secret"),
            ("https://a.cn/x?password={}&b=1", "abc"),
        ),
        *(
            ("https://a.cn/apply?phone={}", "13812345678"),
            ("{0}/{0}", "13812345678"),
            ("{0} {0}", "13812345678"),
            ('{{"微信": "{}"}}', "zhangsan"),
        ),
        *(("联系电话：王小姐{}", "62345678"), ("电话咨询{}", "62345678、62345679"), ("请用LINE问(ID: {})", "@131abc")),
        *(("微信/QQ：{}", "12345678"), ("微信同号{}", "13812345678"), ("钉钉号：{}", "lilei88"), ("QQ {}", "10001234")),
    ],
)
def test_a_labelled_contact_is_masked(sentence, secret):
    assert mask_contacts(sentence.format(secret)) == sentence.format("***")


@pytest.mark.parametrize(
    "text",
    [
        *(
            "15000-200000元",
            "150000-20000",
            "底薪+8600-10000",
            "1500-2000-300",
            "电话销售 8000-10000",
            "2024-12-26 09:00-18:00",
            "2019.03-2020.06",
        ),
        *(
            "ISO9001、GB/T 19001-2016",
            "微信小程序、微信 SDK、微信JSSDK、微信H5、微信 OAuth2",
            "微信：Android开发",
            "QQ音乐、QQ空间",
            "微信10000+粉丝",
        ),
        *(
            "1515383202",
            "1515383202000",
            "1331175080197103616",
            "https://jobs.example.com/13812345678.html",
            "职位编号：13812345678",
        ),
        *(
            "CC120072290J13812345678",
            "C#.NET、C#ASP.NET、熟悉C#ado.net",
            "vue@2.6.14 @Autowired @angular/core",
            "Work at booking.com",
            "VxWorks653",
        ),
        *(
            "Reporting line: Director",
            "product line 2024",
            "http://localhost:8080/a",
            "0.13812345678",
            "wx.request、wx_login",
            "13812345678901234567",
        ),
        *("http://a.cn公司地址：北京", "手机月活10000000", "联系截止20240105", "微信TOP30小游戏"),
        *(
            "WeChat Official Account",
            "添加微信好友",
            "企业微信SCRM",
            "Vue+Vite2024",
            "Java+Vue2020",
            "腾讯QQ、微信、Facebook",
            "2018010112",
            "对接微信支付V3",
        ),
    ],
)
def test_what_only_looks_like_a_contact_survives(text):
    assert mask_contacts(text) == text
