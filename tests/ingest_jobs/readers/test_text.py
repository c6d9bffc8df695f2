import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from core.errors import UnreadableError
from ingest_jobs.readers import markup
from ingest_jobs.readers.text import decode
from tests.ingest_jobs.readers.files import PROSE, markdown

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
POLISH = "Pracownik może wziąć urlop na żądanie. Wniosek należy złożyć."
PUNCTUATED = st.lists(
    st.sampled_from([*"\\`*_[]()<>!&#;~|=:+-.{}% ", "a", "b c", "1", "amp", "http://x", "\n"]),
    max_size=30,
).map("".join)


def inlines(source):
    """The text of each paragraph or cell, which must hold nothing but text."""
    found = [token.children for token in PARSER.parse(source) if token.type == "inline"]
    assert {token.type for tokens in found for token in tokens} <= {"text", "hardbreak"}
    return ["".join(token.content or " " for token in tokens).strip() for tokens in found]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(PUNCTUATED.filter(str.strip))
def test_any_text_survives_as_a_paragraph_a_heading_and_a_cell(text):
    plain = markup.squeeze(text)
    assert inlines(markup.lines(text)) == [plain]
    assert inlines(markup.heading(2, text)) == [plain]
    assert inlines(markup.table([["a", markup.escape(plain), "b"]])) == ["a", plain, "b"]


def test_plain_text_means_the_same_as_markdown():
    text = "Use a_b*c when x < y, <b> or [1](2).\n\n        An indented paragraph.\n\n# comment"
    expected = ["Use a_b*c when x < y, <b> or [1](2).", "An indented paragraph.", "# comment"]
    assert inlines(markdown(text, ".txt")) == expected


def test_plain_text_keeps_headings_lists_and_deliberate_line_ends():
    text = "VPN\r\n===\r\nHost: vpn.test\r\nPort: 443\r\nSteps:\r\n4) Connect\r\n   • twice\r\n"
    expected = "# VPN\n\nHost: vpn.test  \nPort: 443  \nSteps:\n\n4. Connect\n   - twice"
    assert markdown(text, ".txt") == expected


def test_wrapped_lines_stay_one_paragraph():
    assert markup.HARD_BREAK not in markdown(f"{PROSE[:72]}\nOslo {PROSE[72:140]}", ".txt")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((f"{'plain ascii ' * 25_000}The Málaga office", name) for name in ("utf-8", "cp1252")),
        ("品名,価格\nりんご,120円\nみかん,80円\n", "cp932"),
        ("item,price\n寿司,1200\n", "cp932"),
        ("item,price\ncafé,3€\ncrème brûlée,7€\n", "cp1252"),
        ("Item;Price\nTea;£3\n", "cp1252"),
        ("товар;цена\nхлеб;30\nмолоко;80\n", "cp1251"),
        *((POLISH, name) for name in ("cp1250", "iso8859-2")),
        (f"{POLISH} " * 6 + "Pokój Ł3.", "cp1250"),
        *(("Žádost o dovolenou podejte včas vedoucímu.", name) for name in ("cp1250", "iso8859-2")),
        ("Darbuotojas gali prašyti atostogų iš anksto, užpildęs formą.", "cp1257"),
        ("Les employés reçoivent une indemnité de £3 après la période d’essai.", "mac-roman"),
        ("£3", "cp1252"),
        ("Hotel cap: £140", "cp1252"),
        ("Tea is £3.\nAsk José Muñoz for a naïve résumé.", "cp1252"),
        ("A skip holds 3 m³. Ask Señor Ruiz.", "cp1252"),
        ("We don’t refund—ever.", "cp1252"),
        ("It’s £3 for ½ a day at 20°C in the café", "cp1252"),
        ("商品,价格\n苹果,5元\n香蕉,3元\n", "gbk"),
        *(("item,price\ncafé,3\n", name) for name in ("utf-16", "utf-16-be", "utf-8-sig")),
        ('Write `<meta charset="shift_jis">` – done ✅', "utf-8"),
    ],
    ids=lambda value: value[-12:],
)
def test_text_is_decoded_however_it_was_saved(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    "data", [bytes(range(256)), bytes(64), "café – ".encode() * 9 + b"it\x92s"]
)
def test_what_would_be_garbled_is_reported(data):
    with pytest.raises(UnreadableError, match="Save it again as UTF-8"):
        decode(data)


def test_terminal_colours_and_loose_accents_are_tidied():
    assert markdown("\x1b[31mMa\u0301laga\x1b[0m\0", ".txt") == "Málaga"
