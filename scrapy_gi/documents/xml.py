"""Decoding XML to the dicts and lists that JSON has, so that a feed is read like an API.

An attribute is the key `@name`, the text beside attributes is `#text`, and repeated children are a list.
"""

import re
from typing import Any

from lxml import etree  # type: ignore[import-untyped]

#: The key under which a dict keeps the element that it was made from, for selectors in XPath.
XML_ELEMENT = "#element"


def decode_xml(text: str) -> dict[str, Any]:
    """Raises ValueError for XML that declares entities, which may expand without end, or that nests too deeply."""
    if "<!ENTITY" in text and "<!ENTITY" in re.split(r"<\w", text, maxsplit=1)[0]:
        raise ValueError("it declares entities")
    # Feeds often hold bare ampersands and HTML's entities, which an XML parser would drop with the text around them.
    text = re.sub(
        r"(?s)<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!#\w+;|(?:amp|lt|gt|quot|apos);)",
        lambda found: "&amp;" if found[0] == "&" else found[0],
        text.lstrip("\ufeff \t\r\n"),
    )
    parser = etree.XMLParser(
        encoding="utf-8", recover=True, resolve_entities=False, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(text.encode(errors="replace"), parser)
    except etree.XMLSyntaxError as error:
        raise ValueError(str(error)) from None
    if problems := [each.message for each in parser.error_log if re.search("Excessive depth|too long", each.message)]:
        raise ValueError(problems[0])
    if root is None:
        raise ValueError("it has no element")
    return {xml_name(root): xml_value(root), XML_ELEMENT: root}


def xml_name(element: Any) -> str:
    name = str(element.tag).rpartition("}")[2]
    return f"{element.prefix}:{name}" if element.prefix else name


def xml_value(element: Any) -> Any:
    if not len(element) and not element.attrib:
        return element.text
    value = {f"@{name.rpartition('}')[2]}": stated for name, stated in element.items()}
    if element.get("type") == "xhtml" or (element.text or "").strip():
        return {**value, "#text": " ".join(element.itertext()), XML_ELEMENT: element}
    children: dict[str, list[Any]] = {}
    # Of an Atom entry's links, the one to its own page comes first.
    for child in sorted(element, key=lambda child: child.get("rel", "alternate") != "alternate"):
        children.setdefault(xml_name(child), []).append(xml_value(child))
    members = {name: found[0] if len(found) == 1 else found for name, found in children.items()}
    return {**value, **members, XML_ELEMENT: element}
