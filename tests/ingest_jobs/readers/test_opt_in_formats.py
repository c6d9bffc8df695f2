"""E-mail, notebooks, YAML and zip archives, which a source reads only if it names them."""

import datetime as dt
import json
from email.message import EmailMessage

import pytest

from ingest_jobs import chunker
from ingest_jobs.readers import registry
from tests.ingest_jobs.readers import files
from tests.ingest_jobs.readers.files import CAPS, CAPS_TABLE, markdown, saved, zipped


def test_none_of_them_is_read_by_default():
    assert not {".eml", ".ipynb", ".yaml", ".yml", ".zip"} & registry.SUFFIXES


@pytest.mark.parametrize("charset", ["utf-8", "cp1252", "iso-8859-15"])
@pytest.mark.parametrize("transfer", ["8bit", "quoted-printable", "base64"])
def test_mail_gives_its_subject_date_sender_and_body(charset, transfer):
    message = EmailMessage()
    message["From"], message["Bcc"], message["Subject"] = (
        "Zoë <z@hr.test>",
        "secret@hr.test",
        "Café",
    )
    message["Date"] = "Fri, 3 May 2024 09:00:00 +0100"
    message.set_content("Lunch costs €3.", charset=charset, cte=transfer)
    message.add_attachment("secret", filename="pay.txt")
    reading = registry.read(bytes(message), ".eml")
    assert reading.parts[0].markdown == "From: Zoë \\<z@hr.test>\n\nLunch costs €3."
    assert (reading.title, reading.date) == ("Café", dt.date(2024, 5, 3))
    assert reading.left_out == ("1 attachment",)


def test_mail_is_read_as_it_is_displayed():
    message = EmailMessage()
    message["Subject"] = "Caps"
    message.set_content("The cap is £40 £65.")
    message.add_alternative("<p>The cap is <s>£40</s> £65.</p>", subtype="html")
    assert markdown(bytes(message), ".eml") == "The cap is £65."


def test_a_notebook_gives_its_prose_code_and_output_but_not_hidden_cells():
    outputs = [{"name": "stdout", "text": ["42\n"]}, {"name": "stderr", "text": "secret"}]
    cells = [
        {"cell_type": "markdown", "source": ["# Costs\n", "\n", "They rose."]},
        {"cell_type": "code", "source": "total()", "outputs": outputs},
        {"cell_type": "markdown", "source": "secret", "metadata": {"tags": ["remove-cell"]}},
        {"cell_type": "code", "source": "secret", "metadata": {"jupyter": {"source_hidden": True}}},
    ]
    expected = "# Costs\n\nThey rose.\n\n```\ntotal()\n```\n\n```\n42\n```"
    assert markdown(json.dumps({"cells": cells}), ".ipynb").strip() == expected


def test_yaml_keeps_each_value_as_typed_under_the_keys_that_lead_to_it():
    text = """\
# secret
version: 1.10
base: &base {remote: no}
teams:
  web:
    <<: *base
    days: [Mon, Tue]
    rota:
      - {week: 1, lead: Ann}
      - {week: 2, lead: !Ref Bo}
"""
    assert markdown(text, ".yaml").split("\n\n") == [
        *("- version: 1.10", "## base", "- remote: no"),
        *("## teams > web", "- remote: no\n- days: Mon, Tue", "## teams > web > rota"),
        "| week | lead |\n| --- | --- |\n| 1 | Ann |\n| 2 | Bo |",
    ]


def test_each_document_in_a_zip_has_its_own_heading_and_location():
    inner = zipped({"Caps.xlsx": saved(files.workbook(CAPS))})
    data = zipped({"wiki/Bikes.md": "# Bike shed\n\nDock 6.", "wiki/part.zip": inner})
    reading = registry.read(data, ".zip")
    assert [(part.location, part.markdown.strip()) for part in reading.parts] == [
        ("wiki/Bikes.md", "# Bike shed\n\nDock 6."),
        ("wiki/part.zip/Caps.xlsx, sheet Caps", f"# Caps\n\n## Caps\n\n{CAPS_TABLE}"),
    ]
    assert {chunk.title for chunk in chunker.chunk(reading, "export", bool)} == {"export"}


def test_a_zip_publishes_no_draft_hidden_file_private_kind_or_notes():
    deck = files.deck(("Plan", "Book early"))
    deck.slides[0].notes_slide.notes_text_frame.text = "secret"
    members = {
        "draft.md": "---\ndraft: true\n---\nsecret",
        ".git/notes.txt": "secret",
        "__MACOSX/._plan.md": "secret",
        "old.md": "---\nstatus: superseded\n---\nsecret",
        "keys.yaml": "key: secret",
        "plan.pptx": saved(deck),
    }
    assert markdown(zipped(members), ".zip") == "# plan\n\n## Plan\n\n- Book early"


def test_a_bad_file_in_a_zip_is_reported_and_the_rest_are_read():
    reading = registry.read(zipped({"a.docx": "Just text.", "b.txt": "Dock 6."}), ".zip")
    assert [part.location for part in reading.parts] == ["b.txt"]
    assert "a.docx was not read. It is damaged" in reading.warning


def test_a_member_that_cannot_be_unpacked_loses_no_other():
    data = bytearray(zipped({"a.txt": "Dock 5. " * 9, "b.txt": "Dock 6."}))
    data[data.index(b"a.txt") + 8] ^= 0xFF
    reading = registry.read(bytes(data), ".zip")
    assert [part.location for part in reading.parts] == ["b.txt"]
    assert "a.txt was not read. It could not be unpacked" in reading.warning
