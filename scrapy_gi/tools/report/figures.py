"""The report's two figures: the grammar, and the search's quality curve, as in Hong & Clark's Fig. 3."""

from collections.abc import Sequence
from html import escape
from math import ceil, floor, log10

from scrapy_gi.grammar import Grammar, Nonterminal

_WIDTH, _HEIGHT = 520, 240
_LEFT, _RIGHT, _TOP, _BOTTOM = 68, 14, 12, 40
_COLOURS = ("#5d6b7a", "#1f6feb", "#d9730d", "#1a9e63", "#a347d1", "#d6336c", "#0c9db0")


def grammar_html(grammar: Grammar) -> str:
    def symbol(each: object) -> str:
        tag = "b" if isinstance(each, Nonterminal) else "em" if each == "text" else "span"
        return f"<{tag}>{escape(str(each))}</{tag}>"

    rows = []
    for head in dict.fromkeys([grammar.start, *grammar.rules]):
        for number, (body, probability) in enumerate(grammar.rules[head].items()):
            rows.append(
                f"<tr><th>{'' if number else symbol(head)}</th><td>{'|' if number else '→'}</td>"
                f'<td>{" ".join(map(symbol, body)) or "ε"}</td><td class="number soft">{probability:.2f}</td></tr>'
            )
    return f'<table>{"".join(rows)}</table><p class="soft">Its complexity is {grammar.complexity:,.1f} bits.</p>'


def curve_html(curve: Sequence[tuple[str, float]]) -> str:
    if len(curve) < 2:
        return '<p class="soft">The search took no step: the records were as simple as they get.</p>'
    costs = [cost for _, cost in curve]
    across, up = _ticks(len(curve) - 1), _ticks(max(costs))
    kinds = dict.fromkeys(kind for kind, _ in curve)
    colours = {kind: _COLOURS[number % len(_COLOURS)] for number, kind in enumerate(kinds)}

    def x(step: float) -> float:
        return round(_LEFT + (_WIDTH - _LEFT - _RIGHT) * step / across[-1], 1)

    def y(cost: float) -> float:
        return round(_HEIGHT - _BOTTOM - (_HEIGHT - _TOP - _BOTTOM) * max(cost, 0) / up[-1], 1)

    points = " ".join(f"{x(step)},{y(cost)}" for step, cost in enumerate(costs))
    shapes = [
        *(f'<path class="grid" d="M{x(0)} {y(tick)}H{x(across[-1])}"/>' for tick in up),
        *(f'<text x="{_LEFT - 8}" y="{y(tick) + 4}" text-anchor="end">{tick:,}</text>' for tick in up),
        *(f'<text x="{x(tick)}" y="{y(0) + 16}" text-anchor="middle">{tick:,}</text>' for tick in across),
        f'<text x="{x(across[-1] / 2)}" y="{_HEIGHT - 4}" text-anchor="middle">step</text>',
        f'<text transform="translate(11 {y(up[-1] / 2)}) rotate(-90)" text-anchor="middle">cost in bits</text>',
        f'<polyline points="{points}"/>',
        *(
            f'<circle cx="{x(step)}" cy="{y(cost)}" r="{3.5 if len(curve) < 80 else 2}" fill="{colours[kind]}">'
            f"<title>{step}: {escape(kind)}, {cost:,.1f} bits</title></circle>"
            for step, (kind, cost) in enumerate(curve)
        ),
    ]
    legend = "".join(
        f'<span><i style="background:{colour}"></i>{escape(kind)}</span>' for kind, colour in colours.items()
    )
    label = f"The cost goes from {costs[0]:,.0f} to {costs[-1]:,.0f} bits in {len(curve) - 1} steps."
    return (
        f'<p class="soft">{label}</p><svg viewBox="0 0 {_WIDTH} {_HEIGHT}" role="img" aria-label="{label}">'
        f'{"".join(shapes)}</svg><p class="legend">{legend}</p>'
    )


def _ticks(most: float) -> list[int]:
    """Round numbers from 0 to at least `most`."""
    most = max(most, 1)
    power = 10 ** max(0, floor(log10(most / 6)))
    step = next(power * factor for factor in (1, 2, 5, 10) if most <= 6 * power * factor)
    return [step * number for number in range(ceil(most / step) + 1)]
