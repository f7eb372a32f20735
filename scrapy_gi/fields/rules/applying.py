"""Applying rules to records."""

from __future__ import annotations

import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from time import thread_time

from scrapy_gi.fields.column import Sample
from scrapy_gi.fields.field import Field
from scrapy_gi.fields.rules.patterns import VALUE, compile_pattern
from scrapy_gi.fields.rules.rule import Context, Rule
from scrapy_gi.fields.rules.whole_numbers import whole_amount
from scrapy_gi.fields.values.formats import settle
from scrapy_gi.fields.values.locale import site_format

logger = logging.getLogger(__name__)

#: The CPU seconds that a rule may spend on one record, and on one page. Each character adds CHARACTER_SECONDS to both.
RECORD_SECONDS, PAGE_SECONDS, CHARACTER_SECONDS = 0.05, 0.25, 2e-6
#: Rules see this many characters of a record.
LONGEST_TEXT = 200_000
#: How many of a chunk's matches are compared, to tell whether it holds several values.
COMPARED = 8
SAMPLES = 5

_ADDRESS = re.compile(r"""(?:https?://|\bwww\.)[^\s<>"]*[^\s<>".,;:!?)']""")


class Chunk:
    """What rules see of a record: its texts in page order, and the absolute URLs of its links and pictures."""

    def __init__(self, pieces: Iterable[str], links: Iterable[str] = ()) -> None:
        texts = (" ".join(unicodedata.normalize("NFC", piece).split()) for piece in pieces)
        self.text = "\n".join(filter(None, texts))[:LONGEST_TEXT]
        self.pieces = self.text.split("\n")
        self.links = list(links)

    def addresses(self) -> list[str]:
        written = [f"https://{each}" if each.startswith("www.") else each for each in _ADDRESS.findall(self.text)]
        return list(dict.fromkeys([*self.links, *written]))


def values_of(rule: Rule, chunks: Sequence[Chunk]) -> list[str | None]:
    """For each of a page's records, the text that the rule's field converts. A boolean's is "yes" or "no"."""
    missing = "no" if rule.type == "boolean" else None
    return [None if found is None else found[0] if found else missing for found in _search(rule, chunks, 1)]


def ruled_field(rule: Rule, slot: int, values: Sequence[str | None], sample: Sample) -> Field | None:
    """The rule's field, given its values in the sample. None for a pack's rule that found nothing on this site."""
    found = [value for value in values if value]
    distinct = list(dict.fromkeys(found))
    if rule.bundled and (not found or (rule.type == "boolean" and "yes" not in found)):
        return None
    # A text is kept just as the rule matched it, so no label is learned from the values.
    format = settle(rule.type, [] if rule.type in ("text", "url") else distinct, site_format(sample))
    return Field(rule.name, rule.type, (slot,), format, len(found) / max(len(values), 1), tuple(distinct[:SAMPLES]))


def record_score(rules: Iterable[Rule], chunks: Sequence[Chunk]) -> float:
    """The mean number of rules that find exactly one value in a chunk. The candidate with the most is the record.

    The same value twice counts as one. Contexts with a piece number are ignored, as they presume a known record.
    """
    matched = 0
    for rule in rules:
        anywhere = Rule(rule.name, rule.type, tuple(context for context in rule.contexts if context.piece is None))
        matched += sum(len(set(found or ())) == 1 for found in _search(anywhere, chunks, COMPARED))
    return matched / max(len(chunks), 1)


def _search(rule: Rule, chunks: Sequence[Chunk], most: int) -> list[list[str] | None]:
    """Each chunk's first few values, or None where time ran out. One slow record doesn't stop the others."""
    deadline = thread_time() + PAGE_SECONDS + CHARACTER_SECONDS * sum(len(chunk.text) + 100 for chunk in chunks)
    results: list[list[str] | None] = []
    for chunk in chunks:
        stop = min(deadline, thread_time() + RECORD_SECONDS + CHARACTER_SECONDS * len(chunk.text))
        try:
            each = (list(islice(_matches(rule, context, chunk, stop), most)) for context in rule.contexts)
            results.append(next(filter(None, each), []))
        except (TimeoutError, MemoryError):
            results.append(None)
    if skipped := results.count(None):
        logger.warning(
            "The rule for %r took too long on %d of %d records, which lack that field. Look for a repeat inside a "
            "repeat, such as (a+)+, in its pattern.",
            *(rule.name, skipped, len(chunks)),
        )
    return results


def _matches(rule: Rule, context: Context, chunk: Chunk, stop: float) -> Iterator[str]:
    if context.piece is None:
        texts = chunk.addresses() if rule.type == "url" else [chunk.text]
    else:
        texts = (chunk.addresses() if rule.type == "url" else chunk.pieces)[context.piece - 1 : context.piece]
    pattern = compile_pattern(context.pattern or ".+")
    for text in texts:
        if (seconds := stop - thread_time()) <= 0:
            raise TimeoutError
        for found in pattern.finditer(text, timeout=seconds):
            # In `{\d+} beds|studio` the second alternative has no braces, and is the value as a whole.
            start, end = found.span(VALUE if found.groupdict().get(VALUE) is not None else 0)
            if value := " ".join(text[start:end].split()):
                if rule.type in ("number", "money"):
                    yield " ".join(whole_amount(text, start, end, rule.type == "money").split())
                else:
                    yield "yes" if rule.type == "boolean" else text if rule.type == "url" else value
            elif thread_time() > stop:
                raise TimeoutError
