import pytest
from docx import Document
from docx.enum.text import WD_COLOR_INDEX
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Cm

from ingest_jobs.readers import registry
from tests.ingest_jobs.readers import files
from tests.ingest_jobs.readers.files import CAPS, CAPS_TABLE, markdown, saved


def blocks(document):
    return markdown(saved(document), ".docx").split("\n\n")


def xml(tag, inner, attributes=""):
    return parse_xml(f"<w:{tag} {nsdecls('w', 'r')} {attributes}>{inner}</w:{tag}>")


def field(instruction, shown="", data=""):
    return (
        f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{data}</w:ffData></w:fldChar></w:r>'
        f"<w:r><w:instrText>{instruction}</w:instrText></w:r>"
        f'<w:r><w:fldChar w:fldCharType="separate"/></w:r><w:r><w:t>{shown}</w:t></w:r>'
        '<w:r><w:fldChar w:fldCharType="end"/></w:r>'
    )


def test_word_keeps_headings_lists_code_and_tables():
    document = files.word("Caps", CAPS)
    document.add_heading("Booking", 2)
    document.add_paragraph("Open the portal", "List Number")
    document.add_paragraph("trains first", "List Bullet 2")
    document.add_paragraph().add_run("trip book *").font.name = "Consolas"
    document.add_paragraph("Pay", "List Number")
    assert blocks(document) == [
        "## Caps",
        CAPS_TABLE,
        "### Booking",
        "1. Open the portal",
        "   - trains first",
        "```\ntrip book *\n```",
        "2. Pay",
    ]


def test_word_publishes_no_deletion_comment_header_or_hidden_text():
    document = files.word("Caps", [*CAPS, ["secret"] * 3])
    document.tables[0].rows[-1]._tr.insert(0, xml("trPr", "<w:del/>"))
    document.sections[0].header.paragraphs[0].text = "secret"
    paragraph = document.add_paragraph("Leave is ")
    document.add_comment(paragraph.runs, "secret")
    paragraph._p.append(xml("del", "<w:r><w:delText>20</w:delText></w:r>"))
    paragraph._p.append(xml("moveFrom", "<w:r><w:t>secret</w:t></w:r>"))
    paragraph._p.append(xml("ins", "<w:r><w:t>25</w:t></w:r>"))
    paragraph.add_run("secret").font.hidden = True
    paragraph.add_run("secret").font.strike = True
    paragraph._p.append(xml("hyperlink", '<w:r><w:t xml:space="preserve"> days.</w:t></w:r>'))
    assert blocks(document) == ["## Caps", CAPS_TABLE, "Leave is 25 days."]


def test_a_sentence_that_word_blacks_out_in_part_is_never_quoted():
    document = Document()
    paragraph = document.add_paragraph("The fee is ")
    paragraph.add_run("£900.").font.highlight_color = WD_COLOR_INDEX.BLACK
    paragraph.add_run(" It is due in May.")
    assert files.quotable(saved(document), ".docx") == "It is due in May."


def test_word_reads_text_boxes_and_content_controls():
    document = Document()
    inner = "<w:p><w:r><w:t>{}</w:t></w:r></w:p>".format
    box = xml("r", f"<w:pict><w:txbxContent>{inner('In a box.')}</w:txbxContent></w:pict>")
    document.add_paragraph("Beside it.")._p.append(box)
    document.element.body.insert(0, xml("sdt", f"<w:sdtContent>{inner('First.')}</w:sdtContent>"))
    assert blocks(document) == ["First.", "Beside it.", "In a box."]


def test_word_spreads_merged_cells():
    rows = [["City", "Hotel", ""], ["", "Low", "High"], ["Oslo", "150", "210"], ["", "90", "99"]]
    document = files.word("Caps", rows)
    cell = document.tables[0].cell
    for first, last in [((0, 1), (0, 2)), ((0, 0), (1, 0)), ((2, 0), (3, 0))]:
        cell(*first).merge(cell(*last))
    header, _, *body = blocks(document)[1].splitlines()
    assert header == "| City | Hotel Low | Hotel High |"
    assert body == ["| Oslo | 150 | 210 |", "| Oslo | 90 | 99 |"]


def test_bold_lines_are_headings_in_a_document_without_heading_styles():
    document = Document()
    document.add_paragraph().add_run("Parking").bold = True
    document.add_paragraph().add_run("Never block the gate.").bold = True
    assert blocks(document) == ["## Parking", "Never block the gate."]


def test_slides_keep_their_numbers_tables_charts_and_notes():
    deck = files.deck(("Plan", "Book early\nby train"), ("Pay", "secret"), ("Caps", ""))
    plan, hidden, caps = deck.slides
    plan.placeholders[1].text_frame.paragraphs[1].level = 1
    plan.notes_slide.notes_text_frame.text = "Ask Finance."
    hidden.element.set("show", "0")
    data = CategoryChartData(number_format="0%")
    data.categories = ["Oslo"]
    data.add_series("Share", [0.4])
    caps.shapes.add_chart(XL_CHART_TYPE.PIE, Cm(1), Cm(12), Cm(5), Cm(5), data)
    table = caps.shapes.add_table(4, 3, Cm(1), Cm(5), Cm(9), Cm(5)).table
    for cell, text in zip(table.iter_cells(), (text for row in CAPS for text in row), strict=True):
        cell.text = text
    first, last = registry.read(saved(deck), ".pptx").parts
    assert first.markdown == "## Plan\n\n- Book early\n\n  - by train"
    _, notes, _ = registry.read(saved(deck), ".pptx", speaker_notes=True).parts
    assert (notes.markdown, notes.location) == ("### Notes\n\nAsk Finance.", "slide 1")
    assert (last.location, last.page) == ("slide 3", 3)
    chart = "Pie chart\n\n|  | Share |\n| --- | --- |\n| Oslo | 40% |"
    assert last.markdown == f"## Caps\n\n{CAPS_TABLE}\n\n{chart}"


RAISED = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>{}</w:t></w:r>'.format
OPTIONS = '<w:listEntry w:val="North"/><w:listEntry w:val="South"/>'


@pytest.mark.parametrize(
    ("runs", "shown"),
    [
        ('<w:r><w:sym w:font="Wingdings" w:char="F06F"/></w:r>', "☐"),
        ('<w:r><w:sym w:font="Wingdings 2" w:char="0052"/></w:r>', "☒"),
        ('<w:r><w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr><w:t>þ</w:t></w:r>', "☒"),
        (field("FORMCHECKBOX", data='<w:checkBox><w:default w:val="0"/></w:checkBox>'), "☐"),
        (field("FORMCHECKBOX", data="<w:checkBox><w:checked/></w:checkBox>"), "☒"),
        (
            field("FORMDROPDOWN", data=f'<w:ddList><w:result w:val="1"/>{OPTIONS}</w:ddList>'),
            "South",
        ),
        (field(' HYPERLINK "https://a.test" \\l "b" \\h', "Go"), "[Go](https://a.test#b)"),
        (field(' HYPERLINK \\l "b"', "Go"), "Go"),
        ("<w:r><w:t>25</w:t></w:r>" + RAISED(1) + RAISED(2), "25^12"),
    ],
)
def test_word_keeps_boxes_choices_links_and_footnote_marks(runs, shown):
    document = Document()
    ending = '<w:r><w:t xml:space="preserve"> now.</w:t></w:r>'
    document.element.body.insert(0, xml("p", runs + ending))
    assert blocks(document) == [f"{shown} now."]


def test_a_word_link_keeps_its_address_and_stays_a_link():
    document = Document()
    key = document.part.relate_to("https://hr.test/a b", RELATIONSHIP_TYPE.HYPERLINK, True)
    runs = "<w:r><w:t>claim</w:t></w:r><w:r><w:t>[s]</w:t></w:r>"
    document.add_paragraph("Now!")._p.append(xml("hyperlink", runs, f'r:id="{key}"'))
    assert blocks(document) == [r"Now\![claim\[s\]](https://hr.test/a%20b)"]


def slide_with(*boxes):
    """Each box is its text, column and row. A text that starts with "*" is bold."""
    deck = files.deck(("Tiers", ""))
    for text, x, y in boxes:
        box = deck.slides[0].shapes.add_textbox(Cm(1 + 8 * x), Cm(5 + 2 * y), Cm(7), Cm(1.5))
        box.text = text.lstrip("*")
        box.text_frame.paragraphs[0].runs[0].font.bold = text.startswith("*")
    return deck


def slide_blocks(deck):
    return markdown(saved(deck), ".pptx").split("\n\n")[1:]


@pytest.mark.parametrize(
    "boxes",
    [
        [("Basic", 0, 0), ("Plus", 1, 0), ("It is slow.", 0, 1), ("It is quick.", 1, 1)],
        [("*Basic\nIt is slow.", 0, 0), ("*Plus\nIt is quick.", 1, 0)],
    ],
    ids=["separate boxes", "bold first lines"],
)
def test_slide_columns_stand_under_their_own_headings(boxes):
    deck = slide_with(*boxes, ("Both are billed monthly.", 0.5, 4))
    assert slide_blocks(deck) == [
        *("### Basic", "It is slow.", "### Plus", "It is quick."),
        *("## Tiers", "Both are billed monthly."),
    ]


def test_the_comparison_layout_gives_headed_columns():
    deck = files.deck()
    slide = deck.slides.add_slide(deck.slide_layouts.get_by_name("Comparison"))
    for placeholder, text in zip(
        slide.placeholders, ["Tiers", "Basic", "Slow", "Plus", "Quick"], strict=True
    ):
        placeholder.text = text
    assert slide_blocks(deck) == ["### Basic", "- Slow", "### Plus", "- Quick"]


def test_labels_beside_their_descriptions_are_read_row_by_row():
    boxes = [("*Basic", 0, 0), ("It is slow.", 1, 0), ("*Plus", 0, 1), ("It is quick.", 1, 1)]
    assert slide_blocks(slide_with(*boxes)) == ["Basic", "It is slow.", "Plus", "It is quick."]


def test_a_grid_of_short_text_boxes_is_a_table():
    boxes = [(text, x, y) for y, row in enumerate(CAPS) for x, text in enumerate(row)]
    assert slide_blocks(slide_with(*boxes)) == [CAPS_TABLE]


def test_slides_keep_links_and_ticks_and_lose_struck_text():
    deck = files.deck(("Plan", "Claim "))
    paragraph = deck.slides[0].placeholders[1].text_frame.paragraphs[0]
    old, link, tick = (paragraph.add_run() for _ in range(3))
    old.text, link.text, tick.text = "by post", "online", " ü"
    old._r.get_or_add_rPr().set("strike", "sngStrike")
    link.hyperlink.address, tick.font.name = "https://hr.test", "Wingdings"
    assert slide_blocks(deck) == ["- Claim [online](https://hr.test) ✓"]
