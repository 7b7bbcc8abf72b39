import pytest

from skilltide_core.postings.fields.stock_codes import parse_stock_code


@pytest.mark.parametrize(
    ("code", "spellings"),
    [
        (
            "000001",
            [
                "000001",
                "1",
                "1.0",
                "'000001",
                '="000001"',
                "000001.SZ",
                "sz000001",
                "平安银行(000001)",
                "000001;600000",
            ],
        ),
        ("600519", ["600519", "SH.600519", "600519.XSHG"]),
        ("00700.HK", ["00700", "0700.HK", "HK00700"]),
        ("BABA", ["NYSE: BABA", "baba.n"]),
        (None, ["0", "1234567", "1.5", "未上市", "2019-07-10"]),
    ],
)
def test_a_stock_code_keeps_its_zeros(code, spellings):
    assert set(map(parse_stock_code, spellings)) == {code}
