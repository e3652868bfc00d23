"""The one SQLite file that holds the players, options, games and achievements."""

import contextlib
import sqlite3
import stat
import threading
from collections.abc import Iterator
from pathlib import Path

from agents.games.adapter import Refusal
from agents.table.upgrades import STEPS
from general_env.errors import UserError

FILE_NAME = "table.sqlite"
SCHEMA = Path(__file__).parent / "schema"  # N.sql leads from version N - 1 to N.
_APPLICATION_ID = int.from_bytes(b"GnRL")
_OTHERS = stat.S_IRWXG | stat.S_IRWXO
_SECONDS_TO_WAIT = 2.0  # For another process that is writing.


class Database:
    def __init__(self, folder: Path) -> None:
        self.path, self._lock = folder / FILE_NAME, threading.RLock()
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self.connection = sqlite3.connect(
                self.path, timeout=_SECONDS_TO_WAIT, isolation_level=None, check_same_thread=False
            )
        except (OSError, sqlite3.Error) as error:
            raise UserError(f"cannot open {self.path}: {error}. Choose another folder with --data") from None
        self.connection.row_factory = sqlite3.Row
        # Else a text that is cut in the middle of a letter would fail every query that meets it.
        self.connection.text_factory = lambda stored: stored.decode(errors="replace")
        try:
            self._prepare()
        except (Refusal, sqlite3.Error) as error:
            self.connection.close()
            raise UserError(f"cannot open {self.path}: {error}. It was left as it is") from None

    @contextlib.contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """All of it is committed on leaving, or none."""
        with self._lock:
            try:
                self.connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                with self.connection:
                    yield self.connection
            except sqlite3.DatabaseError as error:
                if type(error) not in (sqlite3.DatabaseError, sqlite3.OperationalError):
                    raise  # A fault of ours, and not the disk's.
                raise Refusal(
                    "storage", f"the saved games cannot be {'written' if write else 'read'}: {error}"
                ) from error

    def close(self) -> None:
        """Leave every game in the one file. SQLite does that itself only if no other table has it open."""
        with self._lock, contextlib.closing(self.connection), contextlib.suppress(sqlite3.Error):
            self.connection.execute("PRAGMA wal_checkpoint(FULL)")

    def _prepare(self) -> None:
        with self.transaction(write=True) as db:
            owner, version = (db.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version"))
            if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                owner, version = _APPLICATION_ID, 0
                db.execute(f"PRAGMA application_id = {owner}")
            if owner != _APPLICATION_ID:
                raise Refusal("storage", "it belongs to another program")
            if version > (newest := len(list(SCHEMA.glob("*.sql")))):
                cause = f"its schema is version {version}, and this release reads up to {newest}"
                raise Refusal("storage", f"{cause}. Upgrade general-rl to open it")
            for upgrade in range(version + 1, newest + 1):  # In this one transaction, so a kill undoes them all.
                for statement in (SCHEMA / f"{upgrade}.sql").read_text().split(";\n"):
                    db.execute(statement)
                db.execute(f"PRAGMA user_version = {upgrade}")
            for upgrade in sorted(number for number in STEPS if number > version):  # They use today's schema.
                STEPS[upgrade](db)
        for ending in ("", "-wal", "-shm"):  # It holds the links' tokens, and so may its journal.
            path = self.path.with_name(FILE_NAME + ending)
            with contextlib.suppress(OSError):  # Only its owner can change that.
                path.chmod(path.stat().st_mode & ~_OTHERS)
        # A power cut cannot damage the file, and each commit goes on into it at once, so that a copy lacks nothing.
        for setting in ("journal_mode = WAL", "synchronous = NORMAL", "wal_autocheckpoint = 1", "foreign_keys = ON"):
            self.connection.execute(f"PRAGMA {setting}")
