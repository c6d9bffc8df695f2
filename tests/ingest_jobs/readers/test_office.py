from docx import Document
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


def xml(tag, inner):
    return parse_xml(f"<w:{tag} {nsdecls('w')}>{inner}</w:{tag}>")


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
