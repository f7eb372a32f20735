"""Writes scrapy_gi/data/cldr.txt, the names of countries, cities and languages, so that no crawl has to load CLDR."""

import textwrap
from pathlib import Path

from babel import Locale
from babel.core import get_global

from scrapy_gi import wordlists

LOCALES = "en de fr es pt it nl sv pl tr ru zh ja ko".split()
#: The languages that pages are likely to name.
LANGUAGES = [*LOCALES, *"ar cs da el fi he hi hu id la no ro th uk vi".split()]


def main() -> None:
    locales = [Locale.parse(code) for code in LOCALES]
    zones = [zone for zone in get_global("zone_territories") if "/" in zone and "Etc" not in zone]
    names = {
        "country": [name for each in locales for code, name in each.territories.items() if code.isalpha()],
        "language": [each.languages[code] for each in locales for code in LANGUAGES],
        "city": [
            *(zone.rpartition("/")[2].replace("_", " ") for zone in zones),
            *(each.time_zones.get(zone, {}).get("city", "") for each in locales for zone in zones if "Europe" in zone),
        ],
    }
    lines = ["# A meaning: names from Unicode CLDR, under the Unicode licence. Written by training/cldr.py."]
    for meaning, listed in names.items():
        phrases = sorted({wordlists.phrase(name).replace(" ", "_") for name in listed if 0 < len(name) < 24} - {""})
        lines += [f"{meaning}: {line.rstrip(',')}".replace("_", " ") for line in textwrap.wrap(", ".join(phrases), 140)]
    (Path(wordlists.__file__).parent / "data" / "cldr.txt").write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    main()
