"""Deciding whether records with the same id or link are one record, and giving different ones different ids."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, partial
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from scrapy_gi.crawl.ids.id_memory import Holder, IdClaim, IdMemory, IsTaken
from scrapy_gi.crawl.ids.spilling_dict import SpillingDict
from scrapy_gi.crawl.ids.traits import Traits, checksum, context_of, reader_of
from scrapy_gi.crawl.options import JOB_FOLDER
from scrapy_gi.fields.identity.record_id import ALIKE, digest, digest_of_keys, own_id
from scrapy_gi.wrapper.sites import site_of

if TYPE_CHECKING:
    from scrapy_gi.crawl.sampling.page import Page
    from scrapy_gi.wrapper.items import Record
    from scrapy_gi.wrapper.wrapper import Wrapper

#: What has to be the same for a record to get the id of an earlier crawl's, with the surest match first.
_MATCHES = (
    attrgetter("context", "title", "dates", "prices", "rest"),
    attrgetter("context", "title", "dates", "rest"),
    attrgetter("context", "title", "dates", "prices"),
)


class _Whereabouts(NamedTuple):
    """Where a record was found."""

    design: int
    listing: int
    is_detail: bool
    #: For a row without an id or link of its own, its page and its place there. Such rows all count, even equal ones.
    row: int = 0
    #: For any other record, the days of its relative dates, which may be all that tells two showings of a film apart.
    days: int = 0


def _is_same(traits: Traits, place: _Whereabouts, other: Traits, other_place: _Whereabouts) -> bool:
    """Whether two of a crawl's records with the same context and own id are one record."""
    if place.row != other_place.row:
        return False
    if place.design != other_place.design:
        if place.is_detail or other_place.is_detail:
            return True
        # One template may show a price or a date that another leaves out.
        pairs = (traits.dates, other.dates), (traits.prices, other.prices)
        return traits.title == other.title and all(one == two or not (one and two) for one, two in pairs)
    if place.days != other_place.days:
        return False
    # Two searches may show one record with different excerpts or distances, but one list doesn't.
    return traits[:-1] == other[:-1] and (traits.rest == other.rest or place.listing != other_place.listing)


class _Holders:
    """The records of earlier crawls that had one id of their own, indexed in each of the ways that they can match."""

    def __init__(self, holders: Sequence[Holder]) -> None:
        self._indexes: list[dict[Any, deque[str]]] = [defaultdict(deque) for _ in _MATCHES]
        for record_id, traits in holders:
            for index, key in zip(self._indexes, _MATCHES, strict=True):
                index[key(traits)].append(record_id)

    def take(self, traits: Traits, way: int, is_taken: IsTaken) -> str:
        waiting = self._indexes[way].get(_MATCHES[way](traits))
        while waiting:
            if not is_taken(record_id := waiting.popleft()):
                return record_id
        return ""


class IdAssigner:
    """The first record to come keeps the id that its wrapper made, and later ones with the same id get an addition.

    The memory overrides the order of arrival: a record that an earlier crawl saw gets the id that it had then.
    """

    def __init__(self, memory: IdMemory, jobdir: str | None) -> None:
        self._memory = memory
        #: An entry is a record's id, traits and place in one list. The first record with an own id is under
        #: "SITE OWN_ID", and later ones have their traits added to that key.
        self._seen = SpillingDict(Path(jobdir, JOB_FOLDER, "records.sqlite") if jobdir else None)
        #: The ids that have been given, except those that are simply the own id of the first record that had it.
        self._other_ids = SpillingDict(Path(jobdir, JOB_FOLDER, "ids.sqlite") if jobdir else None)
        #: For the own ids that several earlier records had, those records.
        self._holders: dict[tuple[str, str], _Holders] = {}
        self._numbers: Counter[tuple[str, str]] = Counter()

    async def assign(self, page: Page, records: list[Record], wrapper: Wrapper) -> list[IdClaim]:
        """Set the ids of a page's records."""
        site = site_of(page.url)
        places = _places(page, records, wrapper)
        own_ids = {claim.own_id for claim in places if (site, claim.own_id) not in self._holders}
        earlier = await self._memory.recall(site, own_ids)
        # Nothing is awaited from here on, so no other page can take an id between its look-up and its entry.
        entries = {claim: self._entry(site, claim, place) for claim, place in places.items()}
        waiting = {claim: entry for claim, entry in entries.items() if not (entry[0] or claim.is_repeat)}
        for claim, record_id in self._matches(site, waiting, earlier):
            self._give(site, claim, record_id, waiting.pop(claim))
        for claim, record_id in self._memory.recognise(page, wrapper, list(waiting), partial(self._is_taken, site)):
            self._give(site, claim, record_id, waiting.pop(claim))
        for claim, entry in waiting.items():
            is_free = self._is_free(site, claim, claim.own_id)
            self._give(site, claim, claim.own_id if is_free else self._extended_id(site, claim, page, wrapper), entry)
        for claim, entry in entries.items():
            claim.record_id = claim.record._values["record_id"] = entry[0]
            if claim.record_id != claim.own_id or (site, claim.own_id) in self._holders:
                first = self._seen.get(f"{site} {claim.own_id}")
                self._memory.note_sharers(site, claim.own_id, [(first[0], first[1:6]), (entry[0], entry[1:6])])
        self._seen.relieve()
        self._other_ids.relieve()
        return list(entries)

    async def close(self) -> None:
        self._seen.close()
        self._other_ids.close()
        await self._memory.close()

    def _entry(self, site: str, claim: IdClaim, place: _Whereabouts) -> list[Any]:
        """The entry of the same record if the crawl has seen it, or else a new one that has no id yet."""
        entry, claim.is_first = ["", *claim.traits, *place], True
        for key in _keys(site, claim, place):
            other: list[Any] | None = self._seen.get(key)
            if other is None:
                self._seen[key] = entry
                break
            claim.is_first = False
            if other[1] != claim.traits.context:
                continue  # Searches with different `gi_fields` often share records, so this case is made quick.
            other_place = _Whereabouts._make(other[6:])
            if _is_same(claim.traits, place, Traits._make(other[1:6]), other_place):
                # A list's record and its detail page have one id, but both come out.
                claim.is_repeat = not (place.is_detail or other_place.is_detail)
                if other_place.is_detail:
                    self._seen[key] = other = [other[0], *entry[1:]]
                return other
        return entry

    def _matches(
        self, site: str, waiting: Collection[IdClaim], earlier: Mapping[str, Sequence[Holder]]
    ) -> Iterator[tuple[IdClaim, str]]:
        """The records whose traits match those of an earlier crawl's record, with its id."""
        doubtful, is_taken = [], partial(self._is_taken, site)
        for claim in list(waiting) if earlier or self._holders else ():
            key, holders = (site, claim.own_id), earlier.get(claim.own_id, ())
            if len(holders) > 1 and key not in self._holders:
                self._holders[key] = _Holders(holders)
            if key in self._holders:
                doubtful.append((claim, self._holders[key]))
            elif holders and holders[0][1] == claim.traits and not is_taken(holders[0][0], claim):
                yield claim, holders[0][0]
            elif holders:
                doubtful.append((claim, _Holders(holders)))
        for way in range(len(_MATCHES)):
            for claim, indexed in doubtful:
                if claim in waiting and (record_id := indexed.take(claim.traits, way, is_taken)):
                    yield claim, record_id

    def _extended_id(self, site: str, claim: IdClaim, page: Page, wrapper: Wrapper) -> str:
        keys = digest_of_keys(claim.record._values, wrapper.identity.keys)
        addition = digest(f"{keys} {claim.traits.context}") if page.fields else keys
        record_id = stem = claim.own_id if claim.own_id.endswith(addition) else f"{claim.own_id}#{addition}"
        while not self._is_free(site, claim, record_id):
            self._numbers[site, stem] += 1
            record_id = f"{stem}{ALIKE}{self._numbers[site, stem] + 1}"
        return record_id

    def _give(self, site: str, claim: IdClaim, record_id: str, entry: list[Any]) -> None:
        entry[0] = record_id
        if not (claim.is_first and record_id == claim.own_id):
            self._other_ids[f"{site} {record_id}"] = True

    def _is_free(self, site: str, claim: IdClaim, record_id: str) -> bool:
        return not (self._is_taken(site, record_id, claim) or self._memory.is_used(site, claim.own_id, record_id))

    def _is_taken(self, site: str, record_id: str, asker: IdClaim | None = None) -> bool:
        key = f"{site} {record_id}"
        if self._other_ids.get(key):
            return True
        # The usual case needs no look-up, which may go to disk.
        first = None if asker and asker.is_first and record_id == asker.own_id else self._seen.get(key)
        return bool(first and first[0] == record_id)


def _keys(site: str, claim: IdClaim, place: _Whereabouts) -> Iterator[str]:
    """Ever narrower keys for a record. Its entry stands under the first that no other record has."""
    yield (key := f"{site} {claim.own_id}")
    context, title, dates, prices, rest = claim.traits
    yield (key := f"{key} {place.row} {place.days} {context} {title} {dates} {prices}")
    yield f"{key} {rest}"


def _places(page: Page, records: list[Record], wrapper: Wrapper) -> dict[IdClaim, _Whereabouts]:
    """A claim for each record, and where it stands."""
    reader, identity, context = reader_of(wrapper), wrapper.identity, context_of(page)
    place = _Whereabouts(reader.design, checksum(page.trail.start), wrapper.kind != "list")
    nth_row = cache(lambda nth: place._replace(row=checksum((place.listing, page.trail.number, nth))))
    places, equal_rows = {}, Counter[str]()
    for record in records:
        values = record._values
        own = own_id(values["record_id"], identity)
        if identity.source == "values" or (identity.source == "url" and "/" not in own):
            equal_rows[own] += 1
            places[IdClaim(record, own, reader.read(values, context, rest=place.listing))] = nth_row(equal_rows[own])
        else:
            claim, days = IdClaim(record, own, reader.read(values, context)), reader.days(values)
            places[claim] = place._replace(days=days) if days else place
    return places
