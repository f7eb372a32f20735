"""The errors that scrapy-gi raises on purpose. Each message names its cause."""


class GIError(Exception):
    """The base of them all."""


class PageRefused(GIError):
    """A page is past a stated limit."""


class WrapperFileError(GIError):
    """A saved wrapper is corrupt, or was written by a newer release."""


class HintError(GIError):
    """A scope, selector or example can't be used."""
