"""A branch of a git repository, read from a bare copy that holds only the blobs it needs."""

import datetime as dt
import hashlib
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from pydantic import SecretStr

from core.access.locators import remote_url
from core.access.selection import Selection, suffix_of
from core.access.states import DocumentState, Omission
from core.addresses import file_address
from core.errors import DeniedError, SourceError, UnreadableError
from core.settings.sources import GitConfig
from ingest_jobs.readers import limits
from ingest_jobs.sources import clutter, http
from ingest_jobs.sources.base import Content, Entry, Listed, PassedOver

TIMEOUT_S = 600.0
DATED_COMMITS = 10_000  # A file untouched for longer gets no date.
_NAME_LENGTH = 16
_TIP = "refs/synced"
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--filter=blob:none")
_FILE_MODES = (b"100644", b"100755")  # Not links, nor submodules.
_LINK = Omission(DocumentState.SKIPPED, "It is a link or a submodule.")
_MARKER = re.compile(rf"(.+?/)({'|'.join(map(re.escape, clutter.ENVIRONMENT_MARKERS))})(/|$)")
_DENIAL = re.compile(r"(?i)repository (\S+ )?not found|couldn't find remote ref|error: 403")
_FILE_VIEWS = {"github": "blob", "gitlab": "-/blob", "bitbucket.org": "src"}
# The secret travels in the environment: any user of the machine can read a command line.
_HELPER = '!f() { printf "username=%s\\npassword=%s\\n" "$REMOTE_USER" "$REMOTE_TOKEN"; }; f'


class GitSource:
    def __init__(self, config: GitConfig, cache: Path, credentials: SecretStr | None) -> None:
        self._config = config
        self._selection = Selection(config.include, config.exclude)
        self._copy = cache / _copy_name(config)
        self._login = _login_for(config.url, credentials)

    def entries(self, known: Mapping[str, Entry]) -> Iterator[Listed]:
        self._update()
        files, passed_over = self._files()
        yield from passed_over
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
        return False

    def close(self) -> None:
        """The copy stays, so that the next sync fetches only what is new."""

    def _update(self) -> None:
        self._copy.mkdir(mode=0o700, parents=True, exist_ok=True)
        # One sync at a time has this source, so a lock is what a killed one left behind.
        for lock in self._copy.rglob("*.lock"):
            lock.unlink()
        self._git("init", "--quiet", "--bare", "--template=")
        self._git(*_FETCH, "origin", f"+{self._config.branch or 'HEAD'}:{_TIP}")

    def _files(self) -> tuple[dict[bytes, str], set[PassedOver]]:
        """The blob of each file to read, and what is left out."""
        lines = self._git("ls-tree", "-r", "-z", _TIP).split(b"\0")[:-1]
        tree = [line.split(b"\t", 1) for line in lines]
        paths = [name.decode(errors="backslashreplace") for _, name in tree]
        environments = {found[1] for path in paths if (found := _MARKER.match(path))}
        files, passed_over = {}, set()
        for (facts, name), path in zip(tree, paths, strict=True):
            mode, _, blob = facts.split()
            if cluttered := _clutter_on_the_way(path, environments):
                passed_over.add(cluttered)
            elif mode not in _FILE_MODES:
                passed_over.add(PassedOver(path, _LINK))
            elif omitted := clutter.file_omission(self._selection, path, suffix_of(path)):
                passed_over.add(PassedOver(path, omitted))
            else:
                files[name] = blob.decode()
        return files, passed_over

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
        variables = {"GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C", **self._login}
        done = _run([*command, *arguments], feed, variables)
        if done.returncode == 0:
            return done.stdout
        said = " ".join(done.stderr.decode(errors="replace").split())
        if self._login:
            said = said.replace(self._login["REMOTE_TOKEN"], "[token]")
        raise (DeniedError if _DENIAL.search(said) else SourceError)(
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


def delete_other_copies(cache: Path, kept: Iterable[GitConfig]) -> None:
    names = set(map(_copy_name, kept))
    for copy in cache.glob("?" * _NAME_LENGTH):
        if copy.name not in names:
            shutil.rmtree(copy)


def file_view(url: str, branch: str | None) -> str | None:
    """Where the host shows the branch's files, if it is GitHub, GitLab or Bitbucket."""
    parts = urlsplit(remote_url(url))
    host = (parts.hostname or "").removeprefix("ssh.")
    site = f"{parts.scheme}://{parts.netloc}" if "http" in parts.scheme else f"https://{host}"
    repository = parts.path.rstrip("/").removesuffix(".git")
    for name, view in _FILE_VIEWS.items():
        if name in host:
            return f"{site}{repository}/{view}/{quote(branch or 'HEAD')}"
    return None


def _copy_name(config: GitConfig) -> str:
    return hashlib.sha256(f"{config.name}\n{config.url}".encode()).hexdigest()[:_NAME_LENGTH]


def _clutter_on_the_way(path: str, environments: set[str]) -> PassedOver | None:
    """The file, or the outermost folder around it, that is clutter."""
    prefix = ""
    for name in path.split("/"):
        prefix += f"{name}/"
        omitted = clutter.VIRTUAL_ENVIRONMENT if prefix in environments else clutter.clutter(name)
        if omitted:
            return PassedOver(prefix[: len(path)], omitted)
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
