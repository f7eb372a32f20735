"""Siblings that say what they are (`Rooms: 3`, `80 m²`, an icon) are told apart by that, never by position."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise

from scrapy_gi.documents.text import INLINE, KEYS, label_of, wording
from scrapy_gi.extraction.plan import Key
from scrapy_gi.template.structure.running_text import Strings, is_label
from scrapy_gi.template.tree import TEXT, Node

_LONGEST_FACT = 60
_LONGEST_KEY = 30
_MOST_TEXTS = 3
_MOST_KEYS = 200
_LONGEST_VALUE = 100  # nodes
_DIGIT = re.compile(r"\d")
#: The words in a code, a date or a line of several facts are no unit.
_NO_AMOUNT = re.compile(r"\d{5}|\d\D+(?:19|20)\d\d|\d:\d\d|\w [|·•] \w")


@dataclass(frozen=True)
class Keying:
    key: Key
    keys: tuple[str, ...]
    other: bool = False


def labelled_values(strings: Strings, siblings: list[list[Node]]) -> dict[Node, tuple[Keying, list[Node]]]:
    """Labels that stand before their values, as in `dt dd dt dd`: each one's key, and the value's nodes."""
    labels = {node for string in strings.values() for node in string if _is_marked_label(node)}
    labels.update(node for kind in siblings if _are_unmarked_labels(kind, strings) for node in kind)
    if not any(sum(node in labels for node in string) > 1 for string in strings.values()):
        return {}
    if all(_has_labels_last(string, labels) for string in strings.values()):
        return {}
    found = {}
    for string in strings.values():
        seen = {""}
        for index, label in enumerate(string):
            if label in labels and (key := KEYS["label"](label.element)) not in seen:
                seen.add(key)
                found[label] = (Keying("label", (key,)), _value(string[index + 1 : index + _LONGEST_VALUE], labels))
    return found


def _has_labels_last(string: list[Node], labels: set[Node]) -> bool:
    """Whether each label is shown under its value, as a statistic's is."""
    are_labels = [node in labels and not node.ends_with_colon for node in string if node.size]
    return are_labels == [False, True] * (len(are_labels) // 2)


def _value(following: list[Node], labels: set[Node]) -> list[Node]:
    """What follows a label up to the end of the line, or else the one block that follows it."""
    value: list[Node] = []
    for node in following:
        ends_line = node.tag != TEXT and node.tag not in INLINE and node.tag != "dd"
        if node in labels or (value and ends_line):
            break
        if node.weight:
            value.append(node)
            if ends_line:
                break
    return value


def _is_marked_label(node: Node) -> bool:
    return node.tag != TEXT and (is_label(node) or (node.tag == "dt" and 0 < node.size <= _LONGEST_KEY))


def _are_unmarked_labels(kind: list[Node], strings: Strings) -> bool:
    """Whether these siblings are labels without a colon: a few recurring words, each followed by a changing value."""
    if not 1 < len(strings) < len(kind) or any(not 0 < n.size <= _LONGEST_KEY or n.weight > 6 for n in kind):
        return False
    words = Counter(node.text for node in kind)
    recurring = sum(count for word, count in words.items() if count > 1 and wording(word) and not word[0].isdigit())
    return recurring >= 0.8 * len(kind) and len(words) > 1 and _precede_values(kind, strings, len(words))


def _precede_values(kind: list[Node], strings: Strings, labels: int) -> bool:
    members = set(kind)
    values = [b for string in strings.values() for a, b in pairwise(string) if a in members]
    distinct = {value.text for value in values if value not in members and value.size}
    units = {wording(value) for value in distinct}
    if len(units) == 1 and units != {""}:
        return False  # These are sub-records: `Hardback £12`, `Paperback £8`.
    return len(values) == len(kind) and members.isdisjoint(values) and len(distinct) > labels


def labelled_texts(strings: Strings) -> dict[Node, Keying]:
    """Lines of the form `Size: 10`, where instances have several."""
    labels = {node: label_of(node.text) for string in strings.values() for node in string if node.tag == TEXT}
    counts = Counter(label for node, label in labels.items() if label and not is_label(node))
    known = {label for label, count in counts.items() if 1 < count <= len(strings)}
    with_several = sum(sum(labels.get(node) in known for node in string) > 1 for string in strings.values())
    if with_several < 0.3 * len(strings):
        return {}
    return {node: Keying("label", (label,)) for node, label in labels.items() if label in known and not is_label(node)}


def keyed_facts(kind: list[Node], owners: dict[Node, int]) -> dict[Node, Keying]:
    """Those of some like siblings that have a key, by the way of reading keys that tells most of them apart."""
    facts = [node for node in kind if node.size]
    if not facts or facts[0].tag == "td":
        return {}
    instances = len({owners[node] for node in facts})
    best = _keyed_by("label", list(filter(_opens_with_label, facts)), owners, instances)
    if len(best) < 0.8 * len(facts):
        best = max(
            [best, *_unlabelled(facts, owners, instances)], key=lambda found: (len(found), len(set(found.values())))
        )
    keyings = Counter(best.values())
    if _position_serves(kind, best, owners) or _are_sub_records(best):
        return {}
    # A few facts that most instances have may stand among many tags.
    is_usual = len(keyings) > 1 and min(keyings.values()) >= 0.5 * instances
    is_enough = is_usual or len(best) >= (0.3 if facts[0].tag == "a" else 0.45) * len(facts)
    return best if is_enough and (len(keyings) > 1 or len(facts) <= 2 * instances) else {}


def _unlabelled(facts: list[Node], owners: dict[Node, int], instances: int) -> list[dict[Node, Keying]]:
    """The keyed facts for each kind of key. A key without a colon is trusted only among short, similar siblings."""
    small = [n for n in facts if n.size <= _LONGEST_FACT and (n.extent < 5 or len(_texts(n)) <= _MOST_TEXTS)]
    if len({(owners[node], node.features) for node in small}) >= len(small) - instances / 5:
        return []
    keys: tuple[Key, ...] = ("label", "unit", "caption", "icon") if any(n.extent > 2 for n in small) else ("unit",)
    return [_keyed_by(key, small, owners, instances) for key in keys]


def _position_serves(kind: list[Node], found: dict[Node, Keying], owners: dict[Node, int]) -> bool:
    """Whether every instance has the same row of facts, some without a unit. Position then tells them apart better."""
    rows: dict[int, list[Keying | None]] = defaultdict(list)
    for node in kind:
        keying = found.get(node)
        is_named = keying and (keying.key != "unit" or any(map(str.isalpha, keying.keys[0])))
        rows[owners[node]].append(keying if is_named else None)
    first, *others = rows.values()
    is_by_unit = all(keying.key == "unit" for keying in found.values())
    return is_by_unit and None in first and len(others) > 1 and all(row == first for row in others)


def _texts(node: Node) -> list[Node]:
    return [inner for inner in node.walk() if inner.tag == TEXT]


def _opens_with_label(node: Node) -> bool:
    first = node.first_text()
    has_value = first.size < node.size or not is_label(first)
    is_heading = any(child.tag in ("dt", "th") for child in node.children[:1])
    is_marked = (
        is_heading
        or label_of(first.text)
        or label_of(node.text if first.size < node.size <= 120 else "") == wording(first.text) != ""
    )
    return has_value and bool(is_marked) and (node.size <= 2 * _LONGEST_FACT or first.size <= _LONGEST_KEY)


def _keyed_by(key: Key, facts: list[Node], owners: dict[Node, int], instances: int) -> dict[Node, Keying]:
    groups: dict[str, list[Node]] = defaultdict(list)
    for node in facts:
        groups[KEYS[key](node.element)].append(node)
    groups.pop("", None)
    # A singular and its plural are one key. They start alike, and no instance has both.
    stems: dict[str, list[tuple[str, ...]]] = defaultdict(list)
    merged: dict[tuple[str, ...], list[Node]] = {}
    for word, nodes in sorted(groups.items(), key=lambda item: -len(item[1]))[:_MOST_KEYS]:
        mine = {owners[node] for node in nodes}
        alike = (words for words in stems[word[:3]] if key != "icon" and _is_inflection(word, words[0]))
        twin = next((words for words in alike if mine.isdisjoint(map(owners.get, merged[words]))), ())
        merged[(*twin, word)] = merged.pop(twin, []) + nodes
        stems[word[:3]] = [*(words for words in stems[word[:3]] if words != twin), (*twin, word)]
    found = {}
    for words, nodes in merged.items():
        once_each = len({owners[node] for node in nodes}) >= 0.9 * len(nodes)
        if once_each and len(words[0]) <= _LONGEST_KEY and _is_key(key, words, nodes, instances):
            found.update(dict.fromkeys(nodes, Keying(key, words)))
    return found


def _is_inflection(first: str, second: str) -> bool:
    stem = max(len(first), len(second)) - 2
    return stem >= 3 and first[:stem] == second[:stem]


def _is_key(key: Key, words: tuple[str, ...], nodes: list[Node], instances: int) -> bool:
    if key == "label" and _opens_with_label(nodes[0]):
        return True
    if len(nodes) < max(2, 0.1 * instances):
        return False
    # `pdf` and `reviews` lead somewhere else in each record. A tag leads to the same page wherever it stands.
    if nodes[0].tag == "a" and len({node.element.attr("href") for node in nodes}) > max(2, 0.8 * len(nodes)):
        return len(nodes) >= 0.3 * instances and key == "unit"
    # A key needs a value beside it. In a list of amenities, `Garden` is itself the value, and so is no key.
    texts = [node.text for node in nodes]
    if key == "icon":
        return len(set(texts)) > 1 or bool(_DIGIT.search(texts[0]))
    is_unit = key == "unit" or wording(texts[0]) in words
    values = [
        text
        for text in texts
        if (_DIGIT.search(text) and not _NO_AMOUNT.search(text)) or not (is_unit or wording(text) in words)
    ]
    return len(values) >= 0.8 * len(nodes)


def _are_sub_records(found: dict[Node, Keying]) -> bool:
    """`Hardback £12`, `Paperback £8`: one kind of value under several names is a group, not several facts."""
    rests = set()
    for node, keying in found.items():
        if keying.key != "label" or label_of(node.text):
            return False
        rests.add(wording(" ".join(list(node.element.stripped_strings)[1:])))
    return len(rests) == 1 and rests != {""} and len(set(found.values())) > 1
