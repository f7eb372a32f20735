"""The database's tables, and opening a file of any format version."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scrapy_gi.errors import GIError

APPLICATION_ID = int.from_bytes(b"ScGI")
FORMAT_VERSION = 2
_BUSY_SECONDS = 30
#: The first release with window functions.
_OLDEST_SQLITE = (3, 25)

_FORMAT_1 = (
    """CREATE TABLE records (
        site TEXT NOT NULL, record_id TEXT NOT NULL, first_seen TEXT NOT NULL, last_seen TEXT NOT NULL,
        page_url TEXT NOT NULL, match_key TEXT, overflow JSON, PRIMARY KEY (site, record_id))""",
    "CREATE INDEX records_by_match_key ON records (match_key) WHERE match_key IS NOT NULL",
    "CREATE TABLE fields (column_name TEXT PRIMARY KEY, name TEXT NOT NULL, type TEXT NOT NULL)",
    """CREATE TABLE prices (
        site TEXT NOT NULL, record_id TEXT NOT NULL, field TEXT NOT NULL, value DECIMAL, currency TEXT,
        since TEXT NOT NULL)""",
    """CREATE VIEW side_by_side AS SELECT * FROM records WHERE match_key IN (
        SELECT match_key FROM records WHERE match_key IS NOT NULL GROUP BY match_key HAVING count(DISTINCT site) > 1)
        ORDER BY match_key, site""",
    f"PRAGMA application_id = {APPLICATION_ID}",
)
#: The tables that format 2 adds for users. A reader of a format 1 file makes them as temporary tables.
_HISTORY = (
    """CREATE {temporary} TABLE history (
        site TEXT NOT NULL, record_id TEXT NOT NULL, field TEXT NOT NULL, earlier, value, time TEXT NOT NULL,
        is_watched BOOLEAN NOT NULL)""",
    """CREATE {temporary} TABLE changes (
        site TEXT NOT NULL, record_id TEXT NOT NULL, change_type TEXT NOT NULL, time TEXT NOT NULL)""",
    """CREATE {temporary} TABLE gone (
        site TEXT NOT NULL, record_id TEXT NOT NULL, since TEXT NOT NULL, PRIMARY KEY (site, record_id))""",
    "CREATE {temporary} TABLE crawls (spider TEXT NOT NULL, started TEXT NOT NULL)",
    # Format 1 knew when a record was first seen, and when its prices changed.
    """INSERT INTO history SELECT site, record_id, field, earlier, value, since, 1 FROM (
        SELECT prices.*, prices.rowid AS number, first_seen,
            lag(value) OVER (PARTITION BY site, record_id, field ORDER BY prices.rowid) AS earlier
        FROM prices JOIN (SELECT site, record_id, first_seen FROM records) USING (site, record_id))
        WHERE since > first_seen ORDER BY number""",
    """INSERT INTO changes SELECT site, record_id, 'new', first_seen AS time FROM records
        UNION ALL SELECT DISTINCT site, record_id, 'changed', time FROM history ORDER BY time""",
    "CREATE INDEX history_by_record ON history (site, record_id)",
)
_FORMAT_2 = (
    *(statement.format(temporary="") for statement in _HISTORY),
    """CREATE TABLE gi_listings (
        site TEXT NOT NULL, record_id TEXT NOT NULL,
        own_id TEXT,              -- the id that the wrapper makes, if that is not record_id
        traits BLOB,              -- checksums that tell records with one own id apart
        design INTEGER,           -- a checksum of the wrapper that last read it
        lists TEXT DEFAULT '',    -- the keys of the lists that hold it; NULL for a record from format 1
        seen TEXT,
        stored_layout INTEGER,    -- the layout of its row in records, which is 0 for a row from format 1
        reported_layout INTEGER,
        reported BLOB,            -- for GI_CHANGES, its values as they were last extracted, in JSON
        is_reported_gone BOOLEAN,
        detail_layout INTEGER,    -- the same two for its own page, where that gives a record of its own
        detail BLOB,
        summary INTEGER,          -- a checksum of what its list showed when its detail page was last read
        detailed TEXT,            -- when that was
        PRIMARY KEY (site, record_id))""",
    "CREATE INDEX gi_listings_by_own_id ON gi_listings (site, own_id) WHERE own_id IS NOT NULL",
    "CREATE INDEX gi_listings_without_design ON gi_listings (site, design) WHERE design IS NULL",
    """INSERT INTO gi_listings (site, record_id, lists, seen, stored_layout)
        SELECT site, record_id, NULL, last_seen, 0 FROM records""",
    # A layout is the names and types of a record's fields, under one design of its site. The first `learned` of them
    # are the wrapper's, and the others were added to the record, as gi_fields are.
    "CREATE TABLE gi_layouts (id INTEGER PRIMARY KEY, types TEXT NOT NULL, learned INTEGER)",
    # A list's `notices` are the signs of emptiness that its pages show even when they have records.
    """CREATE TABLE gi_lists (
        list TEXT NOT NULL, design INTEGER NOT NULL, seen TEXT NOT NULL, site TEXT NOT NULL, notices JSON NOT NULL,
        PRIMARY KEY (list, design))""",
    # Where a spider requests a list's pages itself, each has a key of its own. These are the links between them.
    "CREATE TABLE gi_next_pages (list TEXT NOT NULL, next TEXT NOT NULL, PRIMARY KEY (list, next))",
    # The changes of a page that are not known to be in a feed yet. Each is a record's id, the type of change and the
    # earlier values. `source` names the column of gi_listings that has the records' values.
    """CREATE TABLE gi_unreported (
        list TEXT NOT NULL, crawl TEXT NOT NULL, site TEXT NOT NULL, page_url TEXT NOT NULL, source TEXT NOT NULL,
        changes BLOB NOT NULL)""",
    "CREATE INDEX gi_unreported_by_list ON gi_unreported (list)",
)
#: Only users' queries need this index. It is made when the first crawl closes, which is far quicker than row by row.
PRICE_INDEX = "CREATE INDEX IF NOT EXISTS prices_by_record ON prices (site, record_id, field)"
_SETTINGS = (
    "journal_mode = WAL",  # Someone who browses the database then never holds up the crawl.
    "synchronous = NORMAL",
    # Ids come in no order, so each batch touches pages all over the indexes. Those of a million records fit here.
    "cache_size = -128000",
    "wal_autocheckpoint = 20000",
    "temp_store = MEMORY",  # A statement for many rows keeps a copy of each page that it changes, for a rollback.
)
#: What turns a file of each format version into the next. An empty file has version 0.
_MIGRATIONS = (_FORMAT_1, _FORMAT_2)


def open_to_write(path: Path) -> sqlite3.Connection:
    """The file, created or migrated in one transaction if need be."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        sql = sqlite3.connect(path, _BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            sql.execute("PRAGMA page_size = 8192")  # Only a new file takes this, which halves the system calls.
            with transaction(sql):
                version = _version(sql) if sql.execute("SELECT 1 FROM sqlite_master").fetchone() else 0
                for number, statements in enumerate(_MIGRATIONS[version:], version + 1):
                    for statement in (*statements, f"PRAGMA user_version = {number}"):
                        sql.execute(statement)
            for setting in _SETTINGS:
                sql.execute(f"PRAGMA {setting}")
        except BaseException:
            sql.close()
            raise
    except (OSError, sqlite3.Error) as error:
        cause = error if sqlite3.sqlite_version_info >= _OLDEST_SQLITE else "it needs SQLite 3.25 or later."
        raise GIError(f"GI_DATABASE {path} can't be used, and is left as it is: {cause}") from None
    return sql


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """The file as it is now, with the tables for users in any format. Nothing is written to it."""
    sql = None
    try:
        sql = sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", _BUSY_SECONDS, isolation_level=None, uri=True)
        sql.execute("BEGIN")
        for statement in _HISTORY if _version(sql) == 1 else ():
            sql.execute(statement.format(temporary="TEMP"))
        yield sql
    except sqlite3.Error as error:
        raise GIError(f"{path} can't be read: {error}") from None
    finally:
        if sql:
            sql.close()


def _version(sql: sqlite3.Connection) -> int:
    application, version = (sql.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version"))
    if application != APPLICATION_ID:
        raise sqlite3.DatabaseError("it belongs to another program, and is not one that GI_DATABASE wrote.")
    if version > FORMAT_VERSION:
        raise sqlite3.DatabaseError(f"it has format {version}, from a newer scrapy-gi. Upgrade scrapy-gi.")
    return int(version)


@contextmanager
def transaction(sql: sqlite3.Connection) -> Iterator[None]:
    with sql:
        sql.execute("BEGIN IMMEDIATE")
        yield
