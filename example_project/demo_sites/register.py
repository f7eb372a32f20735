"""A property register from another age: nested tables, no classes, two rows a home, and an offset in the URL."""

from dataclasses import replace
from html import escape
from urllib.parse import parse_qsl, urlsplit

from .homes import Home, generate_homes

HEADINGS = ["Property", "Address", "Bedrooms", "Price", "Date listed"]


def _stock() -> list[Home]:
    """About half of these homes are on the agency's site too, some at a higher price."""
    homes = [home for home in generate_homes(300)[180:] if home.price]
    return [replace(home, price=home.price - 2000 * (home.id % 3), old_price=None) for home in homes]


class Register:
    """`page(path)` is the site. Its host differs from the agency's in name, which makes it another site."""

    host, port, start = "localhost", 8472, "/cgi-bin/search"

    def __init__(self, homes: list[Home] | None = None, per_page: int = 25):
        self.homes = _stock() if homes is None else homes
        self.per_page = per_page
        self._by_path = {self.path_of(home): home for home in self.homes}

    @staticmethod
    def path_of(home: Home) -> str:
        return f"/cgi-bin/show?ref=WR{home.id}"

    def page(self, path: str) -> str | None:
        url = urlsplit(path)
        offset = dict(parse_qsl(url.query)).get("start", "0")
        if url.path in ("/", self.start) and offset.isdecimal():
            return self.list_page(int(offset))
        return self.detail_page(self._by_path[path]) if path in self._by_path else None

    def list_page(self, offset: int) -> str:
        homes = self.homes[offset : offset + self.per_page]
        rows = "".join(
            f"""<TR BGCOLOR={"#EEEEDD" if place % 2 else "#FFFFFF"}>
<TD><A HREF="{self.path_of(home)}"><B>{home.kind.capitalize()} in {escape(home.district)}</B></A>
<TD>{escape(home.address)}
<TD ALIGN=center>{home.bedrooms}<TD ALIGN=right>GBP {home.price:,}<TD>{home.listed:%d/%m/%Y}
<TR><TD COLSPAN=5><FONT SIZE=2>{escape(home.description)}</FONT>"""
            for place, home in enumerate(homes)
        )
        pager = " | ".join(
            f"<B>{number}</B>" if start == offset else f'<A HREF="search?start={start}">{number}</A>'
            for number, start in enumerate(range(0, len(self.homes), self.per_page), 1)
        )
        head = "".join(f"<TH>{heading}" for heading in HEADINGS)
        return _layout(f"""<P>Entries {offset + 1} to {offset + len(homes)} of {len(self.homes)}
<TABLE CELLPADDING=4 WIDTH=100%><TR BGCOLOR=#CCCC99>{head}{rows}</TABLE><CENTER>Page: {pager}</CENTER>""")

    def detail_page(self, home: Home) -> str:
        facts = {
            "Reference": f"WR{home.id}",
            "Year built": home.built,
            "Energy rating": home.energy_rating,
            "Latitude": home.latitude,
            "Longitude": home.longitude,
        }
        rows = "".join(f"<TR><TD><B>{name}:</B><TD>{value}" for name, value in facts.items())
        return _layout(f"<H2>{escape(home.address)}</H2><P>{escape(home.description)}<TABLE>{rows}</TABLE>")


def _layout(body: str) -> str:
    menu = "<BR>".join(f'<A HREF="/{name.lower()}.htm">{name}</A>' for name in ["Search", "Notices", "Fees", "Help"])
    return f"""<HTML LANG=en-GB><TITLE>Wrackmouth Property Register</TITLE><BODY BGCOLOR=#FFFFF0>
<TABLE WIDTH=900><TR><TD COLSPAN=2><H1>Wrackmouth Property Register</H1><HR>
<TR VALIGN=top><TD WIDTH=120>{menu}<TD>{body}</TABLE><HR><I>Best viewed at 800 x 600</I>"""
