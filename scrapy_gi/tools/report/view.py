"""What the report and the editor show of a wrapper on some pages, as JSON data for their script."""

from collections.abc import Sequence
from typing import Any

from scrapy.http import HtmlResponse

from scrapy_gi import induce
from scrapy_gi.crawl.navigation.trail import Trail
from scrapy_gi.crawl.sampling.diagnosis import EMPTY, NO_RESULTS, diagnose
from scrapy_gi.crawl.sampling.evidence import DOUBTFUL, says_no_results
from scrapy_gi.crawl.sampling.page import Page
from scrapy_gi.fields import Field
from scrapy_gi.fields.meaning.vocabulary import VOCABULARY, is_doubtful
from scrapy_gi.tools.cli import describe
from scrapy_gi.tools.cli.describe import fields_and_parts
from scrapy_gi.tools.cli.output import cell, columns_of
from scrapy_gi.tools.cli.terminal import many
from scrapy_gi.tools.report.figures import curve_html, grammar_html
from scrapy_gi.tools.report.marks import label_keys, marks_of, origin_of
from scrapy_gi.tools.report.snapshot import Snapshot
from scrapy_gi.wrapper.items import Record
from scrapy_gi.wrapper.redaction import redacted_data
from scrapy_gi.wrapper.sites import site_of
from scrapy_gi.wrapper.wrapper import Reading, Wrapper

_MOST_ROWS = 500  # of each page
#: The number that stands for a node which the copy lacks, such as one in the page's head.
_NOT_COPIED = -1
_LEAST_PROBABILITY = 0.1
_FINDS_NOTHING = (
    "The wrapper finds nothing here. If this is another site or kind of page, run the command without the wrapper. "
    "After a redesign, `scrapy gi learn WRAPPER PAGES -O WRAPPER` learns it again and keeps your edits."
)
_NO_FIGURE = '<p class="soft">None was learned.</p>'

#: A key of the records, and for sub-records one of their keys.
Key = tuple[str, ...]


def snapshot_of(reading: Reading) -> Snapshot:
    label_keys(reading)
    return Snapshot(reading.document, set(reading.nodes[_MOST_ROWS:]))


def view_of(responses: Sequence[HtmlResponse], readings: Sequence[Reading]) -> Any:
    """`readings` has one for each response. No secret in a URL gets into the view."""
    wrapper = readings[0].wrapper
    records = [record for reading in readings for record in reading.records]
    fields = fields_and_parts(wrapper.fields)
    owners = {_key(group, name): n for n, (group, each) in reversed(list(enumerate(fields))) for name in each.outputs}
    keys = [key for name in columns_of(records) for key in _keys(name, records)]
    view = {
        "title": site_of(responses[0].url) or "Saved pages",
        "summary": f"{describe.summary(wrapper)} {many(len(records), 'record')} on {many(len(readings), 'page')}.",
        "fields": [_field(group, field, wrapper, records) for group, field in fields],
        "columns": [{"name": ".".join(key), "field": owners.get(key)} for key in keys],
        "pages": [_page(response, reading, keys) for response, reading in zip(responses, readings, strict=True)],
        "lists": [
            {"count": many(each.records, "record"), "sample": each.sample, "option": describe.scope_option(each.scope)}
            for each in wrapper.alternatives
        ],
        "grammar": grammar_html(wrapper.grammar) if wrapper.grammar else _NO_FIGURE,
        "curve": curve_html(wrapper.curve) if wrapper.grammar else _NO_FIGURE,
    }
    return redacted_data(view)


def _key(group: Field | None, name: str) -> Key:
    return (group.name, name) if group else (name,)


def _keys(name: str, records: list[Record]) -> list[Key]:
    members = (member for record in records if isinstance(record.get(name), list) for member in record[name])
    return list(dict.fromkeys((name, key) for each in members if isinstance(each, dict) for key in each)) or [(name,)]


def _values(record: Record, key: Key) -> list[Any]:
    """The record's value, or one for each of its sub-records."""
    return [member.get(key[1]) for member in record.get(key[0], ())] if key[1:] else [record.get(key[0])]


def _field(group: Field | None, field: Field, wrapper: Wrapper, records: list[Record]) -> dict[str, Any]:
    key = _key(group, field.name)
    filled = [value is not None for record in records for value in _values(record, key)]
    slot = next(each for outer in wrapper.plan.slots for each in (outer, *outer.parts) if each.id in field.slots)
    return {
        "name": field.name,
        "label": ".".join(key),
        "group": group and group.name,
        "source": f"{field.slots} {field.format.piece}",
        "type": field.type,
        "fill": sum(filled) / max(1, len(filled)),
        "samples": describe.samples_of(field),
        "origin": origin_of(slot),
        "isDoubtful": is_doubtful(field) or not field.confidence,
        "confidence": field.confidence if field.name in VOCABULARY else 0,
        "evidence": field.evidence,
        "otherNames": [pair for pair in field.meanings if pair[0] != field.name and pair[1] >= _LEAST_PROBABILITY],
    }


def _page(response: HtmlResponse, reading: Reading, keys: list[Key]) -> dict[str, Any]:
    copy, plan, nodes = snapshot_of(reading), reading.wrapper.plan, reading.nodes[:_MOST_ROWS]
    fields = [field for _, field in fields_and_parts(reading.wrapper.fields)]
    used = {id for field in fields for id in field.slots}
    marks = marks_of(plan, [slot for slot in plan.slots if slot.id in used], nodes, reading.base)

    def numbers(field: Field, row: int) -> list[int]:
        found = next((marks[id][row] for id in field.slots if id in marks and marks[id][row]), [])
        return [number for node in found for number in copy.numbers_of(node) or [_NOT_COPIED]]

    return {
        "url": response.url,
        "html": copy.html,
        "count": len(reading.records),
        "notice": _notice(Page(response, "", Trail(response.url)), reading),
        "rows": [
            {
                "cells": ["\n".join(map(cell, _values(record, key))) for key in keys],
                "nodes": copy.numbers_of(node),
                "marks": [numbers(field, row) for field in fields],
            }
            for row, (node, record) in enumerate(zip(nodes, reading.records, strict=False))
        ],
    }


def _notice(page: Page, reading: Reading) -> str:
    """Why a crawl would take no records from the page and what to try, if it would take none."""
    wrapper = reading.wrapper
    if not reading.records:
        why = diagnose(page, wrapper.reason or "its records are not there")
        is_explained = why.is_obstacle or why == EMPTY
        # A page that has records of its own is no login or shell, whatever else it shows.
        if wrapper.kind != "none" and (not is_explained or induce([page.response]).kind == "list"):
            return _FINDS_NOTHING
        return f"No records on this page: {why.cause}. {why.advice}"
    if says_no_results(page, reading):
        return f"A crawl takes nothing from this page: {NO_RESULTS.cause}. {NO_RESULTS.advice}"
    if wrapper.support < DOUBTFUL:
        why = diagnose(page, "what it repeats looks like menus, teasers or prose")
        return f"These may not be records: {why.cause}. {why.advice}"
    return ""
