"""The features of links and pictures."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import takewhile

from scrapy_gi.fields.meaning.candidate import Candidate
from scrapy_gi.fields.meaning.layout import Layout, is_action_link, leads_elsewhere, leads_to_documents
from scrapy_gi.wordlists import mentions, terms, words

_API = re.compile(r"[/.]api[/.-]|/v\d/|json\b")


def link_features(link: Candidate, layout: Layout) -> Iterator[str]:
    own, text = (link, *link.members), layout.link_texts.get(link)
    features = {
        "it is the record's main link": layout.main_link in own,
        "the heading leads there": layout.lead and layout.link_of(layout.lead) in own,
        "it leads to documents": leads_to_documents(link),
        "it leads to other sites": leads_elsewhere(link),
        "it does something": is_action_link(link),
        "its address spells the heading": layout.lead and _spells(link, layout.lead),
        "it leads to an API": link.is_data and _API.search(link.first),
        "it has no text": text is None,
        "its text never changes": text and text.constant,
        "its text offers more": text and mentions(text.first[:60], "wanted links"),
    }
    return (feature for feature, holds in features.items() if holds)


def _spells(link: Candidate, heading: Candidate) -> bool:
    """Whether the link's addresses have the heading's words, as a slug does."""
    rows = [row for row in link.first_rows[:3] if row in heading.rows]
    shared = (set(heading.wording(row).split()) & set(link.wording(row).split()) for row in rows)
    return 2 * sum(sum(len(word) > 3 for word in each) > 1 for each in shared) > len(rows)


def picture_features(picture: Candidate, layout: Layout) -> Iterator[str]:
    first = picture.raw if isinstance(picture.raw, str) else picture.raw[0]
    shared = [head.get("og:image", "").rpartition("/")[2] or "\0" for head in layout.heads]
    is_list = picture.form == "images"
    features = {
        "it is drawn": first.partition("?")[0].endswith((".svg", ".gif", ".ico")),
        "it is a PNG": ".png" in first,
        "its address calls it an icon": not terms("icons").isdisjoint(words(first[-100:])),
        "the page offers it for sharing": any(file in url for file in shared for url in picture.some),
        "it has one picture a record": is_list and all(len(set(urls)) == 1 for urls in picture.values if urls),
    }
    yield from (feature for feature, holds in features.items() if holds)
    yield from _beside_other_pictures(picture, layout)
    yield from _alt(picture, layout)


def _beside_other_pictures(picture: Candidate, layout: Layout) -> Iterator[str]:
    """A second view is in the main picture's folder, and a logo is elsewhere and recurs."""
    others = [other for other in layout.pictures if other is not picture and other not in picture.members]
    for other in others:
        if _folder(other) == _folder(picture) and not other.rows.isdisjoint(picture.rows):
            yield f"a like picture comes {'before' if other.column.slot < picture.column.slot else 'after'}"
    most = max((len(other.distinct) for other in others), default=0)
    if others and len(picture.distinct) >= most:
        yield "no picture varies more"
    elif len(picture.distinct) < 0.8 * most:
        yield "another picture varies more"


def _folder(picture: Candidate) -> list[str]:
    paths = [urls.partition(", ")[0].split("/")[:-1] for urls in picture.some]
    return [steps[0] for steps in takewhile(lambda steps: len(set(steps)) == 1, zip(*paths, strict=False))]


def _alt(picture: Candidate, layout: Layout) -> Iterator[str]:
    own, lead = picture.column, layout.lead
    alts = (each for each in layout.columns if each.column.attribute == "alt" and each.column.names == own.names)
    if alt := next((each for each in alts if abs(each.column.slot - own.slot) <= 2), None):
        if lead and layout.by_slot.get(alt.column.slot) in (lead, lead.whole or lead):
            yield "its alt is the heading"
        else:
            yield "its alt is fixed" if alt.constant else "its alt is another text"
