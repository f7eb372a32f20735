"""A dict that moves its entries to disk when it grows, so that a crawl's memory stays flat."""

import logging
import marshal
import sqlite3
from pathlib import Path
from typing import Any
from zlib import crc32

import msgspec

logger = logging.getLogger(__name__)

_MOST_IN_MEMORY = 50_000
_BUCKETS = 1 << 23
#: Entries are stored this many to a row, in half the time that a row for each takes.
_CHUNK = 16
#: A place is a key's checksum, followed by 31 bits for the number of the chunk that holds the key.
_TABLES = """CREATE TABLE IF NOT EXISTS chunks (number INTEGER PRIMARY KEY, entries BLOB);
    CREATE TABLE IF NOT EXISTS places (place INTEGER PRIMARY KEY)"""
_ADD_PLACES = "INSERT OR IGNORE INTO places SELECT value FROM json_each(?)"
_NEWEST_FIRST = """SELECT entries FROM places JOIN chunks ON number = place & 0x7FFFFFFF
    WHERE place BETWEEN :start AND :start + 0x7FFFFFFF ORDER BY place DESC"""


class SpillingDict:
    """Keys are texts, and values are plain lists, texts and numbers.

    With a `path`, the entries outlast the process, but only if it calls `close`.
    """

    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._recent: dict[str, Any] = {}
        self._has_failed = False
        self._disk = self._open() if path and path.exists() else None
        #: Whether any key on disk hashes to each bucket, so that most new keys need no query. A resumed job can't tell.
        self._is_used = bytearray(b"\1") * _BUCKETS if self._disk else bytearray()

    def get(self, key: str) -> Any:
        value = self._recent.get(key)
        if value is None and self._disk and self._is_used[hash(key) % _BUCKETS]:
            for (chunk,) in self._disk.execute(_NEWEST_FIRST, {"start": _first_place(key)}):
                if (value := dict(marshal.loads(chunk)).get(key)) is not None:
                    self._recent[key] = value
                    break
        return value

    def __setitem__(self, key: str, value: Any) -> None:
        self._recent[key] = value

    def relieve(self) -> None:
        """Move the entries to disk if there are many. Until then, a value may still be changed in place."""
        if len(self._recent) > _MOST_IN_MEMORY and not self._has_failed:
            self._spill()

    def close(self) -> None:
        if self._path and self._recent:
            self._spill()
        if self._disk:
            self._disk.commit()
            self._disk.close()
            self._disk = None

    def _spill(self) -> None:
        self._disk = self._disk or self._open()
        if self._disk is None:
            return
        self._is_used = self._is_used or bytearray(_BUCKETS)
        for key in self._recent:
            self._is_used[hash(key) % _BUCKETS] = True
        entries = list(self._recent.items())
        try:
            (first,) = self._disk.execute("SELECT ifnull(max(number), 0) + 1 FROM chunks").fetchone()
            # Version 2 of the format doesn't look for shared objects, which would double the time.
            chunks = (marshal.dumps(entries[at : at + _CHUNK], 2) for at in range(0, len(entries), _CHUNK))
            self._disk.executemany("INSERT INTO chunks VALUES (?, ?)", enumerate(chunks, first))
            places = sorted([_first_place(key) + first + at // _CHUNK for at, key in enumerate(self._recent)])
            self._disk.execute(_ADD_PLACES, [msgspec.json.encode(places).decode()])
            self._recent.clear()
        except sqlite3.Error as error:
            self._warn(error)

    def _open(self) -> sqlite3.Connection | None:
        try:
            if self._path:
                self._path.parent.mkdir(parents=True, exist_ok=True)
            # SQLite takes an empty name for a temporary file, which it deletes itself.
            disk = sqlite3.connect(self._path or "")
            disk.executescript(_TABLES)
        except (OSError, sqlite3.Error) as error:
            self._warn(error)
            return None
        return disk

    def _warn(self, error: Exception) -> None:
        self._has_failed = True
        logger.warning(f"The crawl's record ids can't be kept in {self._path or 'a temporary file'}: {error}")


def _first_place(key: str) -> int:
    return crc32(key.encode("utf-8", "surrogatepass")) << 31
