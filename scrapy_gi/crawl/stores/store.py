"""What every store does: loading and saving wrappers, without overwriting another worker's or a user's."""

from __future__ import annotations

import dataclasses
import hashlib
import itertools
import logging
import re
from typing import TYPE_CHECKING

from scrapy_gi.errors import WrapperFileError

if TYPE_CHECKING:
    from scrapy_gi.wrapper.wrapper import Wrapper

logger = logging.getLogger(__name__)

#: Notes that say where in a store a wrapper came from. They are added when it is loaded, and never saved.
_PLACE_NOTES = ("template_id", "revision")
_LONGEST_NAME = 60  # characters, so that even four-byte ones leave room in a file name's 255 bytes
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def safe_name(name: str) -> str:
    """The name if it is safe as one part of a path or key, else a cleaned name with a digest that keeps it unique."""
    safe = re.sub(r"[^\w.-]|^\.|\.$", "_", name)
    if safe == name and 0 < len(name) <= _LONGEST_NAME and not _WINDOWS_DEVICE.match(name):
        return name
    return f"{_digest(name.encode(errors='backslashreplace'))[:8]}-{safe[: _LONGEST_NAME - 9].rstrip('.')}"


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


class Store:
    """Wrappers by spider, site and template. Calls block, and a store that fails logs a warning.

    This base class keeps nothing.
    """

    #: What the medium raises when it can't be used.
    _failures: tuple[type[Exception], ...] = (OSError,)

    def __init__(self) -> None:
        self._warned: set[str] = set()

    def load(self, spider: str, site: str) -> list[Wrapper]:
        """The site's wrappers, each with its "template_id" and "revision" among its notes."""
        place = safe_name(spider), safe_name(site)
        try:
            saved = self._read(*place)
        except self._failures as error:
            self._warn("read", f"Can't read wrappers from {self} ({error}). Sites will be learned afresh.")
            return []
        wrappers = (self._decode(*place, template, saved[template]) for template in sorted(saved))
        return [wrapper for wrapper in wrappers if wrapper is not None]

    def save(self, spider: str, site: str, template: str, wrapper: Wrapper) -> Wrapper:
        """Save the wrapper in place of the revision it came from, and return the wrapper to go on with.

        If another worker or the user has changed the template since, theirs is kept and returned.
        """
        try:
            return self._save(safe_name(spider), safe_name(site), safe_name(template), wrapper)
        except self._failures as error:
            self._warn(
                "write",
                f"Can't save wrappers to {self} ({error}). The crawl goes on, but the next one will have to learn "
                "them again. Set GI_STORE to a place that can be written.",
            )
            return dataclasses.replace(wrapper, notes={**wrapper.notes, "template_id": template})

    def load_note(self, spider: str, name: str) -> bytes | None:
        """What the spider's crawls have noted beside their wrappers: ids that records share, or a site's routes."""
        try:
            return self._read_note(safe_name(spider), safe_name(name))
        except self._failures as error:
            self._warn("read", f"Can't read from {self} ({error}).")
            return None

    def save_note(self, spider: str, name: str, data: bytes) -> None:
        try:
            self._write_note(safe_name(spider), safe_name(name), data)
        except self._failures as error:
            self._warn("write", f"Can't save to {self} ({error}). The next crawl will lack this one's {name}.")

    def _save(self, spider: str, site: str, wanted: str, wrapper: Wrapper) -> Wrapper:
        notes = {name: note for name, note in wrapper.notes.items() if name not in _PLACE_NOTES}
        data = dataclasses.replace(wrapper, notes=notes).to_json()
        spares = (safe_name(f"{wanted}-{number}") for number in itertools.count(2))
        template = wanted
        while True:
            current = self._read(spider, site).get(template)
            if current is None or _digest(current) == wrapper.notes.get("revision"):
                if current == data or self._swap(spider, site, template, current, data):
                    return _placed(wrapper, template, data)
            elif (rival := self._decode(spider, site, template, current)) is not None:
                return rival
            else:
                template = next(spares)  # A file that can't be read is never overwritten.

    def _decode(self, spider: str, site: str, template: str, data: bytes) -> Wrapper | None:
        # Imported here, so that opening a store adds nothing to a crawl's start-up.
        from scrapy_gi.wrapper.continuity import remember
        from scrapy_gi.wrapper.wrapper import Wrapper

        try:
            return _placed(remember(Wrapper.from_json(data)), template, data)
        except WrapperFileError as error:
            where = self._describe(spider, site, template)
            self._warn(where, f"The wrapper {where} can't be used, and is left as it is. Mend or delete it: {error}")
            return None

    def _warn(self, topic: str, message: str) -> None:
        if topic not in self._warned:
            self._warned.add(topic)
            logger.warning(message)

    def _read(self, spider: str, site: str) -> dict[str, bytes]:
        """The site's saved wrappers, by template."""
        return {}

    def _swap(self, spider: str, site: str, template: str, expected: bytes | None, data: bytes) -> bool:
        """In one step, put `data` in the place of `expected` and keep that. False if something else is there."""
        return True

    def _read_note(self, spider: str, name: str) -> bytes | None:
        return None

    def _write_note(self, spider: str, name: str, data: bytes) -> None:
        pass

    def _describe(self, spider: str, site: str, template: str) -> str:
        """Where a user finds that wrapper."""
        return template


def _placed(wrapper: Wrapper, template: str, data: bytes) -> Wrapper:
    return dataclasses.replace(wrapper, notes={**wrapper.notes, "template_id": template, "revision": _digest(data)})
