"""Makes documents in each format, for the readers' tests and benchmark."""

import io
import zipfile

import xlwt
from docx import Document
from openpyxl import Workbook
from PIL import Image, ImageDraw, ImageFont
from pptx import Presentation
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from ingest_jobs import chunker
from ingest_jobs.readers import registry

CAPS = [
    ["City", "Meal cap", "Hotel cap"],
    ["Lisbon", "€45", "€140"],
    ["Málaga", "€38", "€115"],
    ["Oslo", "€70", "€210"],
]
CAPS_TABLE = """\
| City | Meal cap | Hotel cap |
| --- | --- | --- |
| Lisbon | €45 | €140 |
| Málaga | €38 | €115 |
| Oslo | €70 | €210 |"""
PROSE = (
    "Staff who travel on company business must book through the approved agency at least fourteen "
    "days ahead, unless their manager agrees otherwise in writing before the trip begins."
)
GRID = [("GRID", (0, 0), (-1, -1), 0.5, "black")]
_STYLES = getSampleStyleSheet()


def markdown(data, suffix):
    data = data.encode() if isinstance(data, str) else data
    return "\n\n".join(part.markdown for part in registry.read(data, suffix).parts)


def quotable(data, suffix):
    """The text that is stored, and so can be quoted."""
    chunks = chunker.chunk(registry.read(data, suffix), "Title", fits=bool)
    return "\n".join(chunk.text for chunk in chunks)


def saved(document):
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def paragraph(text, style="BodyText", **options):
    return Paragraph(text, _STYLES[style], **options)


def pdf(*flowables, on_page=lambda canvas, document: None, **options):
    stream = io.BytesIO()
    document = SimpleDocTemplate(stream, pagesize=A4, **options)
    document.build(list(flowables), onFirstPage=on_page, onLaterPages=on_page)
    return stream.getvalue()


def pdf_table(rows, style=GRID, **options):
    return Table(rows, style=style, spaceBefore=12, spaceAfter=12, **options)


def drawn_pdf(*pages):
    """Each page is a function that draws on a ReportLab canvas."""
    canvas = Canvas(None, pagesize=A4)
    for draw in pages:
        draw(canvas)
        canvas.showPage()
    return canvas.getpdfdata()


def picture(text):
    image = Image.new("L", (1654, 2339), "white")
    ImageDraw.Draw(image).text((150, 400), text, font=ImageFont.load_default(34), spacing=14)
    return image


def scan(text):
    return lambda canvas: canvas.drawImage(ImageReader(picture(text)), 0, 0, *A4)


def word_table(document, rows):
    table = document.add_table(len(rows), len(rows[0]))
    for row, texts in zip(table.rows, rows, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    return table


def word(heading, rows):
    document = Document()
    document.add_heading(heading)
    word_table(document, rows)
    return document


def workbook(rows, name="Caps"):
    book = Workbook()
    book.active.title = name
    for row in rows:
        book.active.append(row)
    return book


def deck(*slides):
    """Each slide is a title and the text of its body."""
    presentation = Presentation()
    for title, body in slides:
        slide = presentation.slides.add_slide(presentation.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, body
    return presentation


def old_workbook(rows, name="Caps"):
    """The workbook and its sheet."""
    book = xlwt.Workbook()
    sheet = book.add_sheet(name, cell_overwrite_ok=True)
    for y, row in enumerate(rows):
        for x, value in enumerate(row):
            sheet.write(y, x, value)
    return book, sheet


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def opendocument(kind, body, styles=""):
    """`kind` is "text", "spreadsheet" or "presentation". The rest is XML."""
    names = {name: name for name in ("office", "text", "table", "style", "form", "presentation")}
    names |= {"draw": "drawing", "svg": "svg-compatible", "fo": "xsl-fo-compatible"}
    spaces = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in names.items()
    )
    content = (
        f'<office:document-content {spaces} xmlns:xlink="http://www.w3.org/1999/xlink">'
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
        "</office:document-content>"
    )
    return zipped({"content.xml": content})


def opendocument_rows(rows):
    cell = "<table:table-cell><text:p>{}</text:p></table:table-cell>".format
    return "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)


def opendocument_frame(text, x=1, y=5, role="outline"):
    """A text box of a slide. The lengths are in centimetres."""
    place = f'svg:x="{x}cm" svg:y="{y}cm" svg:width="9cm" svg:height="2cm"'
    box = f"<draw:text-box><text:p>{text}</text:p></draw:text-box>"
    return f'<draw:frame presentation:class="{role}" {place}>{box}</draw:frame>'


def rtf_table(rows):
    edges = "".join(rf"\cellx{2000 * (n + 1)}" for n in range(len(rows[0])))
    cells = ("".join(rf"\pard\intbl {text}\cell " for text in row) for row in rows)
    return "".join(rf"\trowd{edges}{row}\row " for row in cells) + r"\pard "
