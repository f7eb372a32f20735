"""What earlier crawls' records were called, so that records which share an id or link don't swap their ids."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import Any

import msgspec

from scrapy_gi.crawl.ids.traits import Traits
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.crawl.stores.store import Store
from scrapy_gi.fields.identity.record_id import digest
from scrapy_gi.wrapper.items import Record
from scrapy_gi.wrapper.wrapper import Wrapper

#: A record of an earlier crawl: the id that it was given, and its traits.
Holder = tuple[str, Traits]
#: Whether the present crawl has given an id to a record.
IsTaken = Callable[[str], bool]
#: By a digest of the site and the shared id: what was added to that id for each record, and its traits.
_Saved = dict[str, dict[str, Traits]]
_MOST_STORED = 50_000
_NOTE = "shared-ids"
_TRAITS_IN = itemgetter(*range(1, 1 + len(Traits._fields)))


@dataclass(slots=True, eq=False)
class IdClaim:
    """A record that needs an id."""

    record: Record
    #: The id that the wrapper makes for it, which other records may have too.
    own_id: str
    traits: Traits
    #: What the crawl keeps of the record: a list that starts with its id, once it has one, and its traits.
    entry: list[Any]
    #: The id that it is given.
    record_id: str = ""
    #: The entry of the crawl's first record with the same own id, unless that is this one.
    first: list[Any] | None = None
    #: Whether it is a list's record that the crawl has seen in a list before.
    is_repeat: bool = False
    #: Whether the database has found it by its values.
    is_recognised: bool = False


class IdMemory:
    """What is known of earlier crawls. This base class remembers nothing."""

    async def recall(self, site: str, own_ids: Collection[str]) -> Mapping[str, Sequence[Holder]]:
        """The earlier records that had these ids of their own."""
        return {}

    def recognise(
        self, page: Page, wrapper: Wrapper, claims: Sequence[IdClaim], is_taken: IsTaken
    ) -> Iterable[tuple[IdClaim, str]]:
        """The earlier ids of any of these records, whose traits match no earlier record's."""
        return ()

    def is_used(self, site: str, own_id: str, record_id: str) -> bool:
        """Whether an earlier record has this id, which is one that could be made from the own id."""
        return False

    def note_sharers(self, site: str, own_id: str, *entries: list[Any]) -> None:
        """Remember the ids and traits of the first record with an own id and of another, unless it keeps all."""

    async def close(self) -> None:
        """Save what was noted."""


class StoredIds(IdMemory):
    """The memory of a crawl without a database. It keeps only the ids that records share, in the wrappers' store."""

    def __init__(self, store: Store, spider: str) -> None:
        self._store, self._spider = store, spider
        self._earlier: _Saved | None = None
        self._noted: defaultdict[tuple[str, str], dict[str, Sequence[int]]] = defaultdict(dict)

    async def recall(self, site: str, own_ids: Collection[str]) -> Mapping[str, Sequence[Holder]]:
        if self._earlier is None:
            self._earlier = await asyncio.to_thread(self._load)
        found = ((own_id, self._earlier.get(digest(f"{site} {own_id}"))) for own_id in own_ids if self._earlier)
        return {own_id: [(own_id + end, traits) for end, traits in ends.items()] for own_id, ends in found if ends}

    def is_used(self, site: str, own_id: str, record_id: str) -> bool:
        if not self._earlier:
            return False
        return record_id.removeprefix(own_id) in self._earlier.get(digest(f"{site} {own_id}"), ())

    def note_sharers(self, site: str, own_id: str, *entries: list[Any]) -> None:
        ends = self._noted[site, own_id]
        for entry in entries[-1:] if ends else entries:  # The first record need only be noted once.
            ends[entry[0].removeprefix(own_id)] = _TRAITS_IN(entry)

    async def close(self) -> None:
        if self._noted:
            await asyncio.to_thread(self._save)

    def _load(self) -> _Saved:
        try:
            return msgspec.json.decode(self._store.load_note(self._spider, _NOTE) or b"{}", type=_Saved)
        except ValueError:
            return {}  # The file is damaged. Ids stay unique without it, and the next save replaces it.

    def _save(self) -> None:
        saved: dict[str, Any] = self._load()  # Another worker may have added to it since this crawl began.
        for (site, own_id), ends in self._noted.items():
            key = digest(f"{site} {own_id}")
            saved[key] = saved.pop(key, {}) | ends
        newest = dict(list(saved.items())[-_MOST_STORED:])
        self._store.save_note(self._spider, _NOTE, msgspec.json.encode(newest))
