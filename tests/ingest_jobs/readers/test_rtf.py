import pytest

from tests.ingest_jobs.readers.files import CAPS, CAPS_TABLE, markdown, rtf_table

HEAD = r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0\fswiss Arial;}{\f1\fnil\fcharset2 Wingdings;}}"
BOX = r"{\field{\*\fldinst FORMCHECKBOX {\*\formfield{\fftype1%s}}}{\fldrslt }}"


def blocks(body):
    return markdown(f"{HEAD}{body}}}\r\n\0".encode("cp1252"), ".rtf").split("\n\n")


def test_headings_lists_and_tables_are_kept():
    body = (
        r"\pard\outlinelevel0 Caps\par\pard " + rtf_table(CAPS) + r"{\listtext\pard\plain 1.\tab}"
        r"Book\par{\pntext\f1\'a8\tab}\ilvl1 by train\par\pard Then pay.\par"
    )
    assert blocks(body) == ["## Caps", CAPS_TABLE, "1. Book", "   - ☐ by train", "Then pay."]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_letters_that_a_program_wrote_without_escapes_are_read(encoding):
    assert markdown(r"{\rtf1 Málaga costs £3.}".encode(encoding), ".rtf") == "Málaga costs £3."


def test_a_wide_cell_repeats_over_the_columns_that_it_covers():
    top = r"\trowd\cellx2000\cellx6000\intbl City\cell Cap\cell\row "
    header = blocks(top + rtf_table([["", "Meal", "Hotel"], *CAPS[1:]]))[0].splitlines()[0]
    assert header == "| City | Cap Meal | Cap Hotel |"


@pytest.mark.parametrize(
    "unseen",
    [
        r"{\deleted\revauthdel1 20}",
        r"{\v secret \u8364?}",
        r"\strike secret\strike0 ",
        r"\v\striked1 secret\plain ",
        r"{\*\atnid A}\chatn{\*\annotation secret\par more}",
        r"{\header secret\par}",
        r"{\pict\bin4 }{\a}",
    ],
)
def test_what_a_reader_does_not_see_is_left_out(unseen):
    assert blocks(rf"Leave is {unseen}25 days.\par") == ["Leave is 25 days."]


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (r"\'a33 or \u8364?4 \u-10179?\u-8704?", "£3 or €4 😀"),
        (r"25{\super 2}", "25^2"),
        (r"{\f1 \'fe}", "☒"),
        (r'{\field{\*\fldinst SYMBOL 168 \\f "Wingdings" \\s 11}{\fldrslt\f1}}', "☐"),
        (BOX % r"\ffres25\ffdefres1", "☒"),
        (BOX % r"\ffres0\ffdefres1", "☐"),
        (
            r'{\field{\*\fldinst{HYPERLINK "https://a.test"}}{\fldrslt{\ul Go}}}',
            "[Go](https://a.test)",
        ),
    ],
)
def test_characters_boxes_and_links_are_kept(source, shown):
    assert blocks(rf"{source} now.\par") == [f"{shown} now."]
