"""What a crawl stores about a site's routes, so that the next one goes straight to the lists."""

from __future__ import annotations

import json
import time
from dataclasses import dataclass, field

from scrapy_gi.crawl.discovery.kinds import ItemKind
from scrapy_gi.crawl.discovery.site_links import Link

#: Groups of links that gave nothing are left alone for this long, and then tried again.
_UNPRODUCTIVE_SECONDS = 7 * 24 * 3600


@dataclass
class RouteNote:
    kind: ItemKind
    #: The lists that gave new items.
    lists: list[Link] = field(default_factory=list)
    #: The groups of links that gave nothing, and when a crawl last tried them all. It is 0 if none has.
    unproductive: list[str] = field(default_factory=list)
    explored: float = 0
    #: See `Catalogue.aliases`.
    aliases: dict[str, str] = field(default_factory=dict)

    def to_json(self, settings: str) -> bytes:
        return json.dumps({**vars(self), "kind": self.kind.to_data(), "settings": settings}).encode()

    @classmethod
    def from_json(cls, data: bytes | None, settings: str) -> RouteNote | None:
        """None if there is no note, or it is damaged or from other settings. A survey then replaces it."""
        try:
            saved = json.loads(data or b"{}")
            note = cls(ItemKind.from_data(saved["kind"]), aliases=dict(saved["aliases"]))
            if time.time() - saved["explored"] < _UNPRODUCTIVE_SECONDS:
                note.lists = [
                    Link(str(url), int(place), str(text), int(stage)) for url, place, text, stage in saved["lists"]
                ]
                note.unproductive, note.explored = list(saved["unproductive"]), saved["explored"]
            return note if saved["settings"] == settings else None
        except (ValueError, TypeError, KeyError, AttributeError):
            return None
