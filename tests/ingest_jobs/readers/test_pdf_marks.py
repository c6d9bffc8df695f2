"""What a PDF hides, strikes out or adds on top of its text."""

import pytest
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfdoc

from tests.ingest_jobs.readers import files
from tests.ingest_jobs.readers.files import markdown, paragraph

X, Y = 72, 600
LEAD, OLD, REST = "The cap is ", "£40", " a night."


def read(draw):
    return markdown(files.drawn_pdf(draw), ".pdf")


def sentence(canvas):
    """Draws the sentence, and returns the left edge and the width of its amount."""
    canvas.drawString(X, Y, LEAD + OLD + REST)
    return X + canvas.stringWidth(LEAD), canvas.stringWidth(OLD)


def box(canvas, left, width, colour="black", alpha=1):
    canvas.saveState()
    canvas.setFillColor(colour, alpha)
    canvas.rect(left - 1, Y - 3, width + 2, 14, stroke=0, fill=1)
    canvas.restoreState()


def annotate(canvas, kind, left, width, **entries):
    rect = pdfdoc.PDFArray([left - 1, Y - 3, left + width + 1, Y + 11])
    names = {"Type": pdfdoc.PDFName("Annot"), "Subtype": pdfdoc.PDFName(kind)}
    canvas._addAnnotation(pdfdoc.PDFDictionary({**names, "Rect": rect, **entries}))


def picture(canvas, left, width):
    canvas.drawImage(ImageReader(files.picture("").resize((4, 4))), left - 1, Y - 3, width + 2, 14)


def in_a_form(canvas, left, width):
    canvas.beginForm("patch")
    box(canvas, 0, width)
    canvas.endForm()
    canvas.translate(left, 0)
    canvas.doForm("patch")


def marker_pen(canvas, left, width, colour="black", alpha=1):
    canvas.setStrokeColor(colour, alpha)
    canvas.setLineWidth(12)
    canvas.line(left, Y + 4, left + width, Y + 4)


BLACK = pdfdoc.PDFArray([0, 0, 0])
BLACKOUTS = {
    "black box": box,
    "box in a form": in_a_form,
    "marker pen": marker_pen,
    "box annotation": lambda canvas, *at: annotate(canvas, "Square", *at, IC=BLACK),
}
WITHDRAWALS = {
    "white box": lambda canvas, *at: box(canvas, *at, "white"),
    "picture": picture,
    "strike annotation": lambda canvas, *at: annotate(canvas, "StrikeOut", *at),
    "line": lambda canvas, left, width: canvas.line(left, Y + 3.5, left + width, Y + 4),
    "thin bar": lambda canvas, left, width: canvas.rect(left, Y + 3, width, 1, stroke=0, fill=1),
}
HARMLESS = {
    "highlight": lambda canvas, *at: box(canvas, *at, "yellow", 0.4),
    "highlighter pen": lambda canvas, *at: marker_pen(canvas, *at, "yellow", 0.4),
    "outline": lambda canvas, left, width: canvas.rect(left - 1, Y - 3, width + 2, 14),
    "outline annotation": lambda canvas, *at: annotate(canvas, "Square", *at),
    "underline": lambda canvas, left, width: canvas.line(left, Y - 1.5, left + width, Y - 1.5),
    "grid line": lambda canvas, left, width: canvas.line(20, Y + 4, 580, Y + 4),
}


@pytest.mark.parametrize("black_out", BLACKOUTS.values(), ids=BLACKOUTS)
def test_a_sentence_with_a_part_blacked_out_is_never_quoted(black_out):
    def draw(canvas):
        canvas.drawString(X, Y - 14, "Meals are extra.")
        black_out(canvas, *sentence(canvas))

    assert read(draw).startswith("The cap is ⟦unfilled⟧ a night.")
    assert files.quotable(files.drawn_pdf(draw), ".pdf") == "Meals are extra."


@pytest.mark.parametrize("withdraw", WITHDRAWALS.values(), ids=WITHDRAWALS)
def test_text_under_a_box_or_a_line_is_left_out(withdraw):
    assert read(lambda canvas: withdraw(canvas, *sentence(canvas))) == "The cap is a night."


@pytest.mark.parametrize("mark", HARMLESS.values(), ids=HARMLESS)
def test_text_that_can_still_be_read_is_kept(mark):
    assert read(lambda canvas: mark(canvas, *sentence(canvas))) == "The cap is £40 a night."


def test_text_is_left_out_only_where_it_has_the_colour_of_its_ground():
    def draw(canvas):
        box(canvas, X, 200)
        canvas.drawString(X, Y, "Black on black.")
        canvas.setFillColor("white")
        canvas.drawString(X + 100, Y, "White on black.")
        canvas.drawString(X, Y - 50, "White on white.")

    assert read(draw) == "⟦unfilled⟧. White on black."


@pytest.mark.parametrize("patched", [True, False])
@pytest.mark.parametrize("typed", ["£65", "£45", "£50"])
@pytest.mark.parametrize("lead", [LEAD, ""])
def test_text_typed_over_other_text_replaces_it(patched, typed, lead):
    def draw(canvas):
        canvas.drawString(X, Y, lead + OLD)
        left = X + canvas.stringWidth(lead)
        if patched:
            box(canvas, left, canvas.stringWidth(OLD), "white")
        canvas.drawString(left, Y, typed)

    assert read(draw) == lead + typed


def test_a_text_box_over_an_amount_replaces_it_in_its_sentence():
    def draw(canvas):
        annotate(canvas, "FreeText", *sentence(canvas), Contents=pdfdoc.PDFString("£65"))

    assert read(draw) == "The cap is £65 a night."


def test_a_scans_own_transcript_is_kept_unless_it_is_blacked_out():
    def draw(canvas):
        for y, line in [(Y + 40, files.PROSE[:80]), (Y, "secret")]:
            text = canvas.beginText(X, y)
            text.setTextRenderMode(3)
            text.textOut(line)
            canvas.drawText(text)
        files.scan("")(canvas)
        box(canvas, X, 40)

    assert read(draw) == f"{files.PROSE[:80].strip()}\n\n⟦unfilled⟧"


def test_lines_with_struck_words_do_not_become_a_table():
    lines = [
        f"Rule {n} is <strike>an older wording</strike> new <strike>and more</strike> here."
        for n in "ABC"
    ]
    text = markdown(files.pdf(*map(paragraph, lines)), ".pdf")
    assert text.split("\n\n") == [f"Rule {n} is new here." for n in "ABC"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("25<super>2</super> days", "25^2 days"),
        ("25<super>1,2</super> days", "25^1,2 days"),
        ("25<super>a</super> days", "25^a days"),
        ("12<super>3</super>% more", "12^3% more"),
        ("the 21<super>st</super> day", "the 21st day"),
    ],
)
def test_a_footnote_mark_stays_apart_from_its_number(source, expected):
    assert markdown(files.pdf(paragraph(f"It is {source}.")), ".pdf") == f"It is {expected}."


def test_a_filled_form_gives_its_values_beside_their_labels():
    def draw(canvas):
        form = canvas.acroForm
        for y, label in [(700, "Terms:"), (660, "Site:"), (620, "Code:")]:
            canvas.drawString(X, y, label)
        size = {"x": 115, "width": 150, "height": 20}
        form.textfield("45 days", y=694, **size)
        form.choice("n", options=[("North", "n"), ("South", "s")], y=654, **size)
        form.textfield("secret", fieldFlags="password", y=614, **size)
        for y, checked in [(580, False), (560, True)]:
            canvas.drawString(X + 20, y, "Insured.")
            form.checkbox(checked=checked, x=X, y=y - 3, size=13)

    assert read(draw).split("\n\n") == [
        *("Terms: 45 days", "Site: North", "Code:", "- ☐ Insured.", "- ☒ Insured."),
    ]


TICKS = {
    "cross": lambda canvas: canvas.lines([(X, Y - 1, X + 10, Y + 9), (X, Y + 9, X + 10, Y - 1)]),
    "tick": lambda canvas: canvas.lines([(X + 2, Y + 4, X + 4, Y), (X + 4, Y, X + 8, Y + 8)]),
    "letter": lambda canvas: canvas.drawString(X + 1, Y, "X"),
    "dot": lambda canvas: canvas.circle(X + 5, Y + 4, 2.5, fill=1),
}


@pytest.mark.parametrize("tick", TICKS.values(), ids=TICKS)
def test_drawn_boxes_say_whether_they_are_ticked(tick):
    def draw(canvas):
        for y, text in [(Y, "Theft is covered."), (Y - 16, "Fire is covered.")]:
            canvas.rect(X, y - 1, 10, 10)
            canvas.drawString(X + 16, y, text)
        tick(canvas)

    assert read(draw) == "- ☒ Theft is covered.\n\n- ☐ Fire is covered."


def test_a_tick_in_a_symbol_font_is_not_taken_for_a_bullet():
    lines = (f'<font name="ZapfDingbats">{mark}</font> Dental' for mark in "✔✘")
    assert markdown(files.pdf(*map(paragraph, lines)), ".pdf") == "- ✔ Dental\n\n- ✘ Dental"


def test_links_keep_their_addresses_in_prose_and_in_tables():
    link = '<a href="https://hr.test/a(1)">claim form</a>'
    table = files.pdf_table([["Need", "Where"], ["Taxi", paragraph(link)], ["Bus", "Desk"]])
    text = markdown(files.pdf(paragraph(f"Use the {link}. The form is short."), table), ".pdf")
    written = "[claim form](https://hr.test/a%281%29)"
    assert text.startswith(f"Use the {written}. The form is short.")
    assert f"| Taxi | {written} |" in text


FRAME = [("BOX", (0, 0), (-1, -1), 1, "black"), ("LINEBELOW", (0, 0), (-1, 0), 1, "black")]
PART_RULES = {
    "one post": [*FRAME, ("LINEAFTER", (0, 0), (0, -1), 1, "black")],
    "all posts": [*FRAME, ("LINEAFTER", (0, 0), (-1, -1), 1, "black")],
    "no posts": [*FRAME, ("LINEBELOW", (0, 0), (-1, -1), 1, "black")],
    "frame": FRAME,
}
BODIES = {
    "numbers": [["Stairs", "", "310"], ["Roof", "4", "905"], ["Door", "1", "75"]],
    "words": [["Stairs", "Ann", "Open"], ["Roof", "Bo", "Done"], ["Door", "Cy", "Open"]],
    "groups": [
        ["Inside", "", ""],
        ["Stairs", "2", "310"],
        ["Outside", "", ""],
        ["Roof", "4", "905"],
    ],
}


@pytest.mark.parametrize("style", PART_RULES.values(), ids=PART_RULES)
@pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)
def test_a_partly_ruled_table_keeps_its_rows_and_columns(style, body):
    rows = [["Job", "Crew", "State"], *body]
    lines = markdown(files.pdf(files.pdf_table(rows, style, colWidths=90)), ".pdf").splitlines()
    assert [lines[0], *lines[2:]] == [f"| {' | '.join(row)} |" for row in rows]
