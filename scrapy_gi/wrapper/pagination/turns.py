"""What a page can offer: ways to turn to the next page, and a claim about how long its list is."""

from typing import NamedTuple

#: Where a value stands in a request or in JSON data: the keys that lead to it.
Keys = tuple[str | int, ...]
#: The `way` of a turn that follows a link, of one that submits a pager's form, and of one that a script would load.
LINK: Keys = ()
FORM: Keys = ("form",)
LOADED: Keys = ("loaded",)


class Turn(NamedTuple):
    """A request for the next page, as plain data."""

    url: str
    #: How it was found. For a guess, this is the place of the parameter that it changes.
    way: Keys = LINK
    method: str = "GET"
    body: bytes = b""


class Claim(NamedTuple):
    """What a page says about the length of its list."""

    #: A sign that the list goes on, whatever has been found, in words for a warning.
    more: str = ""
    #: How many records the list has, or 0 if the page doesn't say.
    total: int = 0
    #: The words that state the total.
    quote: str = ""
    #: Whether the page says that it is the last one.
    is_last: bool = False

    def shortfall(self, records_so_far: int) -> str | None:
        """Why a list that ends here, with this many records, seems incomplete."""
        if self.total > records_so_far and not self.more:
            return f"it says “{self.quote}” and only {records_so_far} were found"
        return self.more or None
