"""The payload of Nuxt 3, in devalue's format: one flat array, in which containers hold the indexes of their members."""

from typing import Any


def unflattened(table: Any) -> Any:
    """The value at index 0. A member that is used twice is shared and not copied, so nothing can expand."""
    if not isinstance(table, list):
        raise ValueError("the payload is not an array")
    values: list[Any] = [
        {} if devalue_tag(entry) in ("Map", "null") else type(entry)() if isinstance(entry, list | dict) else entry
        for entry in table
    ]

    def value_at(index: Any) -> Any:
        for _ in range(20):
            if type(index) is not int or not 0 <= index < len(table):
                break  # negative indexes stand for undefined, NaN and their like
            tag = devalue_tag(table[index])
            if tag in ("", "Set", "Map", "null"):
                return values[index]
            index = table[index][1] if len(table[index]) > 1 else None
            if tag in ("Date", "BigInt", "URL", "Object") and isinstance(index, str):
                return index
        return None

    for entry, value in zip(table, values, strict=True):
        tag = devalue_tag(entry)
        if isinstance(entry, dict):
            value.update((key, value_at(index)) for key, index in entry.items())
        elif tag in ("Map", "null"):
            keys = (value_at(key) if tag == "Map" else key for key in entry[1::2])
            pairs = zip(keys, map(value_at, entry[2::2]), strict=False)
            value.update((str(key), member) for key, member in pairs if isinstance(key, str | int))
        elif isinstance(entry, list) and tag in ("", "Set"):
            value.extend(map(value_at, entry[bool(tag) :]))
    return value_at(0)


def devalue_tag(entry: Any) -> str:
    """The type that an entry such as ["Date", "2024-01-01"] or ["Reactive", 4] names."""
    return entry[0] if isinstance(entry, list) and entry and isinstance(entry[0], str) else ""
