"""A branch of a git repository, read from a bare copy that holds only the blobs it needs."""

import datetime as dt
import hashlib
import os
import re
import signal
import subprocess
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from pydantic import SecretStr

from core.addresses import file_address
from core.errors import SourceError, UnreadableError
from core.settings.sources import GitConfig
from ingest_jobs.readers import limits
from ingest_jobs.sources import http
from ingest_jobs.sources.base import Content, Entry
from ingest_jobs.sources.selection import Selection, is_hidden, suffix_of

TIMEOUT_S = 600.0
DATED_COMMITS = 10_000  # A file untouched for longer gets no date.
_TIP = "refs/synced"
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--filter=blob:none")
_FILE_MODES = (b"100644", b"100755")  # Not links, nor submodules.
_FILE_VIEWS = {"github": "blob", "gitlab": "-/blob", "bitbucket.org": "src"}
# The secret travels in the environment: any user of the machine can read a command line.
_HELPER = '!f() { printf "username=%s\\npassword=%s\\n" "$REMOTE_USER" "$REMOTE_TOKEN"; }; f'


class GitSource:
    def __init__(self, config: GitConfig, cache: Path, credentials: SecretStr | None) -> None:
        self._config = config
        self._selection = Selection(config.include, config.exclude)
        key = hashlib.sha256(f"{config.name}\n{config.url}".encode()).hexdigest()[:16]
        self._copy = cache / key
        self._login = _login_for(config.url, credentials)

    def entries(self, known: Mapping[str, Entry]) -> Iterator[Entry]:
        self._update()
        files = dict(self._files())
        self._prefetch(set(files.values()))
        base_url = self._config.base_url or file_view(self._config.url, self._config.branch)
        is_published = self._config.published and bool(self._config.base_url)
        dates = None
        for name, blob in files.items():
            path = name.decode(errors="backslashreplace")
            if path in known and known[path].version == blob:
                date = known[path].date
            else:
                dates = dates or self._dates()
                date = dates.get(name)
            url = base_url and file_address(base_url, quote(name), is_published=is_published)
            yield Entry(path, version=blob, url=url, date=date)

    def fetch(self, entry: Entry) -> Content:
        limits.check_size(int(self._git("cat-file", "-s", entry.version)), limits.MAX_FILE_BYTES)
        data = self._git("cat-file", "blob", entry.version)
        if data.startswith(b"version https://git-lfs."):
            raise UnreadableError("It is kept in Git LFS. Sync a checkout of it as a folder.")
        return Content(data, suffix_of(entry.path))

    def withdrew(self, entry: Entry) -> bool:
        return not self._selection.wants(entry.path)

    def close(self) -> None:
        """The copy stays, so that the next sync fetches only what is new."""

    def _update(self) -> None:
        self._copy.mkdir(mode=0o700, parents=True, exist_ok=True)
        # One sync at a time has this source, so a lock is what a killed one left behind.
        for lock in self._copy.rglob("*.lock"):
            lock.unlink()
        self._git("init", "--quiet", "--bare", "--template=")
        self._git(*_FETCH, "origin", f"+{self._config.branch or 'HEAD'}:{_TIP}")

    def _files(self) -> Iterator[tuple[bytes, str]]:
        for line in self._git("ls-tree", "-r", "-z", _TIP).split(b"\0")[:-1]:
            facts, _, name = line.partition(b"\t")
            mode, _, blob = facts.split()
            path = os.fsdecode(name)
            if mode in _FILE_MODES and not is_hidden(path) and self._selection.wants_file(path):
                yield name, blob.decode()

    def _prefetch(self, blobs: set[str]) -> None:
        """Left alone, git would ask the host for each blob in turn."""
        listed = self._git("rev-list", "--objects", "--missing=print", f"{_TIP}^{{tree}}")
        missing = {line[1:].decode() for line in listed.splitlines() if line.startswith(b"?")}
        if wanted := "\n".join(blobs & missing):
            # Negotiation would tell the host that we have the commits, and so all their blobs.
            no_haves = ("-c", "fetch.negotiationAlgorithm=noop")
            self._git(*no_haves, *_FETCH, "--stdin", "origin", feed=wanted.encode())

    def _dates(self) -> dict[bytes, dt.date]:
        """The day of each file's last commit."""
        log = self._git(
            *("log", f"-{DATED_COMMITS}", "--format=/%cs", "--name-only", "--no-renames", "-z"),
            *("--no-show-signature", "--root", _TIP, "--"),
        )
        dates: dict[bytes, dt.date] = {}
        for commit in (b"\0" + log).split(b"\0/")[1:]:  # No file's name starts with a slash.
            day, *names = commit.split(b"\0")
            for name in names:
                dates.setdefault(name.removeprefix(b"\n"), dt.date.fromisoformat(day.decode()))
        return dates

    def _git(self, *arguments: str, feed: bytes = b"") -> bytes:
        command = ["git", f"--git-dir={self._copy}"]
        for option in self._options():
            command += ["-c", option]
        done = _run([*command, *arguments], feed, {"GIT_TERMINAL_PROMPT": "0", **self._login})
        if done.returncode == 0:
            return done.stdout
        said = " ".join(done.stderr.decode(errors="replace").split())
        if self._login:
            said = said.replace(self._login["REMOTE_TOKEN"], "[token]")
        raise SourceError(
            f"git could not read {self._config.url} ({said[:300]}). If this lasts, check `url` "
            "and `branch`; a private repository needs an SSH key or CITEWELL_GIT_CREDENTIALS."
        )

    def _options(self) -> Iterator[str]:
        yield f"remote.origin.url={os.path.expanduser(self._config.url)}"  # noqa: PTH111
        yield "http.lowSpeedLimit=1"
        yield f"http.lowSpeedTime={max(1, round(http.SILENCE_S))}"
        yield "gc.autoDetach=false"
        if self._login:
            parts = urlsplit(self._config.url)
            yield "credential.helper="  # Or the user's own helper would store the token.
            yield f"credential.{parts.scheme}://{parts.netloc}.helper={_HELPER}"


def file_view(url: str, branch: str | None) -> str | None:
    """Where the host shows the branch's files, if it is GitHub, GitLab or Bitbucket."""
    if short := re.fullmatch(r"([^/:]+):(?!//)/?(.+)", url):  # As in git@host:team/repo.git.
        url = f"ssh://{short[1]}/{short[2]}"
    parts = urlsplit(url)
    host = (parts.hostname or "").removeprefix("ssh.")
    site = f"{parts.scheme}://{parts.netloc}" if "http" in parts.scheme else f"https://{host}"
    repository = parts.path.rstrip("/").removesuffix(".git")
    for name, view in _FILE_VIEWS.items():
        if name in host:
            return f"{site}{repository}/{view}/{quote(branch or 'HEAD')}"
    return None


def _login_for(url: str, credentials: SecretStr | None) -> dict[str, str]:
    """The user and token that were given for this repository's own host."""
    remote = urlsplit(url)
    for line in credentials.get_secret_value().replace(",", " ").split() if credentials else ():
        given = re.fullmatch(r"(https?)://([^:]+):(.+)@([^/@]+)(/.*)?", line)
        if not given:
            raise SourceError("CITEWELL_GIT_CREDENTIALS must look like https://USER:TOKEN@HOST.")
        if (given[1], given[4].lower()) == (remote.scheme, remote.netloc.lower()):
            return {"REMOTE_USER": unquote(given[2]), "REMOTE_TOKEN": unquote(given[3])}
    return {}


def _run(
    command: list[str], feed: bytes, variables: Mapping[str, str]
) -> subprocess.CompletedProcess[bytes]:
    """Runs git without a terminal, so that ssh fails where it would ask a question."""
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(
            command,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            env={**os.environ, **variables},
            start_new_session=True,
        )
    except FileNotFoundError as error:
        raise SourceError("A git source needs the `git` program. Install it.") from error
    with process:
        try:
            output, errors = process.communicate(feed, timeout=TIMEOUT_S)
        except subprocess.TimeoutExpired as error:
            raise SourceError(f"git timed out after {TIMEOUT_S:.0f} seconds.") from error
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)  # With its ssh or curl helper.
    return subprocess.CompletedProcess(command, process.returncode, output, errors)
