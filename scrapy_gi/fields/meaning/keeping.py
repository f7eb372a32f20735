"""How likely a column with no name from the vocabulary must be to be wanted, for it to be kept."""

from scrapy_gi.fields.meaning.candidate import Candidate
from scrapy_gi.fields.meaning.features import is_for_machines
from scrapy_gi.fields.meaning.layout import Layout, leads_to_documents
from scrapy_gi.fields.meaning.names import is_body
from scrapy_gi.wordlists import mentions

#: For each sort of column, the probability that it needs in a list and on a detail page. Losing data is worse than
#: keeping a column too many, so the plainest sorts need the least. A detail page shows much that is no data.
_LEAST_WANTED = {
    "labelled": (0.05, 0.15),
    "shown": (0.12, 0.35),
    "rare": (0.15, 0.4),
    "fixed, or one of many in one record": (0.3, 0.5),
    "unseen": (0.4, 0.3),
    "link, picture or nested key": (0.45, 0.45),
}


def least_wanted(candidate: Candidate, layout: Layout) -> float:
    if _is_plainly_data(candidate, layout):
        return 0
    return _LEAST_WANTED[_sort_of(candidate, layout)][layout.setting == "detail"]


def _sort_of(candidate: Candidate, layout: Layout) -> str:
    if candidate.form in ("link", "links", "image", "images") or candidate.is_data:
        return "link, picture or nested key"
    is_labelled = candidate.is_labelled or bool(candidate.caption or candidate.unit)
    if is_labelled and candidate.kind != "class" and (layout.setting == "detail" or not candidate.constant):
        return "labelled"
    if candidate.unseen:
        return "unseen"
    if candidate.constant or (len(candidate.rows) == 1 and layout.row_sets[candidate.rows] > 2):
        return "fixed, or one of many in one record"
    return "shown" if candidate.fill > 0.5 else "rare"


def _is_plainly_data(candidate: Candidate, layout: Layout) -> bool:
    """Whether the column is kept whatever the model says."""
    column = candidate.column
    if candidate.kind == "class":
        return candidate.type == "boolean"
    if layout.setting == "detail":
        return bool(column.itemprop) and is_body(candidate) and not (candidate.unseen or candidate.line)
    if candidate.constant:
        return len(layout.candidates) == 1
    if candidate.is_data:
        is_outermost = len(column.names) == 1 or column.inherited
        return is_outermost and candidate.type != "url" and not is_for_machines(candidate)
    return _offers_more(candidate, layout) if candidate.form == "link" else _is_shown_data(candidate, layout)


def _offers_more(link: Candidate, layout: Layout) -> bool:
    text = layout.link_texts.get(link)
    return link.fill > 0.5 and bool(leads_to_documents(link) or (text and mentions(text.first[:60], "wanted links")))


def _is_shown_data(text: Candidate, layout: Layout) -> bool:
    """Whether it is a table's column, or most records show it and it is an amount, a date or most of the record."""
    if text.unseen or text.kind not in ("text", "list", "group"):
        return False
    is_table_column = bool(text.label) and "td" in text.column.tags[:3] and not text.whole
    return is_table_column or (text.fill > 0.5 and (text.form in ("money", "date", "group") or len(layout.shown) < 3))
