"""The sites from which commit c17c5f9 learned the wrappers in this folder, and whose records it wrote beside them.

Each function gives one page. Pages 1 to 3 were the sample, and the records are those of page 4.
"""

from tests.template.pages import card, link, listing, page, things


def facts(number):
    """Keyed facts, a list, lines, and bare siblings of which a later record lacks one."""

    def extra(t):
        keyed = f"<li>{t.rooms} rooms</li>" * (t.n % 3 > 0) + f"<li>{t.area} m²</li>"
        labelled = f"<dt>Floors</dt><dd>{t.rooms}</dd>" * (t.n % 2) + f"<dt>Owner</dt><dd>{t.name} Ltd</dd>"
        tags = "".join(f"<i>{tag}</i>" for tag in t.tags)
        is_whole = (number, t.n) != (4, 2)
        bare = f"<span>{t.tags[0].title()} Road</span>" * is_whole + f"<span>{t.area * 3}</span>"
        lines = f"{t.name}<br>" * is_whole + t.day
        return f'<ul>{keyed}</ul><dl>{labelled}</dl><div class="tags">{tags}</div><div>{bare}</div><p>{lines}</p>'

    advert = '<div class="card"><p class="blurb">Your advert here</p></div>' * (number == 4)
    return listing([*(card(thing, extra(thing)) for thing in things(6, number)), advert], number)


def units(number):
    """Records that span siblings, under headings."""
    rows = [
        f"<h2>Week {t.id}</h2>" * (t.n % 3 == 0) + f"<h3>{link(t)}</h3><p>{t.text}</p><b>£{t.price}</b><hr>"
        for t in things(6, number)
    ]
    return listing(rows, number)


def groups(number):
    def offers(t):
        names = ["Hardback", "Paperback", "Audio"][t.n % 3 :]
        return "".join(f"<li><span>{name}</span><span>£{t.area + n}</span></li>" for n, name in enumerate(names))

    return listing((card(thing, f"<ul>{offers(thing)}</ul>") for thing in things(6, number)), number)


def rules(number):
    extra = "<p>It has {0.rooms} bedrooms. Call 020-722-{0.id} today.</p>"
    return listing((card(thing, extra.format(thing)) for thing in things(6, number)), number)


def detail(number):
    [t] = things(1, number)
    rows = f"<tr><th>Rooms</th><td>{t.rooms}</td></tr><tr><th>Owner</th><td>{t.name}</td></tr>"
    main = f'<h1>{t.title}</h1><img src="/p/{t.id}.jpg"><p class="price">£{t.price}</p><p>{t.text}</p>'
    return page(f"{main}<table>{rows}</table>", number, f'<meta property="og:description" content="{t.name} sells">')


def tail(number):
    """A long footer, which that commit noted in a section of its own."""
    footer = "".join(
        f"<p>Paragraph of the small print, which is the same on each page. {'x' * 900}</p>" for _ in "x" * 40
    )
    return page(
        f'<div class="results">{"".join(map(card, things(6, number)))}</div><div id="law">{footer}</div>', number
    )


SITES = (facts, units, groups, rules, detail, tail)
