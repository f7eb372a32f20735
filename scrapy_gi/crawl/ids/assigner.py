"""Deciding whether records with the same id or link are one record, and giving different ones different ids."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from operator import attrgetter, itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from scrapy_gi.crawl.ids.id_memory import Holder, IdClaim, IdMemory, IsTaken
from scrapy_gi.crawl.ids.spilling_dict import SpillingDict
from scrapy_gi.crawl.ids.traits import Traits, checksum, context_of, reader_of
from scrapy_gi.crawl.options import JOB_FOLDER
from scrapy_gi.crawl.sampling.page import Page, off_the_loop_if_large
from scrapy_gi.fields.identity.record_id import ALIKE, digest, digest_of_keys, own_id
from scrapy_gi.wrapper.items import Record
from scrapy_gi.wrapper.sites import site_of
from scrapy_gi.wrapper.wrapper import Wrapper

#: What has to be the same for a record to get the id of an earlier crawl's, with the surest match first.
_MATCHES = (
    attrgetter("context", "title", "dates", "prices", "rest"),
    attrgetter("context", "title", "dates", "rest"),
    attrgetter("context", "title", "dates", "prices"),
)


class _Sighting(NamedTuple):
    """What the crawl keeps of each record. It is stored as a plain list, called its entry, which is much cheaper."""

    record_id: str
    #: These five are the record's `Traits`.
    context: int
    title: int
    dates: int
    prices: int
    rest: int
    #: Checksums of its wrapper and of its list's first URL.
    design: int
    listing: int
    is_detail: bool
    #: For a row without an id or link of its own, its page and its place there. Such rows all count, even equal ones.
    row: int
    #: For any other record, the days of its relative dates, which may be all that tells two showings of a film apart.
    days: int


_IS_DETAIL = _Sighting._fields.index("is_detail")
_LIKENESS = itemgetter(*map(_Sighting._fields.index, ("row", "days", "context", "title", "dates", "prices")))
_REST = itemgetter(_Sighting._fields.index("rest"))


def _is_same(*entries: list[Any]) -> bool:
    """Whether two of a crawl's records with the same context and own id are one record."""
    one, other = map(_Sighting._make, entries)
    if one.row != other.row:
        return False
    if one.design != other.design:
        # One template may show a price or a date that another leaves out.
        pairs = (one.dates, other.dates), (one.prices, other.prices)
        agree = one.title == other.title and all(ours == theirs or not (ours and theirs) for ours, theirs in pairs)
        return agree or one.is_detail or other.is_detail
    # Two searches may show one record with different excerpts or distances, but one list doesn't.
    return _LIKENESS(one) == _LIKENESS(other) and (one.rest == other.rest or one.listing != other.listing)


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
        #: The first record with an own id has its entry under "SITE OWN_ID". Later ones add their traits to that key.
        self._seen = SpillingDict(Path(jobdir, JOB_FOLDER, "records.sqlite") if jobdir else None)
        #: The ids that have been given, except those that are simply the own id of the first record that had it.
        self._other_ids = SpillingDict(Path(jobdir, JOB_FOLDER, "ids.sqlite") if jobdir else None)
        #: For the own ids that several earlier records had, those records.
        self._holders: dict[tuple[str, str], _Holders] = {}
        self._numbers: Counter[tuple[str, str]] = Counter()

    async def assign(self, page: Page, records: list[Record], wrapper: Wrapper) -> list[IdClaim]:
        """Set the ids of a page's records."""
        self._seen.relieve()
        self._other_ids.relieve()
        site = site_of(page.url)
        claims = await off_the_loop_if_large(page, lambda _: _claims(page, records, wrapper))
        own_ids = {claim.own_id for claim in claims if (site, claim.own_id) not in self._holders}
        earlier = await self._memory.recall(site, own_ids)
        # Nothing is awaited from here on, so no other page can take an id between its look-up and its entry.
        waiting = [claim for claim in claims if self._enter(site, claim)]
        for claim, record_id in self._matches(site, waiting, earlier):
            self._give(site, claim, record_id)
        unmatched = [claim for claim in waiting if not claim.entry[0]]
        for claim, record_id in self._memory.recognise(page, wrapper, unmatched, partial(self._is_taken, site)):
            self._give(site, claim, record_id)
        for claim in unmatched:
            if not claim.entry[0]:
                self._give(site, claim, self._new_id(site, claim, page, wrapper))
        for claim in claims:
            claim.record_id = claim.record._values["record_id"] = claim.entry[0]
            if claim.record_id != claim.own_id or (site, claim.own_id) in self._holders:
                self._memory.note_sharers(site, claim.own_id, claim.first or claim.entry, claim.entry)
        return claims

    async def close(self) -> None:
        self._seen.close()
        self._other_ids.close()
        await self._memory.close()

    def _enter(self, site: str, claim: IdClaim) -> bool:
        """File the claim's entry and return True or, if the crawl has seen the same record, take over that one's."""
        # The entry goes under the first of three ever narrower keys that no other record has.
        key, entry = f"{site} {claim.own_id}", claim.entry
        for narrower in (None, _LIKENESS, _REST):
            if narrower:
                key = f"{key} {hash(narrower(entry))}"  # Whole numbers hash alike in every process.
            if (other := self._seen.get(key)) is None:
                self._seen[key] = entry
                return True
            claim.first = claim.first or other
            if other[1] == claim.traits.context and _is_same(entry, other):
                # A list's record and its detail page have one id, but both come out.
                claim.is_repeat = not (entry[_IS_DETAIL] or other[_IS_DETAIL])
                if other[_IS_DETAIL]:
                    self._seen[key] = other = [other[0], *entry[1:]]
                claim.entry = other
                return not (other[0] or claim.is_repeat)
        return True

    def _matches(
        self, site: str, waiting: Sequence[IdClaim], earlier: Mapping[str, Sequence[Holder]]
    ) -> Iterator[tuple[IdClaim, str]]:
        """The records whose traits match those of an earlier crawl's record, with its id."""
        doubtful, is_taken = [], partial(self._is_taken, site)
        for claim in waiting if earlier or self._holders else ():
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
                if not claim.entry[0] and (record_id := indexed.take(claim.traits, way, is_taken)):
                    yield claim, record_id

    def _new_id(self, site: str, claim: IdClaim, page: Page, wrapper: Wrapper) -> str:
        """The record's own id if that is free, or else that id with a digest of its values and perhaps a number."""
        own_id = claim.own_id
        if not (self._is_taken(site, own_id, claim) or self._memory.is_used(site, own_id, own_id)):
            return own_id
        keys = digest_of_keys(claim.record._values, wrapper.identity.keys)
        addition = digest(f"{keys} {claim.traits.context}") if page.fields else keys
        record_id = stem = own_id if own_id.endswith(addition) else f"{own_id}#{addition}"
        while self._is_taken(site, record_id, claim) or self._memory.is_used(site, own_id, record_id):
            self._numbers[site, stem] += 1
            record_id = f"{stem}{ALIKE}{self._numbers[site, stem] + 1}"
        return record_id

    def _give(self, site: str, claim: IdClaim, record_id: str) -> None:
        claim.entry[0] = record_id
        if claim.first or record_id != claim.own_id:
            self._other_ids[f"{site} {record_id}"] = True

    def _is_taken(self, site: str, record_id: str, asker: IdClaim | None = None) -> bool:
        key = f"{site} {record_id}"
        # The asker already knows the first record with its own id, which spares a look-up that may go to disk.
        first = asker.first if asker and record_id == asker.own_id else self._seen.get(key)
        return bool((first and first[0] == record_id) or self._other_ids.get(key))


def _claims(page: Page, records: list[Record], wrapper: Wrapper) -> list[IdClaim]:
    reader, identity, context = reader_of(wrapper), wrapper.identity, context_of(page)
    listing = checksum(page.trail.start)
    place = reader.design, listing, wrapper.kind != "list"
    nth_row = cache(lambda nth: checksum((listing, page.trail.number, nth)))
    claims, equal_rows = [], Counter[str]()
    for record in records:
        values = record._values
        own = own_id(values["record_id"], identity)
        if identity.source == "values" or (identity.source == "url" and "/" not in own):
            equal_rows[own] += 1
            traits, row, days = reader.read(values, context, listing), nth_row(equal_rows[own]), 0
        else:
            traits, row, days = reader.read(values, context), 0, reader.days(values)
        claims.append(IdClaim(record, own, traits, ["", *traits, *place, row, days]))
    return claims
