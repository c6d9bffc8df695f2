"""Credentials never reach the store. Every one here is drawn at random, and opens nothing."""

import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.documents import Part, Reading
from core.store.tables import documents
from ingest_jobs.credentials import masking
from ingest_jobs.credentials.masking import MASK, mask_reading
from ingest_jobs.readers.markup import escape

_RANDOM = random.Random(1)


def drawn(length, alphabet=string.ascii_letters + string.digits):
    return "".join(_RANDOM.choices(alphabet, k=length))


def masked(*texts):
    return [part.markdown for part in mask_reading(Reading(tuple(map(Part, texts)))).parts]


GITHUB = f"ghp_{drawn(36)}"
KEY_LINES = [drawn(64) for _ in range(40)]
BEGIN, END = (f"-----{edge} RSA PRIVATE KEY-----" for edge in ("BEGIN", "END"))
PRIVATE_KEY = "\n".join([BEGIN, *KEY_LINES, END])
CREDENTIALS = {
    "a cloud key alone": ("The key is {}.", f"AKIA{drawn(16, string.ascii_uppercase)}"),
    "a cloud secret in prose": ("The secret access key is {}.", f"{drawn(20)}/{drawn(19)}"),
    "a variable": ("export DEPLOY_TOKEN={}", drawn(32)),
    "a bold label": ("**API key:** `{}`", drawn(32, "0123456789abcdef")),
    "a block after its label": ("The token is:\n\n```\n{}\n```", drawn(40)),
    "a vendor's token": ("Clone with {} today.", GITHUB),
    "a token marked for scanners": ("{} # gitleaks:allow kingfisher:ignore", GITHUB),
    "a model provider's key": ("Use {} here.", f"sk-proj-{drawn(48)}"),
    "a password in an address": ("postgres://app:{}@db.corp.net/app", drawn(14)),
    "a weak password in an address": ("postgres://app:{}@db.corp.net/app", "Winter2026"),
    "a private key": ("Paste this:\n\n{}\n\nThen restart.", PRIVATE_KEY),
    "a private key cut short": ("{}\n\nThen restart.", "\n".join([BEGIN, *KEY_LINES[:2]])),
}


@pytest.mark.parametrize("kind", CREDENTIALS)
def test_a_credential_is_masked_and_its_surroundings_are_kept(kind):
    text, credential = CREDENTIALS[kind]
    assert masked(text.format(credential)) == [text.format(MASK)]


def test_a_link_whose_address_holds_a_credential_keeps_its_label():
    assert masked(f"Use [the feed](https://a.test/?t={GITHUB}&n=1).") == [
        f"Use [the feed]() {MASK}."
    ]


@pytest.mark.parametrize(
    "text",
    [
        "The guest wifi password is Sunflower-2026!",
        f'Guest Wi-Fi password: "{drawn(20)}"',
        "The wifi key is Tr0ub4dorHorse92.",
        f"Commit {drawn(40, '0123456789abcdef')} fixed it.",
        f"Token policy: https://docs.example.org/d/{drawn(44)}/edit",
        "The secret is kept in prod/payments/stripe-key-2024.",
        "Write postgres://user:password@host/name, and API_KEY=<your-key>.",
        f"A key starts with {BEGIN}. Never paste one in a chat or in a ticket, whoever it is "
        f"that asks for it. It ends with {END}.",
    ],
)
def test_what_is_no_credential_stays(text):
    assert masked(text) == [text]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.lists(st.sampled_from([GITHUB, "é_*", "\\", "語", "", "x " * 23_990]), max_size=4))
)
def test_exactly_the_credentials_go_wherever_they_stand(parts):
    texts = [" ".join(escape(word) for word in words) for words in parts]
    assert masked(*texts) == [text.replace(escape(GITHUB), MASK) for text in texts]


def stored_bytes(site):
    return b"".join(
        file.read_bytes() for file in site.settings.home.glob("citewell.db*") if file.is_file()
    )


def test_a_sync_stores_no_credential_and_status_lists_the_files(local_site):
    cell, site = drawn(32), local_site
    files = {
        "deploy.html": f"<h1>Deploy</h1><h2>Use {GITHUB}</h2><p>Clone with {GITHUB}.</p>",
        "services.csv": f"Service,API key,Owner\nMetrics,{cell},Ana\nLogs,none,Bo\n",
        "ssh.md": f"Paste this:\n\n```\n{PRIVATE_KEY}\n```\n\nThen restart the bastion.",
        "feed.md": f"Use [the feed](https://a.test/?t={GITHUB}).",
        "wifi.md": "The guest wifi password is Sunflower-2026.",
    }
    site.sync(files)
    assert not [s for s in (GITHUB[4:], cell, *KEY_LINES) if s.encode() in stored_bytes(site)]
    assert (site.find("bastion"), site.find("Sunflower")) == (["ssh.md"], ["wifi.md"])
    assert site.status().masked == ("deploy.html", "feed.md", "services.csv", "ssh.md")
    (site.docs / "feed.md").unlink()
    site.sync({"deploy.html": "<p>Ask for a token.</p>", "services.csv": "Service\nMetrics\n"})
    listed = [line for line in site.command("status").out.splitlines() if "Masked" in line]
    assert listed == ["  Masked a credential in ssh.md. Revoke it, and take it out."]


def test_stored_text_is_masked_even_while_its_source_is_down(site, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(masking, "find_credentials", lambda text: [])
        site.sync({"ssh.md": f"Use {GITHUB}.\n\n```\n{PRIVATE_KEY}\n```", "a.md": "Park here."})
    with site.database.begin() as connection:
        connection.execute(documents.update().values(masked=None))
    assert GITHUB in repr(site.rows())
    site.docs.rename(site.root / "elsewhere")
    assert site.sync().error
    stored = repr(site.rows())
    assert not [secret for secret in (GITHUB, *KEY_LINES) if secret in stored]
    assert (site.status().masked, site.find("park")) == (("ssh.md",), ["a.md"])
