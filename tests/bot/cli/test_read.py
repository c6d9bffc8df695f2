import typer
from typer.testing import CliRunner

from bot.cli import read
from tests.ingest_jobs.readers.files import CAPS, CAPS_TABLE, saved, workbook


def run(path):
    app = typer.Typer()
    read.register(app)
    return CliRunner().invoke(app, [str(path)])


def test_read_prints_the_markdown_with_its_locations(tmp_path):
    (tmp_path / "caps.XLSX").write_bytes(saved(workbook(CAPS)))
    assert run(tmp_path / "caps.XLSX").stdout == f"<!-- sheet Caps -->\n\n## Caps\n\n{CAPS_TABLE}\n"


def test_read_fails_with_the_cause(tmp_path):
    (tmp_path / "blank.md").touch()
    assert "blank.md. It holds no text" in str(run(tmp_path / "blank.md").exception)
    assert "No such file" in str(run(tmp_path / "absent.md").exception)
