"""A portal's JSON API: nested records with prices in pence, beside a longer list of facets."""

import json
from collections import Counter
from urllib.parse import parse_qsl, urlsplit

from .homes import Home, generate_homes


class Portal:
    """`page(path)` is the site."""

    host, port, start = "127.0.0.1", 8473, "/api/homes"

    def __init__(self, homes: list[Home] | None = None, per_page: int = 20):
        self.homes = [home for home in generate_homes(160) if home.price] if homes is None else homes
        self.per_page = per_page

    def page(self, path: str) -> str | None:
        url = urlsplit(path)
        number = dict(parse_qsl(url.query)).get("page", "1")
        return self.list_page(int(number)) if url.path in ("/", self.start) and number.isdecimal() else None

    def list_page(self, number: int) -> str:
        homes = self.homes[(number - 1) * self.per_page : number * self.per_page]
        streets = Counter(home.address.split(",")[0].split(" ", 1)[-1] for home in self.homes[:200])
        return json.dumps(
            {
                "count": len(self.homes),
                "next": f"{self.start}?page={number + 1}" if number * self.per_page < len(self.homes) else None,
                "facets": {"street": [{"label": name, "count": count} for name, count in streets.items()]},
                "results": [_record(home) for home in homes],
            }
        )


def _record(home: Home) -> dict:
    return {
        "id": home.id,
        "headline": home.title,
        "url": f"/homes/{home.id}",
        "price": {"centAmount": 100 * home.price, "currencyCode": "GBP"},
        "summary": home.description,
        "listedOn": home.listed.isoformat(),
        "bedrooms": home.bedrooms,
        "location": {"address": home.address, "latitude": home.latitude, "longitude": home.longitude},
        "features": [{"name": feature} for feature in home.features],
    }
