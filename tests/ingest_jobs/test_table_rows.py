"""Each row of a table carries the group and the period that a reader sees it under."""

import pytest

from tests.ingest_jobs.readers.passages import text


def table(rows, above=""):
    header, *body = (f"| {row.replace(',', ' | ')} |" for row in rows.split(";"))
    rule = "|" + "-|" * (header.count("|") - 1)
    return text("\n".join([above, "", header, rule, *body])).splitlines()


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        ("Item,Cap;**Staff**,;Taxi,60;**Interns**,;Bus,5", "Interns | Item: Bus | Cap: 5"),
        ("Item,Cap;Staff,;Taxi,60;Interns,;Taxi,20", "Interns | Item: Taxi | Cap: 20"),
        ("Item,Cap;Taxi,60;Bus,9;Interns,;Taxi,20", "Interns | Item: Taxi | Cap: 20"),
        ("Item,Cap;Road,;Taxi,6;Bus,9;Rail,;Tram,2;Tube,3", "Rail | Item: Tube | Cap: 3"),
        ("Item,Cap;2025,;**A**,;Bus,1;**B**,;Bus,2", "2025 | B | Item: Bus | Cap: 2"),
        ("Item,Cap;2025,2025;Bus,1;2026,2026;Car,2", "2026 | Item: Car | Cap: 2"),
        ("2026,Sales;North,5;2025,Sales;North,4", "2025 | North | Sales: 4"),
        ("Year,Area,Sales;2025,N,4;,S,3;2026,N,5;,S,6", "Year: 2026 | Area: S | Sales: 6"),
        (
            ",2025,,2026,;Area,In,Out,In,Out;N,1,2,3,4",
            "Area: N | 2025 In: 1 | 2025 Out: 2 | 2026 In: 3 | 2026 Out: 4",
        ),
        ("Item,Cap;**A**,;Bus,1;**B**,;Bus,2;Total,3", "Item: Total | Cap: 3"),
        # These rows only lack a value.
        ("Name,Phone;Ann,;Bo,1;Cy,2", "Name: Cy | Phone: 2"),
        ("Name,Phone;**Ann**,1;**Bo**,;**Cy**,2", "Name: Cy | Phone: 2"),
        ("Year,Sales;2023,1;2024,;2025,2", "Year: 2025 | Sales: 2"),
        ("Owner,Task,Due;Ann,Pay,May;Bo,Hire,June;,Move,July", "Task: Move | Due: July"),
    ],
)
def test_a_row_carries_its_group(rows, last):
    assert table(rows)[-1] == last


@pytest.mark.parametrize(
    ("above", "label"), [("**Q1 2026**", "Q1 2026 | "), ("We began in 2019.", ""), ("Sales:", "")]
)
def test_a_row_carries_the_period_above_its_table(above, label):
    assert table("Area,Sales;N,5", above)[-1] == f"{label}Area: N | Sales: 5"


@pytest.mark.parametrize(
    ("source", "suffix"),
    [
        ("Item,Cap\nStaff,\nTaxi,60\nInterns,\nTaxi,20\n", ".csv"),
        (
            "<table><tr><th>Item<th>Cap<tr><th colspan=2>Staff<tr><td>Bus<td>60"
            "<tr><td colspan=2>Interns<tr><td>Taxi<td>20</table>",
            ".html",
        ),
    ],
)
def test_groups_are_found_in_other_formats(source, suffix):
    assert text(source, suffix).splitlines()[-1] == "Interns | Item: Taxi | Cap: 20"
