"""The estate agent's site behind a home page, whose districts and types of home list the same homes."""

from html import escape
from urllib.parse import urlsplit

from .agency import Agency
from .homes import DISTRICTS, KINDS, Home


class Front(Agency):
    """`page(path)` is the site."""

    port, start = 8474, "/"

    def __init__(self, homes: list[Home] | None = None):
        super().__init__(homes)
        self.categories = {"/for-sale": Agency(self.homes)}
        for number, district in enumerate(DISTRICTS):
            self._add(f"/districts/{number}", district, [home for home in self.homes if home.district == district])
        for kind in KINDS:
            chosen = [home for home in self.homes if home.kind == kind]
            self._add(f"/types/{kind.replace(' ', '-')}", f"{kind.capitalize()}s", chosen)

    def _add(self, path: str, heading: str, homes: list[Home]) -> None:
        category = self.categories[path] = Agency(homes)
        category.start, category.heading = path, heading

    def page(self, path: str) -> str | None:
        folder = urlsplit(path).path
        if folder == "/":
            return self._home_page()
        return self.categories[folder].page(path) if folder in self.categories else super().page(path)

    def _home_page(self) -> str:
        links = "".join(f'<li><a href="{path}">{escape(each.heading)}</a>' for path, each in self.categories.items())
        newest = sorted(self.homes, key=lambda home: home.listed)[-3:]
        body = f"""<h1>Find your next home</h1><ul class="browse">{links}</ul>
<h2>Just added</h2><div class="teasers">{"".join(map(self._card, newest))}</div>"""
        return self._layout("Estate agents", body)
