import pytest

from ingest_jobs.readers import registry
from tests.ingest_jobs.readers.files import CAPS, CAPS_TABLE, markdown, opendocument
from tests.ingest_jobs.readers.files import opendocument_frame as frame
from tests.ingest_jobs.readers.files import opendocument_rows as rows

LOOKS = {
    "struck": 'style:text-line-through-style="solid"',
    "crossed": 'style:text-line-through-type="single"',
    "hidden": 'text:display="none"',
    "raised": 'style:text-position="super 58%"',
    "off": 'table:display="false" presentation:visibility="hidden"',
}
STYLES = (
    "".join(
        f'<style:style style:name="{name}"><style:text-properties {look}/></style:style>'
        for name, look in LOOKS.items()
    )
    + '<style:style style:name="heir" style:parent-style-name="struck"/>'
    + '<text:list-style style:name="steps">'
    + '<text:list-level-style-number text:level="1" style:num-format="1" style:num-suffix="."/>'
    + '<text:list-level-style-bullet text:level="2" text:bullet-char="•"/></text:list-style>'
)
COMMENT = "<office:annotation><text:p>secret</text:p></office:annotation>"


def span(style, text):
    return f'<text:span text:style-name="{style}">{text}</text:span>'


def blocks(kind, suffix, body):
    return markdown(opendocument(kind, body, STYLES), suffix).split("\n\n")


def test_text_keeps_headings_lists_tables_links_and_notes():
    item = "<text:list-item><text:p>{}</text:p>{}</text:list-item>".format
    note = (
        "<text:note><text:note-citation>1</text:note-citation>"
        "<text:note-body><text:p>Not for interns.</text:p></text:note-body></text:note>"
    )
    steps = item("Book", f"<text:list>{item('by train', '')}</text:list>") + item("Pay", "")
    body = (
        f'<text:h text:outline-level="1">Caps</text:h><table:table>{rows(CAPS)}</table:table>'
        f'<text:list text:style-name="steps">{steps}</text:list>'
        f"<text:p>Claim 25{span('raised', 2)} days{note}<text:s/>"
        '<text:a xlink:href="https://hr.test">here</text:a>.</text:p>'
    )
    assert blocks("text", ".odt", body) == [
        *("## Caps", CAPS_TABLE, "1. Book", "   - by train", "2. Pay"),
        *("Claim 25^2 days [here](https://hr.test).", "Note: Not for interns."),
    ]


@pytest.mark.parametrize(
    "unseen",
    [COMMENT, *(span(style, "secret") for style in ("struck", "crossed", "hidden", "heir"))],
)
def test_text_publishes_no_comment_deletion_or_hidden_text(unseen):
    body = (
        "<text:tracked-changes><text:changed-region><text:deletion><text:p>secret</text:p>"
        "</text:deletion></text:changed-region></text:tracked-changes>"
        '<text:section text:display="none"><text:p>secret</text:p></text:section>'
        f"<text:p>Leave is {unseen}25 days.</text:p>"
    )
    assert blocks("text", ".odt", body) == ["Leave is 25 days."]


def test_a_forms_boxes_say_whether_they_are_ticked():
    body = (
        '<office:forms><form:checkbox form:id="a" form:current-state="checked"/>'
        '<form:checkbox form:id="b"/></office:forms>'
        '<text:p><draw:control draw:control="a"/>Theft</text:p>'
        '<text:p><draw:control draw:control="b"/>Fire</text:p>'
    )
    assert blocks("text", ".odt", body) == ["☒ Theft", "☐ Fire"]


def test_a_spreadsheet_reads_as_it_is_shown():
    columns = (
        '<table:table-column table:number-columns-repeated="3"/>'
        '<table:table-column table:visibility="collapse"/>'
    )
    filtered = rows([["secret"]]).replace("row>", 'row table:visibility="filter">', 1)
    struck = rows([["Oslo", "€1", "€2"]]).replace(
        "-cell><text", '-cell table:style-name="struck"><text'
    )
    padding = '<table:table-row table:number-rows-repeated="1048000"/>'
    top = rows([[*row, "secret"] for row in CAPS[:2]]).replace("<text:p>", COMMENT + "<text:p>", 1)
    body = (
        f'<table:table table:name="Caps">{columns}{top}{filtered}{struck}{rows(CAPS[2:])}{padding}'
        f'</table:table><table:table table:style-name="off">{rows([["secret"]])}</table:table>'
    )
    assert blocks("spreadsheet", ".ods", body) == ["## Caps", CAPS_TABLE]


def test_a_number_that_only_its_colour_shows_as_negative_gets_its_sign():
    table = rows([["Month", "Result"], ["May", "5.00"]]).replace(
        "-cell><text:p>5", '-cell office:value="-5"><text:p>5'
    )
    text = blocks("spreadsheet", ".ods", f"<table:table>{table}</table:table>")[0]
    assert text.endswith("| May | -5.00 |")


def test_a_presentation_has_headed_columns_and_keeps_its_notes_back():
    shapes = [("Basic", 1, 5), ("Plus", 12, 5), ("It is slow.", 1, 8), ("It is quick.", 12, 8)]
    body = (
        f'<draw:page draw:style-name="off">{frame("secret")}</draw:page>'
        f"<draw:page>{frame('Tiers', y=1, role='title')}{''.join(frame(*x) for x in shapes)}"
        f"{frame('2', role='page-number')}"
        f"<presentation:notes>{frame('Smile.', role='notes')}</presentation:notes></draw:page>"
    )
    data = opendocument("presentation", body, STYLES)
    reading = registry.read(data, ".odp")
    [slide] = reading.parts
    assert slide.markdown == "## Tiers\n\n### Basic\n\nIt is slow.\n\n### Plus\n\nIt is quick."
    assert (slide.page, reading.left_out) == (2, ("1 hidden slide", "speaker notes"))
    assert registry.read(data, ".odp", speaker_notes=True).parts[1].markdown.endswith("Smile.")
