"""A fictional résumé and postings, and the files that a résumé may come in."""

import io
import zipfile
from datetime import date

TODAY = date(2027, 1, 1)
CAREER = """2016.09-2020.06 某工业大学 软件工程 本科
2020.07-2025.07 某电商公司 Java开发工程师
负责订单服务，使用Java、Spring Boot、MySQL和Redis，处理业务高峰的慢查询。
技能：Linux、Git、Ruby
"""
_BACKEND = "负责后端服务开发。本科以上学历，3年以上开发经验，熟悉Java、Spring Boot、MySQL、Redis和Kafka。"
POSTINGS = [
    {"id": "nurse", "title": "护士", "city": "长沙", "description": "负责静脉输液和病房护理，持有护士执业证。限女性。"},
    {"id": "java-sz", "title": "Java开发工程师", "city": "深圳", "salary": "20-30K", "description": _BACKEND},
    {"id": "java-cs", "title": "Java开发工程师", "city": "长沙", "salary": "8-10K", "description": _BACKEND},
    {"id": "doctor", "title": "Java开发工程师", "description": _BACKEND.replace("本科", "博士")},
    {"id": "veteran", "title": "Java开发工程师", "description": _BACKEND.replace("3年", "十五年")},
    {"id": "intern", "title": "Java开发实习生", "description": "在校生，熟悉Java、Spring Boot、MySQL、Redis和Kafka。"},
    {"id": "web", "title": "前端工程师", "description": "熟悉Vue、React和Git。"},
]


def paragraph(text):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"


def table(*rows):
    cells = ("".join(f"<w:tc>{cell if '<' in cell else paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def docx(body, *others):
    content = io.BytesIO()
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>')
        for name in others:
            archive.writestr(name, "")
    return content.getvalue()


def pdf(text):
    """One page in a standard Chinese font, or with no text, one picture."""
    shown = "".join(f"<{line.encode('utf-16-be').hex()}> Tj T* " for line in text.splitlines())
    stream = f"BT /F 9 Tf 14 TL 20 800 Td {shown} ET" if text else "BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"
    descendant = "/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)>>"
    font = f"/Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<<{descendant}>>]"
    objects = (
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F<<{font}>>>>>>>>",
        f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
    )
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n".encode()


def facts(resume):
    """Everything that a score can depend on."""
    bags = (resume.words.words.tolist(), resume.headline.words.tolist())
    return sorted(resume.skills), resume.career, resume.wanted_cities, resume.wanted_pay, bags
