"""Which differences between two sightings of a record are changes."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from scrapy_gi.fields.identity.lasting_urls import lasting_url
from scrapy_gi.fields.identity.stability import has_moving_name, is_state
from scrapy_gi.fields.values.relative import is_relative
from scrapy_gi.wrapper.field_request import COMPANIONS

_WORD = re.compile(r"\w+")
#: The query of a picture's URL holds a size, a signature or an expiry date.
_PICTURE = re.compile(r"[^?#]+\.(?:avif|gif|jpe?g|png|svg|webp)(?=\?)", re.IGNORECASE)


class Version(NamedTuple):
    """A record at one time. A field that has a type and no value was empty."""

    values: Mapping[str, Any]
    types: Mapping[str, str]
    #: Differs between two versions if the site was redesigned, or the record's fields are not the same.
    layout: int | None


@dataclass(frozen=True)
class Watch:
    #: GI_WATCH_FIELDS. If it is empty, all fields count but those that move by themselves.
    chosen: frozenset[str] = frozenset()
    #: From the wrapper: its checksum, its fields that move by themselves, and its site's volatile query parameters.
    design: int = 0
    moving: frozenset[str] = frozenset()
    volatile: tuple[str, ...] = ()

    def differences(self, old: Version, new: Version) -> dict[str, Any]:
        """The earlier values of the fields that differ, other than in tracking parameters or by having aged."""
        return {
            name: was
            for name in new.types
            if name in old.types
            and (was := old.values.get(name)) != (value := new.values.get(name))
            and self.lasting(was) != self.lasting(value)
            and not _has_aged(_field_of(name, new), old, new)
        }

    def changes(self, old: Version, new: Version, differences: dict[str, Any]) -> dict[str, Any]:
        """The earlier values of the watched fields that have changed."""
        if old.layout != new.layout:
            differences = {name: was for name, was in differences.items() if not _is_reworded(name, old, new)}
            differences |= _renamed_price(old, new)
        return {name: was for name, was in differences.items() if self.is_watched(name, new)}

    def is_watched(self, name: str, version: Version) -> bool:
        field = _field_of(name, version)
        if self.chosen:
            prices = (each for each in self.chosen if name == "currency" and version.types.get(each) == "money")
            return name in self.chosen or field in self.chosen or any(prices)
        return field not in self.moving and not (version.types[field] == "number" and has_moving_name(field))

    def lasting(self, value: Any) -> Any:
        """The value without the parts of its URLs that differ between visits."""
        if isinstance(value, str):
            if not value.startswith(("http://", "https://")):
                return value
            return picture[0] if (picture := _PICTURE.match(value)) else lasting_url(value, self.volatile)
        if isinstance(value, dict):
            return {name: self.lasting(part) for name, part in value.items() if not has_moving_name(name)}
        return [self.lasting(part) for part in value] if isinstance(value, list) else value


def _field_of(name: str, version: Version) -> str:
    """The field that a key such as `price_unit` belongs to."""
    stem, _, end = name.rpartition("_")
    return stem if f"_{end}" in COMPANIONS and stem in version.types else name


def _has_aged(field: str, old: Version, new: Version) -> bool:
    """Whether a date such as "3 days ago" has become "4 days ago", or the day itself."""
    was, text = (each.values.get(f"{field}_text") or each.values.get(field) for each in (old, new))
    if field == "title" or not (isinstance(was, str) and is_relative(was)):
        return False
    return new.types[field] == "date" or (isinstance(text, str) and is_relative(text))


def _is_reworded(name: str, old: Version, new: Version) -> bool:
    """Whether a field's difference may come from a redesign alone."""
    was, value, kind = old.values.get(name), new.values.get(name), new.types[name]
    if kind != old.types[name] or _field_of(name, new) != name:
        return True
    if kind == "money":
        return bool(old.values.get(f"{name}_unit") and not _same_words(old, new, f"{name}_unit"))
    if is_state(name):
        return _same_words(old, new, name)
    if was is None or value is None or kind in ("url", "list", "group"):
        return True
    if kind == "number":
        return not _same_words(old, new, f"{name}_unit")
    # A text may be cut short or get a label, a date may get its time, and two fields may have changed places.
    shorter, longer = sorted(("".join(_words(was)), "".join(_words(value))), key=len)
    return shorter in longer or was in new.values.values()


def _same_words(old: Version, new: Version, name: str) -> bool:
    return _words(old.values.get(name)) == _words(new.values.get(name))


def _words(value: Any) -> list[str]:
    return _WORD.findall(str(value).casefold())


def _renamed_price(old: Version, new: Version) -> dict[str, Any]:
    """If one money field has gone and one has come, they are the same, and it may have changed as it was renamed."""
    lost, added = (
        [name for name, kind in one.types.items() if kind == "money" and name not in other.types]
        for one, other in ((old, new), (new, old))
    )
    if len(lost) == len(added) == 1 and not any(
        kind == "money" and name in old.types for name, kind in new.types.items()
    ):
        was = old.values.get(lost[0])
        return {added[0]: was} if was != new.values.get(added[0]) else {}
    return {}
