"""What a wrapper has learned, as one HTML file. Nothing from the crawled pages runs or loads in it."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from html import escape
from importlib.resources import files
from string import Template

from scrapy.http import TextResponse

from scrapy_gi.grammar import Grammar, Nonterminal
from scrapy_gi.tools.cli import describe
from scrapy_gi.tools.cli.output import cell, columns_of
from scrapy_gi.tools.cli.terminal import many
from scrapy_gi.tools.report.curve import curve_html
from scrapy_gi.tools.report.marks import marks_of
from scrapy_gi.tools.report.snapshot import snapshot
from scrapy_gi.wrapper.redaction import redacted
from scrapy_gi.wrapper.sites import site_of
from scrapy_gi.wrapper.wrapper import Reading, Wrapper

__all__ = ["report_html"]

_MOST_ROWS = 500  # of each page
_LONGEST_CELL = 300
#: Neighbours in this order are far apart on the colour wheel.
_HUES = (212, 28, 145, 330, 50, 268, 182, 2, 88, 300, 234, 164)


def report_html(wrapper: Wrapper, responses: Sequence[TextResponse]) -> str:
    readings = [wrapper.read(response) for response in responses]
    script, colours = _resource("page.js"), _colours(wrapper)
    # The policy holds for the pages' frames too. It lets this one script run, and nothing be fetched.
    allowed = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    records = sum(len(reading.records) for reading in readings)
    return Template(_resource("page.html")).substitute(
        policy=f"default-src 'none'; script-src 'sha256-{allowed}'; style-src 'unsafe-inline'; img-src data:; "
        "base-uri 'none'; form-action 'none'",
        title=escape(site_of(responses[0].url) or "Saved pages"),
        summary=escape(f"{describe.summary(wrapper)} {many(records, 'record')} on {many(len(readings), 'page')}."),
        style=_resource("page.css") + colours,
        tabs="".join(_tabs(responses, readings)),
        frames="".join(_frames(readings, _resource("marks.css") + colours)),
        fields="".join(_field_rows(wrapper)),
        table=_table(wrapper, readings),
        grammar=_grammar(wrapper.grammar) if wrapper.grammar else '<p class="soft">None was learned.</p>',
        curve=curve_html(wrapper.curve) if wrapper.grammar else '<p class="soft">There was none.</p>',
        others="".join(_other_lists(wrapper)) or '<p class="soft">None.</p>',
        script=script,
    )


def _resource(name: str) -> str:
    return files(__name__).joinpath(name).read_text("utf-8")


def _colours(wrapper: Wrapper) -> str:
    """A node that feeds several fields has the first one's colour."""
    numbers = reversed(range(len(wrapper.fields)))
    return "".join(f'[data-gi-field~="{number}"]{{--gi-hue:{_HUES[number % len(_HUES)]}}}' for number in numbers)


def _tabs(responses: Sequence[TextResponse], readings: list[Reading]) -> Iterator[str]:
    for number, (response, reading) in enumerate(zip(responses, readings, strict=True)):
        count = many(len(reading.records), "record")
        yield f'<button data-url="{escape(redacted(response.url))}" title="{count}">{number + 1}</button>'


def _frames(readings: list[Reading], style: str) -> Iterator[str]:
    # With no allow-scripts, a frame runs nothing. Having the same origin only lets the report scroll it.
    for number, reading in enumerate(readings):
        page = escape(redacted(snapshot(reading.document, marks_of(reading, _MOST_ROWS), style)))
        hidden = " hidden" * bool(number)
        yield f'<iframe sandbox="allow-same-origin" title="Page {number + 1}" srcdoc="{page}"{hidden}></iframe>'


def _field_rows(wrapper: Wrapper) -> Iterator[str]:
    for number, field in enumerate(wrapper.fields):
        samples = [redacted(sample) for sample in describe.samples_of(field)]
        yield (
            f'<tr data-gi-field="{number}"><th><span class="chip">{escape(field.name)}</span></th><td>{field.type}</td>'
            f'<td class="number">{field.fill:.0%}</td>'
            f'<td class="sample" title="{escape(chr(10).join(samples))}">{escape("".join(samples[:1]))}</td></tr>'
        )


def _table(wrapper: Wrapper, readings: list[Reading]) -> str:
    names = columns_of([record for reading in readings for record in reading.records[:_MOST_ROWS]])
    if not names:
        return '<p class="soft">No records.</p>'
    owners = {key: number for number, field in reversed(list(enumerate(wrapper.fields))) for key in field.outputs}
    head = "".join(
        f'<th data-gi-field="{owners.get(name, "")}"><span class="chip">{escape(name)}</span></th>' for name in names
    )
    rows = []
    for page, reading in enumerate(readings):
        for number, record in enumerate(reading.records[:_MOST_ROWS]):
            values = dict(record)
            cells = "".join(_cell(values.get(name), record.fields[name]["type"]) for name in names)
            rows.append(f'<tr data-page="{page}" data-record="{number}"><td class="soft">{page + 1}</td>{cells}</tr>')
    is_cut = any(len(reading.records) > _MOST_ROWS for reading in readings)
    caption = f'<caption class="soft">The report shows the first {_MOST_ROWS} records of each page.</caption>' * is_cut
    head = f'<thead><tr><th class="soft">page</th>{head}</tr></thead>'
    return f'<table id="records">{caption}{head}<tbody>{"".join(rows)}</tbody></table>'


def _cell(value: object, type: str) -> str:
    text = redacted(cell(value))[:_LONGEST_CELL]
    title = f' title="{escape(text)}"' if len(text) > 30 else ""
    return f'<td class="{"number" if type in ("money", "number") else type}"{title}>{escape(text)}</td>'


def _grammar(grammar: Grammar) -> str:
    def symbol(each: object) -> str:
        tag = "b" if isinstance(each, Nonterminal) else "em" if each == "text" else "span"
        return f"<{tag}>{escape(redacted(str(each)))}</{tag}>"

    rows = []
    for head in dict.fromkeys([grammar.start, *grammar.rules]):
        for number, (body, probability) in enumerate(grammar.rules[head].items()):
            rows.append(
                f"<tr><th>{'' if number else symbol(head)}</th><td>{'|' if number else '→'}</td>"
                f'<td>{" ".join(map(symbol, body)) or "ε"}</td><td class="number soft">{probability:.2f}</td></tr>'
            )
    legend = f"Complexity {grammar.complexity:,.1f} bits. S is the page; each alternative has its probability."
    return f'<p class="soft">{legend}</p><table id="grammar">{"".join(rows)}</table>'


def _other_lists(wrapper: Wrapper) -> Iterator[str]:
    for each in wrapper.alternatives:
        yield (
            f"<p>{many(each.records, 'record')}, such as “{escape(redacted(each.sample))}”<br>"
            f"<code>{escape(describe.scope_option(each.scope))}</code></p>"
        )
