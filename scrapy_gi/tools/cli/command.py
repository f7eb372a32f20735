"""`scrapy gi`: its arguments. Every `scrapy` command imports this module, so the work is imported only by `run`."""

import argparse
from typing import Any, NoReturn

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError

_SUMMARIES = {
    "extract": "extract the records of URLs, files or folders",
    "learn": "learn a wrapper and save it",
    "show": "print a wrapper's fields, its grammar and the other lists considered",
    "check": "test that pages still fit a saved wrapper",
    "report": "write an HTML report of what was learned",
    "edit": "correct a wrapper in the browser, by pointing at the page",
    "explore": "write an HTML page for exploring a feed or database",
    "changes": "print or export what is new, changed or gone in a database",
    "export": "write a spider that needs only Scrapy",
}
_EXAMPLES = {
    "extract": "https://example.com/flats -O flats.csv",
    "learn": "https://example.com/flats -O flats.json",
    "show": "flats.json",
    "check": "flats.json https://example.com/flats",
    "report": "saved-pages/ --base-url https://example.com/flats",
    "edit": "https://example.com/flats",
    "explore": "flats.csv",
    "changes": "flats.db --since 7d -O week.csv",
    "export": "https://example.com/flats -O flats_spider.py",
}
_OUTPUTS = {
    "learn": "default: wrapper.json",
    "report": "default: report.html",
    "edit": "default: where the wrapper came from, the project's store, or wrapper.json",
    "explore": "default: explorer.html",
    "export": "default: standard output",
}
_EXIT_CODES = "Exit status: 0 done; 1 no records, a page failed or doesn't fit, or the export differs; 2 bad input."
#: How many pages of a list are fetched: to extract, and as a sample.
_MOST_PAGES, SAMPLE_PAGES = 100, 5


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message} (see {self.prog} --help)\n")


class Command(ScrapyCommand):
    requires_crawler_process = False
    default_settings = {"ROBOTSTXT_OBEY": True}

    def syntax(self) -> str:
        return "<command> [options]"

    def short_desc(self) -> str:
        return "Extract records without selectors; inspect, check and export what was learned"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        parser.epilog = f"Try: scrapy gi extract {_EXAMPLES['extract']}"
        commands = parser.add_subparsers(
            title="commands", dest="command", metavar="<command>", prog="scrapy gi", parser_class=_Parser
        )
        for name, summary in _SUMMARIES.items():
            epilog = f"Example: scrapy gi {name} {_EXAMPLES[name]}\n\n{_EXIT_CODES}"
            command = commands.add_parser(
                name,
                help=summary,
                description=f"{summary[0].upper()}{summary[1:]}.",
                usage=f"scrapy gi {name} {_operands(name)} [options]",
                epilog=epilog,
                formatter_class=argparse.RawDescriptionHelpFormatter,
            )
            _add_arguments(name, command)
            super().add_options(command)

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        if not opts.command:
            raise UsageError
        # Scrapy leaves over both unknown options and the sources that follow an option.
        if unknown := [each for each in args if each.startswith("-") or opts.command in ("explore", "changes")]:
            _Parser(f"scrapy gi {opts.command}").error(f"unrecognized argument {unknown[0]!r}")
        opts.sources += args
        try:
            super().process_options(args, opts)
        except UsageError as error:
            _Parser(f"scrapy gi {opts.command}").error(str(error))

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        from scrapy_gi.tools.cli.actions import run

        assert self.settings is not None
        self.exitcode = run(opts, self.settings)


def _operands(name: str) -> str:
    pages = "URL|FILE|FOLDER..."
    others = {
        "explore": "FEED|DATABASE",
        "changes": "DATABASE",
        "check": f"WRAPPER {pages}",
        "show": f"WRAPPER|{pages}",
    }
    return others.get(name, pages)


def _add_arguments(name: str, command: argparse.ArgumentParser) -> None:
    if name in ("extract", "changes"):
        _add_feed_arguments(command)
    elif name in _OUTPUTS:
        command.add_argument(
            "-O", "-o", "--output", metavar="FILE", help=f"write to FILE, replacing it; {_OUTPUTS[name]}"
        )
    if name == "changes":
        command.add_argument("sources", nargs=1, metavar="DATABASE", help="the file that GI_DATABASE names")
        since = (
            "a date or time such as 2025-03-01T09:00, an age such as 12h, 7d or 2w, or all (default: the last crawl)"
        )
        command.add_argument("--since", metavar="WHEN", help=since)
        return
    if name == "explore":
        command.add_argument(
            "sources", nargs=1, metavar="SOURCE", help="a CSV, JSON or JSON Lines feed, or GI_DATABASE"
        )
        return
    if name == "extract":
        command.add_argument(
            "--details", action="store_true", help="add the fields of the page that each record links to"
        )
    if name == "check":
        command.add_argument("--strict", action="store_true", help="also fail on new text that no field takes")
    if name == "edit":
        command.add_argument("--spider", metavar="NAME", help="edit the wrapper that this spider has in GI_STORE")
        command.add_argument("--port", type=_port, default=0, help="the port on 127.0.0.1 (default: a free one)")
        command.add_argument("--no-browser", action="store_true", help="only print the editor's address")
    if name == "export":
        command.add_argument("--name", help="the spider's name (default: from the site)")
        command.add_argument("--turbohtml", action="store_true", help="parse with turbohtml, which is much faster")
    _add_page_arguments(command.add_argument_group("pages"), _MOST_PAGES if name == "extract" else SAMPLE_PAGES)
    if name != "check":
        _add_hints(command.add_argument_group("hints, for when the automatic choice is not what you want"))


def _add_feed_arguments(command: argparse.ArgumentParser) -> None:
    replacing = (
        "write to a .csv, .json, .jsonl or .xml file, replacing it; may be repeated "
        "(default: a table on a terminal, JSON Lines in a pipe)"
    )
    command.add_argument("-O", "--output", action="append", default=[], metavar="FILE", help=replacing)
    command.add_argument("-o", "--append", action="append", default=[], metavar="FILE", help="add to the end of FILE")
    command.add_argument("--table", action="store_true", help="print the table even into a pipe")


def _add_page_arguments(group: Any, most_pages: int) -> None:
    group.add_argument("sources", nargs="+", metavar="SOURCE", help="a URL, a saved page, or a folder of saved pages")
    group.add_argument("-w", "--wrapper", metavar="FILE", help="a saved wrapper; it may also be given as a source")
    group.add_argument(
        "--max-pages",
        type=_count,
        default=most_pages,
        metavar="N",
        help="follow each URL's next-page links up to N pages (default: %(default)s)",
    )
    group.add_argument("--base-url", metavar="URL", help="where saved pages came from, to resolve their links")
    group.add_argument("--encoding", metavar="NAME", help="the encoding of saved pages that don't declare it rightly")


def _add_hints(group: Any) -> None:
    group.add_argument("--fields", metavar="NAMES", help="the only columns to give, as in title,salary:money")
    group.add_argument("--kind", choices=["auto", "list", "detail"], help="many records on a page, or one")
    group.add_argument("--scope", metavar="SELECTOR", help="CSS or XPath for where the records are")
    group.add_argument(
        "--selector",
        action="append",
        type=_named_selector,
        dest="selectors",
        metavar="NAME=SELECTOR",
        help="read one field with a parsel selector, as in price=.amount::text (may be repeated)",
    )
    group.add_argument("--examples", metavar="FILE", help="a few known records, as CSV or JSON")
    group.add_argument("--rules", metavar="FILE|PACK", help="a file of domain rules, or a bundled pack's name")
    group.add_argument("--strategy", metavar="NAME", help="how the grammar is searched for")


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, 1 or more")
    return int(text)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"{text!r} is not a port, from 0 to 65535")
    return int(text)


def _named_selector(text: str) -> tuple[str, str]:
    name, _, selector = map(str.strip, text.partition("="))
    if not selector or not name or "[" in name:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=SELECTOR")
    return name, selector
