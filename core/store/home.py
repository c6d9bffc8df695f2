"""The home folder, which holds the text of every document and so is private."""

from pathlib import Path

from core.errors import SettingsError

DATABASE_FILE = "citewell.db"


def prepare_home(home: Path) -> Path:
    """Create the folder if need be, closed to other users, and return its absolute path."""
    home = home.expanduser().absolute()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A folder that holds other things keeps its mode; what Citewell puts there is private.
        if not any(home.iterdir()):
            (home / ".gitignore").write_text("*\n")
            home.chmod(0o700)
    except OSError as error:
        if not (home / ".gitignore").exists():  # A mounted volume may be writable yet not ours.
            raise SettingsError(
                f"Cannot use {home} as the home folder: {error.strerror}. "
                "Set CITEWELL_HOME to a folder that you can write to."
            ) from error
    return home
