"""What the database remembers of each record as it was extracted: its id, its traits and the lists that hold it."""

from __future__ import annotations

import sqlite3
import struct
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from scrapy_gi.crawl.database.bulk import for_ids
from scrapy_gi.crawl.database.recognition import Recogniser
from scrapy_gi.crawl.database.stored_values import now, sql_text, sql_values
from scrapy_gi.crawl.ids.id_memory import IdMemory
from scrapy_gi.crawl.ids.traits import Traits, reader_of
from scrapy_gi.wrapper.sites import site_of

if TYPE_CHECKING:
    from scrapy_gi.crawl.database.writer import Writer
    from scrapy_gi.crawl.ids.id_memory import Holder, IdClaim, IsTaken
    from scrapy_gi.crawl.sampling.page import Page
    from scrapy_gi.wrapper.wrapper import Wrapper

_TRAITS = struct.Struct(f"<{len(Traits._fields)}I")
_SELECT = "SELECT coalesce(own_id, record_id), record_id, traits, design, lists FROM gi_listings"


class Listing(NamedTuple):
    own_id: str
    record_id: str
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
        self._forgetting = dict.fromkeys(("reported", "detail", "is_reported_gone") if forget_reports else ())
        self._known_sites: dict[str, bool] = {}
        #: The rows that were recalled for the present page, by own id.
        self._recalled: dict[str, list[Listing]] = {}

    def knows(self, site: str) -> bool:
        """Whether an earlier crawl has left records of the site. If none has, there is nothing to look up."""
        if site not in self._known_sites:
            found = self._sql.execute("SELECT 1 FROM gi_listings WHERE site = ? LIMIT 1", [site]).fetchall()
            self._known_sites[site] = bool(found)
        return self._known_sites[site]

    async def recall(self, site: str, own_ids: Collection[str]) -> Mapping[str, Sequence[Holder]]:
        self._recalled = defaultdict(list)
        if not self.knows(site):
            return {}
        keys = sql_values([*own_ids])
        # Without the hint, SQLite would go through all of the site's records.
        for rest in (
            "WHERE own_id IS NULL AND site = ? AND record_id IN",
            "INDEXED BY gi_listings_by_own_id WHERE own_id IS NOT NULL AND site = ? AND own_id IN",
        ):
            for row in for_ids(self._sql, f"{_SELECT} {rest}", [site], keys):
                self._recalled[row[0]].append(Listing._make(row))
        return {
            own_id: [(row.record_id, Traits._make(_TRAITS.unpack(row.traits))) for row in rows if row.traits]
            for own_id, rows in self._recalled.items()
        }

    def recognise(
        self, page: Page, wrapper: Wrapper, claims: Sequence[IdClaim], is_taken: IsTaken
    ) -> Iterable[tuple[IdClaim, str]]:
        if not self.knows(site_of(page.url)):
            return ()
        return self._recogniser.recognise(page, wrapper, claims, self._recalled, is_taken)

    def is_used(self, site: str, own_id: str, record_id: str) -> bool:
        query = "SELECT 1 FROM gi_listings WHERE site = ? AND record_id = ?"
        return self.knows(site) and bool(self._sql.execute(query, (site, sql_text(record_id))).fetchone())

    def note(self, page: Page, wrapper: Wrapper, claims: Sequence[IdClaim], list_key: str) -> bool:
        """Note the page's records, right after they got their ids. Returns whether the list held any of them before."""
        site, firsts = site_of(page.url), [claim for claim in claims if not claim.is_repeat]
        held = {row.record_id for rows in self._recalled.values() for row in rows if list_key in (row.lists or "-")}
        own_ids = [None if claim.own_id == claim.record_id else claim.own_id for claim in firsts]
        seen = {"lists": list_key, "seen": now(), **self._forgetting}
        self._writer.set_listings(
            site,
            sql_values([claim.record_id for claim in firsts]),
            own_id=sql_values(own_ids) if any(own_ids) else None,
            traits=[bytearray(_TRAITS.pack(*claim.traits)) for claim in firsts],
            design=reader_of(wrapper).design,
            **seen,
        )
        self._writer.set_listings(site, [sql_text(claim.record_id) for claim in claims if claim.is_repeat], **seen)
        return any(claim.is_recognised or claim.record_id in held for claim in claims)
