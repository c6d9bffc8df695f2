import csv
import datetime as dt
import io
import zipfile

import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font
from openpyxl.utils.datetime import MAC_EPOCH

from core.errors import UnreadableError
from ingest_jobs.readers import delimited, registry
from ingest_jobs.readers.office.number_formats import show
from tests.ingest_jobs.readers import files
from tests.ingest_jobs.readers.files import CAPS, CAPS_TABLE, markdown, saved, workbook


def as_csv(rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


def records(text):
    """The rows of every table in some Markdown, headers included."""
    lines = (line for line in text.splitlines() if line.startswith("|") and "---" not in line)
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    prices=st.lists(st.sampled_from(["1,50", "2.50", "1.234,5", "7"]), min_size=1, max_size=5),
    name=st.sampled_from(["Oslo", "Oslo, Norway", "a; b", 'The "Inn"', "Málaga"]),
    delimiter=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    above=st.sampled_from([[], [["Caps"]], [["Caps", "", ""], []], [["Exported", "2024-05-03"]]]),
    gap=st.integers(1, 6),
)
def test_a_table_reads_the_same_however_it_was_saved(
    prices, name, delimiter, quoting, line_end, encoding, above, gap
):
    rows = [["City", "Meal", "Hotel"], *([name, price, "99"] for price in prices)]
    written = [*above, *rows[:gap], [], *rows[gap:]]
    text = as_csv(written, delimiter=delimiter, quoting=quoting, lineterminator=line_end)
    assert records(delimited.read(text.encode(encoding)).parts[0].markdown) == rows


def test_excels_separator_line_is_obeyed():
    assert markdown("sep=;\n" + as_csv(CAPS, delimiter=";"), ".csv") == CAPS_TABLE


def test_a_quote_left_open_is_reported_with_its_line():
    with pytest.raises(UnreadableError, match="line 2 is never closed"):
        markdown('City,Cap\n"Oslo,70\nLisbon,45\n', ".csv")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Oslo,70\nLisbon,45", [["", ""], ["Oslo", "70"], ["Lisbon", "45"]]),
        ("City,2023,2024\nOslo,70,75", [["City", "2023", "2024"], ["Oslo", "70", "75"]]),
        ("City,2024-01-01\nOslo,70", [["City", "2024-01-01"], ["Oslo", "70"]]),
        ("City,Cap\n,EUR\nOslo,70", [["City", "Cap EUR"], ["Oslo", "70"]]),
        ("City,Cap\nRome,n/a\nOslo,70", [["City", "Cap"], ["Rome", "n/a"], ["Oslo", "70"]]),
        (
            "Place,Hotel,\nCity,Low,High\nOslo,1,5",
            [["Place City", "Hotel Low", "Hotel High"], ["Oslo", "1", "5"]],
        ),
        (
            "Name,Role,\nAnn,Lead,new\nBo,Dev,",
            [["Name", "Role", ""], ["Ann", "Lead", "new"], ["Bo", "Dev", ""]],
        ),
        ("Name,Role\nAnn,Lead\n\nBo,Dev", [["Name", "Role"], ["Ann", "Lead"], ["Bo", "Dev"]]),
        ("A,B\nx,1\ny,no,new", [["A", "B", ""], ["x", "1", ""], ["y", "no", "new"]]),
        ("A,B,,C,D\nx,1,,y,2", [["A", "B", "C", "D"], ["x", "1", "y", "2"]]),
    ],
)
def test_the_true_header_is_found(text, expected):
    assert records(markdown(text, ".csv")) == expected


def test_tables_on_one_sheet_each_get_their_title_and_header():
    rows = [["Travel caps"], [], *CAPS, [], ["Mileage"], ["Vehicle", "Rate"], ["Car", "0.45"]]
    book = workbook(rows, "Rates")
    book.active.merge_cells("A1:C1")
    for place, text in {"E4": "Grade", "F4": "Days", "E5": "Senior", "F5": "30"}.items():
        book.active[place] = text
    [part] = registry.read(saved(book), ".xlsx").parts
    assert part.location == "sheet Rates"
    assert part.markdown.split("\n\n") == [
        "## Rates: Travel caps",
        CAPS_TABLE,
        "## Rates",
        "| Grade | Days |\n| --- | --- |\n| Senior | 30 |",
        "## Rates: Mileage",
        "| Vehicle | Rate |\n| --- | --- |\n| Car | 0.45 |",
    ]


def test_a_bold_row_starts_a_new_table_of_words():
    book = workbook([["Name", "Role"], ["Ann", "Lead"], [], ["Site", "Door"], ["Oslo", "North"]])
    for cell in book.active[4]:
        cell.font = Font(bold=True)
    assert "| Site | Door |\n| --- | --- |" in markdown(saved(book), ".xlsx")


def test_hidden_sheets_rows_columns_and_comments_are_not_published():
    book = workbook([[*row, "secret"] for row in (*CAPS[:2], ["secret"], *CAPS[2:])])
    book.active.column_dimensions["D"].hidden = book.active.row_dimensions[3].hidden = True
    book.active["A2"].comment = Comment("secret", "Ann")
    book.create_sheet("Pay").append(["secret"])
    book["Pay"].sheet_state = "veryHidden"
    reading = registry.read(saved(book), ".xlsx")
    assert [part.markdown for part in reading.parts] == [f"## Caps\n\n{CAPS_TABLE}"]
    assert reading.left_out == ("1 hidden or filtered row", "1 hidden column", "1 hidden sheet")


def test_struck_rows_and_struck_parts_of_a_cell_are_left_out():
    book = workbook([*CAPS[:2], ["Málaga", "€1", "€2"], *CAPS[2:]])
    for cell in book.active[3]:
        cell.font = Font(strike=True)
    book.active["B5"] = CellRichText(TextBlock(InlineFont(strike=True), "€60"), "€70")
    assert markdown(saved(book), ".xlsx") == f"## Caps\n\n{CAPS_TABLE}"


def test_cells_keep_their_links_ticks_footnote_marks_and_group_labels():
    raised = CellRichText("25", TextBlock(InlineFont(vertAlign="superscript"), "2"))
    book = workbook([["Role", "Days", "Paid", "Form"], ["Staff"], ["Lead", raised, "ü", "Claim"]])
    book.active["A2"].font, book.active["C3"].font = Font(bold=True), Font(name="Wingdings")
    book.active["D3"].hyperlink = "https://hr.test/claim"
    assert records(markdown(saved(book), ".xlsx"))[1:] == [
        ["**Staff**", "", "", ""],
        ["Lead", "25^2", "✓", "[Claim](https://hr.test/claim)"],
    ]


def test_a_check_box_that_floats_over_a_cell_is_read_with_it():
    book = workbook([["Cover", "Limit"], ["Fire", "£5"], ["Theft", "£9"]])
    book.active["A1"].comment = Comment("secret", "Ann")  # Gives the sheet a legacy drawing.
    with zipfile.ZipFile(io.BytesIO(saved(book))) as package:
        members = {name: package.read(name) for name in package.namelist()}
    shapes = "".join(
        f'<shape><ClientData ObjectType="Checkbox"><Anchor>0,2,{row},1,0,20,{row + 1},0</Anchor>'
        f"{state}</ClientData></shape>"
        for row, state in [(1, ""), (2, "<Checked>1</Checked>")]
    )
    members[next(name for name in members if name.endswith(".vml"))] = f"<xml>{shapes}</xml>"
    rows = records(markdown(files.zipped(members), ".xlsx"))
    assert rows[1:] == [["☐ Fire", "£5"], ["☒ Theft", "£9"]]


def test_an_old_workbook_reads_as_it_is_shown():
    rows = [*CAPS[:2], ["secret"], ["Málaga", 1, 2], *CAPS[2:]]
    book, sheet = files.old_workbook([[*row, "", "secret"][:5] for row in rows])
    sheet.row(2).hidden = sheet.col(4).hidden = True
    for column, value in enumerate([*rows[3], "", "secret"]):
        sheet.write(3, column, value, xlwt.easyxf("font: struck_out on"))
    sheet.write(1, 1, 45, xlwt.easyxf(num_format_str='"€"0'))
    sheet.write_rich_text(5, 1, [("€60", xlwt.easyfont("struck_out on")), "€70"])
    hidden = book.add_sheet("Pay")
    hidden.write(0, 0, "secret")
    hidden.visibility = 1
    assert markdown(saved(book), ".xls") == f"## Caps\n\n{CAPS_TABLE}"


def test_a_current_workbook_under_the_old_suffix_is_read():
    assert markdown(saved(workbook(CAPS)), ".xls") == f"## Caps\n\n{CAPS_TABLE}"


def test_values_are_shown_as_the_sheet_shows_them():
    book = workbook([["Day", "Share", "Cost", "Paid"], [dt.date(2024, 2, 1), 0.125, 1200.5, True]])
    book.epoch = MAC_EPOCH
    for cell, code in zip(book.active[2], ["mm-dd-yy", "0.0%", '"$"#,##0.00'], strict=False):
        cell.number_format = code
    assert records(markdown(saved(book), ".xlsx"))[1] == [
        "2024-02-01",
        "12.5%",
        "$1,200.50",
        "TRUE",
    ]


def test_formulas_saved_without_results_are_reported():
    reading = registry.read(saved(workbook([*CAPS, ["Total", "=1+1"]])), ".xlsx")
    assert "saved without their results" in reading.warning


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (2.675, "0.00", "2.68"),
        (-0.001, "0.00", "0.00"),
        (0.07, "0%", "7%"),
        (-1234.5, "#,##0.00 [$€-407]", "-1,234.50 €"),
        (-1234, "#,##0_);[Red](#,##0)", "(1,234)"),
        (-5, "0;[Red]0", "-5"),
        (-5, '"£"0;[Color10]"£"0', "-£5"),
        (0, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$-"),
        (2_500_000, '[>=1000000]0.0,,"M";0', "2.5M"),
        (501, "00000", "00501"),
        (5551234, "000-0000", "555-1234"),
        (30, '0 "days"', "30 days"),
        (12345, "0.00E+00", "1.23E+04"),
        (1.5, "# ?/?", "1 1/2"),
        (7, ";;;", ""),
        (45323.5625, "d mmm yyyy h:mm AM/PM", "1 Feb 2024 1:30 PM"),
        (45323, "[$-F800]dddd, mmmm dd, yyyy", "Thursday, February 01, 2024"),
        (1.5, "[h]:mm", "36:00"),
        (1e12, "yyyy-mm-dd", "1000000000000"),
    ],
)
def test_number_formats(value, code, shown):
    assert show(value, code) == shown
