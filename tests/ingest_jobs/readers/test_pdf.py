import io
import os
import subprocess
import sys
import textwrap

import pytest
from reportlab.platypus import PageBreak

from ingest_jobs.readers import ocr, registry
from tests.ingest_jobs.readers import files
from tests.ingest_jobs.readers.files import CAPS, CAPS_TABLE, GRID, PROSE, markdown, paragraph

needs_ocr = pytest.mark.skipif(not ocr.available(), reason="Tesseract is not installed")
STYLES = {"ruled": GRID, "bare": [], "right": [("ALIGN", (1, 0), (-1, -1), "RIGHT")]}
any_style = pytest.mark.parametrize("style", STYLES.values(), ids=STYLES)


def blocks(data):
    return markdown(data, ".pdf").split("\n\n")


@any_style
def test_headings_lists_code_and_tables_are_kept(style):
    data = files.pdf(
        paragraph("Travel", "Heading1"),
        paragraph(PROSE),
        paragraph("Caps", "Heading2"),
        files.pdf_table(CAPS, style),
        paragraph(PROSE, "Bullet", bulletText="4."),
        paragraph("Trains first", "Bullet", bulletText="•"),
        paragraph("Then run this for 10<super>3</super> km:"),
        paragraph("trip book *", "Code"),
    )
    assert blocks(data) == [
        *("# Travel", PROSE, "## Caps", CAPS_TABLE, f"4. {PROSE}", "- Trains first"),
        *("Then run this for 10^3 km:", "```\ntrip book *\n```"),
    ]


@pytest.mark.parametrize("style", [GRID, []], ids=["ruled", "bare"])
@pytest.mark.parametrize("align", ["TOP", "MIDDLE", "BOTTOM"])
def test_a_wrapped_cell_stays_in_its_row(style, align):
    duty = "Approves every trip before it is booked and checks the budget"
    rows = [["Role", "Duty", "Limit"], *([role, paragraph(duty), "€900"] for role in "ABC")]
    table = files.pdf_table(rows, [*style, ("VALIGN", (0, 0), (-1, -1), align)], colWidths=130)
    expected = [f"| {role} | {duty} | €900 |" for role in "ABC"]
    assert markdown(files.pdf(table), ".pdf").splitlines()[2:] == expected


@any_style
@pytest.mark.parametrize("repeat", [0, 1])
def test_a_long_table_has_its_header_on_every_page(style, repeat):
    rows = [[f"Town {n}", f"€{n + 30}", f"€{n + 100}"] for n in range(150)]
    data = files.pdf(files.pdf_table([CAPS[0], *rows], style, repeatRows=repeat))
    pages = [part.markdown.splitlines() for part in registry.read(data, ".pdf").parts]
    assert {lines[0] for lines in pages} == {"| City | Meal cap | Hotel cap |"}
    assert [line for lines in pages for line in lines[2:]] == [f"| {' | '.join(r)} |" for r in rows]


def test_columns_are_read_in_turn_even_when_drawn_line_by_line():
    left, right = f"Alpha {PROSE}", f"Beta {PROSE}"

    def draw(canvas):
        pairs = zip(textwrap.wrap(left, 42), textwrap.wrap(right, 42), strict=True)
        for number, (first, second) in enumerate(pairs):
            canvas.drawString(50, 700 - 14 * number, first)
            canvas.drawString(310, 700 - 14 * number, second)

    assert blocks(files.drawn_pdf(draw)) == [left, right]


def test_running_headers_page_numbers_and_watermarks_are_dropped():
    def decorate(canvas, document):
        canvas.setFont("Helvetica", 9)
        canvas.drawString(72, 810, "Acme handbook")
        canvas.drawString(72, 30, f"Revision 7, sheet {document.page}")
        canvas.rotate(45)
        canvas.drawString(400, 100, "INTERNAL")
        canvas.rotate(-45)

    texts = [f"Rule {letter}. {PROSE}" for letter in "ABC"]
    story = [item for text in texts for item in (paragraph(text), PageBreak())]
    parts = registry.read(files.pdf(*story, on_page=decorate), ".pdf").parts
    assert [part.markdown for part in parts] == texts
    assert [(part.location, part.page) for part in parts] == [(f"page {n}", n) for n in (1, 2, 3)]


def test_bullets_that_are_drawn_as_shapes_make_a_list():
    def draw(canvas):
        for y, text in [(600, "check the dashboard"), (586, "page the lead")]:
            canvas.circle(80, y + 4, 1.6, fill=True)
            canvas.drawString(90, y, text)

    assert blocks(files.drawn_pdf(draw)) == ["- check the dashboard", "- page the lead"]


def test_a_sentence_that_crosses_pages_stays_whole():
    data = files.drawn_pdf(
        lambda canvas: canvas.drawString(72, 200, "Contractors may"),
        lambda canvas: canvas.drawString(72, 600, "not claim meals. Staff may."),
    )
    assert blocks(data) == ["Contractors may not claim meals.", "Staff may."]


def test_a_page_that_is_stored_on_its_side_is_read():
    def draw(canvas):
        canvas.rotate(90)
        table = files.pdf_table(CAPS)
        table.wrapOn(canvas, 400, 400)
        table.drawOn(canvas, 200, -300)

    assert blocks(files.drawn_pdf(draw)) == [CAPS_TABLE]


@needs_ocr
def test_scans_and_images_are_read_by_ocr():
    text = "The bike shed is behind dock 6.\nIt opens at eight."
    image = io.BytesIO()
    files.picture(text).save(image, "PNG")
    assert markdown(files.drawn_pdf(files.scan(text)), ".pdf").split() == text.split()
    assert markdown(image.getvalue(), ".png").split() == text.split()


@pytest.mark.parametrize("with_text", [False, True])
def test_without_tesseract_scans_are_reported(tmp_path, with_text):
    typed = [lambda canvas: canvas.drawString(72, 600, "Typed page")] * with_text
    (tmp_path / "scan.pdf").write_bytes(files.drawn_pdf(*typed, files.scan("Scanned page")))
    done = subprocess.run(
        [
            sys.executable,
            "-c",
            "from bot.cli.main import main; main()",
            "read",
            tmp_path / "scan.pdf",
        ],
        env={**os.environ, "PATH": ""},
        capture_output=True,
        text=True,
    )
    assert "Install Tesseract" in done.stderr
    assert done.returncode == (0 if with_text else 1)
    assert done.stdout == ("<!-- page 1 -->\n\nTyped page\n" if with_text else "")
