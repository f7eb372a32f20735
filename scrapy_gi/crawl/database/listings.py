"""What the database remembers of each record as it was extracted: its id, its traits and the lists that hold it."""

from __future__ import annotations

import sqlite3
import struct
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from scrapy_gi.crawl.database.recognition import Recogniser
from scrapy_gi.crawl.database.schema import select_among
from scrapy_gi.crawl.database.stored_values import now, sql_text
from scrapy_gi.crawl.ids.id_memory import IdMemory
from scrapy_gi.crawl.ids.traits import Traits, reader_of
from scrapy_gi.wrapper.sites import site_of

if TYPE_CHECKING:
    from scrapy_gi.crawl.database.writer import Writer
    from scrapy_gi.crawl.ids.id_memory import Holder, IdClaim, IsTaken
    from scrapy_gi.crawl.sampling.page import Page
    from scrapy_gi.wrapper.wrapper import Wrapper

_TRAITS = struct.Struct(f"<{len(Traits._fields)}I")
_SELECT = "SELECT coalesce(own_id, record_id), record_id, rowid, traits, design, lists FROM gi_listings"


class Listing(NamedTuple):
    own_id: str
    record_id: str
    rowid: int
    #: These three are None for a record that was last seen in a database of format 1.
    traits: bytes | None
    design: int | None
    lists: str | None


class Listings(IdMemory):
    """The memory of a crawl that has a database. Reads are quick and never wait for a writer, so they are inline."""

    def __init__(self, sql: sqlite3.Connection, writer: Writer, *, forget_reports: bool) -> None:
        self._sql, self._writer = sql, writer
        self._recogniser = Recogniser(sql)
        # After a crawl without GI_CHANGES, the next one with it has to compare with the stored record.
        self._forgetting = ", reported = NULL, detail = NULL, is_reported_gone = NULL" if forget_reports else ""
        self._lists: set[tuple[str, int]] = set()
        #: The rows that were recalled for the present page, by own id.
        self._recalled: dict[str, list[Listing]] = {}

    async def recall(self, site: str, own_ids: Collection[str]) -> Mapping[str, Sequence[Holder]]:
        keys, self._recalled = list(map(sql_text, own_ids)), defaultdict(list)
        # Without the hint, SQLite would go through all of the site's records.
        for rest in (
            "WHERE own_id IS NULL AND site = ? AND record_id IN",
            "INDEXED BY gi_listings_by_own_id WHERE own_id IS NOT NULL AND site = ? AND own_id IN",
        ):
            for row in select_among(self._sql, f"{_SELECT} {rest}", site, keys):
                self._recalled[row[0]].append(Listing._make(row))
        return {
            own_id: [(row.record_id, Traits._make(_TRAITS.unpack(row.traits))) for row in rows if row.traits]
            for own_id, rows in self._recalled.items()
        }

    def recognise(
        self, page: Page, wrapper: Wrapper, claims: Sequence[IdClaim], is_taken: IsTaken
    ) -> Iterable[tuple[IdClaim, str]]:
        return self._recogniser.recognise(page, wrapper, claims, self._recalled, is_taken)

    def is_used(self, site: str, own_id: str, record_id: str) -> bool:
        query = "SELECT 1 FROM gi_listings WHERE site = ? AND record_id = ?"
        return bool(self._sql.execute(query, (site, sql_text(record_id))).fetchone())

    def note(self, page: Page, wrapper: Wrapper, claims: Sequence[IdClaim], list_key: str) -> bool:
        """Note the page's records, right after they got their ids. Returns whether the list held any of them before."""
        site, design, time = site_of(page.url), reader_of(wrapper).design, now()
        known = {row.record_id: row for rows in self._recalled.values() for row in rows}
        unchanged, others, is_familiar = [], [], False
        for claim in claims:
            row, traits = known.get(claim.record_id), _TRAITS.pack(*claim.traits)
            is_held = row is not None and row.lists is not None and list_key in row.lists
            is_familiar = is_familiar or is_held or claim.is_recognised
            if row and is_held and (claim.is_repeat or (row.traits == traits and row.design == design)):
                unchanged.append((time, row.rowid))
            else:
                own_id = None if claim.own_id == claim.record_id else sql_text(claim.own_id)
                others.append((site, sql_text(claim.record_id), own_id, traits, design, list_key, time))
        self._writer.add_many(f"UPDATE gi_listings SET seen = ?{self._forgetting} WHERE rowid = ?", unchanged)
        self._writer.add_many(
            f"""INSERT INTO gi_listings (site, record_id, own_id, traits, design, lists, seen)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT (site, record_id) DO UPDATE SET
            own_id = ?3, traits = ?4, design = ?5, seen = ?7{self._forgetting},
            lists = CASE WHEN instr(lists, ?6) THEN lists ELSE trim(coalesce(lists, '') || ' ' || ?6) END""",
            others,
        )
        return is_familiar

    def note_list(self, list_key: str, design: int) -> bool:
        """Note that the list is being crawled. Returns whether its pages have another design than they ever had."""
        if (list_key, design) in self._lists:
            return False
        self._lists.add((list_key, design))
        self._writer.add_many("INSERT OR REPLACE INTO gi_lists VALUES (?, ?, ?)", [(list_key, design, now())])
        designs = {each for (each,) in self._sql.execute("SELECT design FROM gi_lists WHERE list = ?", (list_key,))}
        return bool(designs) and design not in designs
