"""A list that has a single record, as a search with one result does. Nothing repeats, so its place must show it."""

from scrapy_gi.template.pooling import Pool
from scrapy_gi.template.records.asides import leads_to_a_page
from scrapy_gi.template.records.candidates import CandidateList
from scrapy_gi.template.records.subject import Subject
from scrapy_gi.template.records.wording import is_named
from scrapy_gi.template.tree import TEXT, Node, likeness

CONTAINER_TAGS = frozenset(["dl", "ol", "table", "tbody", "ul"])
MEMBER_TAGS = frozenset(["a", "article", "li", "tr"])
#: A child that holds this share of a container is its one record, beside a heading or a count.
_SHARE_OF_CONTAINER = 0.7
#: The record must hold this share of the text that follows the page's heading.
_SHARE_OF_PAGE = 0.2
_LARGEST_RECORD = 400  # in nodes
_MOST_LINKS = 15
_ALIKE = 0.6
_TITLES = "h2, h3, h4, h5, [class*=title i], [class*=name i]"


def sole_records(subjects: list[Subject]) -> CandidateList | None:
    """The candidate with each page's one record, if every page has one in the same kind of element."""
    records: list[Node] = []
    for subject in subjects:
        record = _on_page(subject)
        if record is None or (records and record.tag != records[0].tag):
            return None
        records.append(record)
    return CandidateList(records, Pool(records))


def _on_page(subject: Subject) -> Node | None:
    least = _SHARE_OF_PAGE * sum(node.weight for node in subject.texts[subject.start :])
    for node in subject.walk():
        if node.weight >= least and (node.tag in CONTAINER_TAGS or is_named(node, "list marks")):
            record = sole_record(node)
            is_shown_apart = record is not node and record not in subject.frame and not record.hidden
            if is_shown_apart and _is_a_result(record, subject):
                return record
    return None


def _is_a_result(record: Node, subject: Subject) -> bool:
    """Whether it is a card with a linked title and some other value, and has nothing like it beside it."""
    if record.extent > _LARGEST_RECORD or record.parent is None or subject.aside_around(record):
        return False
    like = (node for node in record.parent.children if node.size and node.tag == record.tag and node is not record)
    if any(likeness(node.features, record.features) > _ALIKE for node in like):
        return False
    links = [node for node in record.walk() if node.tag == "a" and leads_to_a_page(node.element.attr("href") or "")]
    targets = _title_targets(links) if len(links) <= _MOST_LINKS else set()
    return len(targets) == 1 and not subject.is_own_link(targets.pop()) and len(record.texts()) > 1


def _title_targets(links: list[Node]) -> set[str]:
    """Where the titles lead. A link is a title if it is marked as one, or if a picture leads to the same place."""
    pictured = {link.element.attr("href") for link in links if link.element.select_one("img")}
    worded = {link: link.element.attr("href") or "" for link in links if link.size}
    return {href for link, href in worded.items() if href in pictured or link.first_text().element.closest(_TITLES)}


def sole_record(node: Node) -> Node:
    """The element that will repeat when this container holds more than one record."""
    while node.tag not in MEMBER_TAGS:
        child = max(node.children, key=lambda child: child.weight, default=node)
        is_composite = sum(bool(part.weight) for part in child.walk() if not part.children) > 1
        is_most = child.weight >= _SHARE_OF_CONTAINER * node.weight and is_composite
        if child is node or child.tag == TEXT or not (is_most or node.tag in CONTAINER_TAGS):
            break
        node = child
    return node
