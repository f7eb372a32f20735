"""Finding a record's row by its values, when the record was edited or its id is made in another way than before."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from scrapy_gi.crawl.database.coverage import list_key
from scrapy_gi.crawl.database.stored_values import StoredRecords, from_sql, sql_value
from scrapy_gi.crawl.ids.traits import checksum, context_of, lasting_fields, port_of, reader_of
from scrapy_gi.fields.identity.lasting_urls import lasting_url
from scrapy_gi.fields.identity.stability import has_moving_name, is_state
from scrapy_gi.wrapper.field_request import COMPANIONS
from scrapy_gi.wrapper.sites import site_of

if TYPE_CHECKING:
    from scrapy_gi.crawl.database.listings import Listing
    from scrapy_gi.crawl.ids.id_memory import IdClaim, IsTaken
    from scrapy_gi.crawl.sampling.page import Page
    from scrapy_gi.wrapper.wrapper import Wrapper

#: The share of values that two records must have in common to be one: with the same id or link, and without.
_EDITED, _REISSUED = 0.3, 0.8
#: A value that more rows than this have doesn't help to find one.
_MOST_CANDIDATES = 20


class _Content(NamedTuple):
    """A record's values without their names, which may have changed too."""

    facts: frozenset[str]
    prices: frozenset[str]
    title: frozenset[str]
    url: str

    @classmethod
    def of(cls, values: Mapping[str, Any], types: Mapping[str, str], left_out: Mapping[str, Any]) -> _Content:
        facts, prices = set[str](), set[str]()
        for name, kind in types.items():
            is_aside = name in ("url", "page_url", "record_id", "currency") or name.endswith(COMPANIONS)
            if values.get(name) is None or is_aside or name in left_out or has_moving_name(name) or is_state(name):
                continue
            value = sql_value(values[name])
            text = " ".join(value.casefold().split()) if isinstance(value, str) else str(value).removesuffix(".0")
            (prices if kind == "money" else facts).add(text.partition("?")[0] if kind == "url" else text)
        title = frozenset(str(values.get("title") or "").casefold().split())
        return cls(frozenset(facts), frozenset(prices), title, str(values.get("url") or ""))

    @property
    def marks(self) -> list[int]:
        """What a row is looked up by. All its values together may be rare where each is common."""
        return [*map(hash, self.facts), hash(self.url), hash((self.facts, self.prices))]


def _overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / max(1, min(len(one), len(other)))


class Recogniser:
    def __init__(self, sql: sqlite3.Connection) -> None:
        self._sql, self._stored = sql, StoredRecords(sql)
        #: For each site and earlier design that has been indexed, whether any record was last read under it.
        self._indexed: dict[tuple[str, int | None], bool] = {}
        sql.execute(
            "CREATE TEMP TABLE marks (site, mark, record_id, PRIMARY KEY (site, mark, record_id)) WITHOUT ROWID"
        )

    def recognise(
        self,
        page: Page,
        wrapper: Wrapper,
        claims: Sequence[IdClaim],
        namesakes: Mapping[str, list[Listing]],
        is_taken: IsTaken,
    ) -> Iterator[tuple[IdClaim, str]]:
        """Pair records with stored ones, the most alike first. `namesakes` are those that had the same own ids."""
        site, design, pairs = site_of(page.url), reader_of(wrapper).design, []
        has_strays = bool(claims) and self._index_strays(page, site, design)
        for claim in claims if has_strays or namesakes else ():
            rows = namesakes.get(claim.own_id, ())
            # Where several records of this design share an id, their traits have decided already.
            is_edit = len(rows) == 1 and wrapper.identity.source != "values"
            related = {row.record_id for row in rows[:_MOST_CANDIDATES] if is_edit or row.design != design}
            if not (related or has_strays):
                continue
            types = {name: meta.get("type", "text") for name, meta in claim.record.fields.items()}
            content = _Content.of(claim.record._values, types, page.fields)
            for record_id in sorted(related | self._strays_like(site, content)):
                stored = None if is_taken(record_id) else self._content(page, site, record_id)
                if stored and (score := _likeness(content, stored, wrapper, is_namesake=record_id in related)):
                    pairs.append((score, claim, record_id))
        for _, claim, record_id in sorted(pairs, key=lambda pair: -pair[0]):
            if not (claim.is_recognised or is_taken(record_id)):
                claim.is_recognised = True
                yield claim, record_id

    def _content(self, page: Page, site: str, record_id: str) -> _Content | None:
        """The stored record, unless it is from another port or has other `gi_fields` than the page."""
        query = "SELECT traits FROM gi_listings WHERE site = ? AND record_id = ?"
        (traits,) = self._sql.execute(query, (site, record_id)).fetchone()
        values, types, _ = self._stored.version(site, record_id, "reported")
        if traits:
            # A spider that starts to set gi_fields still finds its earlier records.
            fits = int.from_bytes(traits[:4], "little") in (context_of(page), checksum((port_of(page.url), [])))
        else:
            row = self._stored.row(site, record_id)
            constants = ((name, sql_value(value)) for name, value in lasting_fields(page).items() if name in values)
            fits = bool(row) and port_of(row["page_url"]) == port_of(page.url)
            fits = fits and all(values[name] == from_sql(value, types[name]) for name, value in constants)
        return _Content.of(values, types, page.fields) if fits else None

    def _index_strays(self, page: Page, site: str, design: int) -> bool:
        """Index the records that were last read under an earlier design of the list, and say if there are any."""
        query = "SELECT design FROM gi_lists WHERE list = ? AND design != ?"
        designs = [None, *(each for (each,) in self._sql.execute(query, (list_key(page.trail), design)).fetchall())]
        for earlier in designs:
            if (site, earlier) not in self._indexed:
                self._indexed[site, earlier] = self._index(site, earlier, page.fields)
        return any(self._indexed[site, earlier] for earlier in designs)

    def _index(self, site: str, design: int | None, constants: Mapping[str, Any]) -> bool:
        before = self._sql.total_changes
        # Every crawl looks for records from format 1, which have no design, so those have an index.
        listings = "gi_listings" if design is not None else "gi_listings INDEXED BY gi_listings_without_design"
        query = f"""SELECT records.* FROM {listings} JOIN records USING (site, record_id)
            WHERE site = ? AND design IS {"NULL" if design is None else design}"""
        self._sql.execute("BEGIN")
        with self._sql:
            cursor = self._sql.execute(query, [site])
            names = [column[0] for column in cursor.description]
            for row in (dict(zip(names, values, strict=True)) for values in cursor):
                marks = _Content.of(*self._stored.fields(row), constants).marks
                found = ((site, mark, row["record_id"]) for mark in marks)
                self._sql.executemany("INSERT OR IGNORE INTO marks VALUES (?, ?, ?)", found)
        return self._sql.total_changes > before

    def _strays_like(self, site: str, content: _Content) -> set[str]:
        query = f"SELECT record_id FROM marks WHERE site = ? AND mark = ? LIMIT {_MOST_CANDIDATES + 1}"
        groups = sorted((self._sql.execute(query, (site, mark)).fetchall() for mark in content.marks), key=len)
        rare = [group for group in groups if 0 < len(group) <= _MOST_CANDIDATES]
        return {record_id for group in rare[:3] for (record_id,) in group}


def _likeness(record: _Content, stored: _Content, wrapper: Wrapper, *, is_namesake: bool) -> float:
    """How well a stored record fits, or 0 if it is another record."""
    identity = wrapper.identity
    url, stored_url = (lasting_url(each.url, identity.volatile, identity.needed) for each in (record, stored))
    facts, is_priced_alike = _overlap(record.facts, stored.facts), record.prices == stored.prices
    has_same_link = bool(url) and url == stored_url and identity.source != "values" and not identity.is_shared(url)
    if is_namesake or has_same_link:
        values = _overlap(record.facts | record.prices, stored.facts | stored.prices)
        is_unknown = not (stored.facts and record.facts)
        fits = is_unknown or values >= _EDITED or _overlap(record.title, stored.title) >= _REISSUED
    elif url and stored_url and url != stored_url:
        fits = facts == 1 and is_priced_alike  # Only a site that has changed all its links gets here rightly.
    else:
        fits = facts >= _REISSUED
    return 1 + 2 * facts + is_priced_alike + has_same_link if fits else 0
