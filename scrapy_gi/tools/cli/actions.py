"""The commands of `scrapy gi`. Each returns whether all went well."""

import os
import re
import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from scrapy.settings import Settings

from scrapy_gi.errors import GIError, PageRefused
from scrapy_gi.tools.cli import crawling, describe, output
from scrapy_gi.tools.cli.checking import Fit, profiled
from scrapy_gi.tools.cli.inputs import CommandInputs, NoRecords
from scrapy_gi.tools.cli.terminal import many, note, say
from scrapy_gi.wrapper.continuity import carry_over
from scrapy_gi.wrapper.file_format import write_atomically
from scrapy_gi.wrapper.sites import site_of
from scrapy_gi.wrapper.wrapper import Wrapper

_DEFAULT_WRAPPER = "wrapper.json"


def run(arguments: Namespace, settings: Settings) -> int:
    """The exit status."""
    outcome, status, cause = crawling.Outcome(), 0, ""
    try:
        if arguments.command == "explore":
            explore(arguments)
        elif arguments.command == "changes":
            from scrapy_gi.tools.cli.changes import changes

            changes(arguments)
        elif not _ACTIONS[arguments.command](CommandInputs(arguments, settings, outcome)) or outcome.failures:
            status = 1
        sys.stdout.flush()
    except BrokenPipeError:  # A reader such as `head` has closed the pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        status = 130
    except NoRecords as error:
        # The first failure, if there was one, tells the user why there are no records.
        status, cause = 1, (outcome.failures or outcome.warnings or [str(error)]).pop(0)
        outcome.warnings.clear()
    except OSError as error:
        status, cause = 2, f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except (GIError, ValueError) as error:
        status, cause = 2, str(error)
    for remark in dict.fromkeys(outcome.failures + outcome.warnings):
        note(f"warning: {remark}")
    if cause:
        note(f"scrapy gi {arguments.command}: error: {cause}")
    return status


def extract(job: CommandInputs) -> bool:
    arguments = job.arguments
    if arguments.details and job.saved:
        raise GIError("--details learns the linked pages, so it can't go with a saved wrapper")
    paths = [job.destination(name) for name in output.feed_names(arguments)]
    if job.saved:
        _extract_with(job.saved, job)
    else:
        if arguments.details:
            job.settings.set("GI_FOLLOW_DETAILS", True, "cmdline")
        crawling.extract(job.sources, job.settings, arguments.max_pages, job.outcome)
    if not (records := job.outcome.records):
        raise NoRecords("no records were found")
    output.deliver(lambda: records, paths, arguments)
    for url in job.outcome.unvisited:
        job.outcome.warnings.append(
            f"stopped after {many(arguments.max_pages, 'page')}, before {url}. Raise --max-pages."
        )
    if any(str(record.get(name)).startswith("file:") for record in records[:100] for name in ("url", "image")):
        job.outcome.warnings.append("links point into this disk. Give --base-url to resolve them against the site.")
    return True


def _extract_with(wrapper: Wrapper, job: CommandInputs) -> None:
    previous = None
    for page in job.pages():
        try:
            records = wrapper.extract(page)
        except PageRefused as error:
            job.outcome.failures.append(str(error))
            continue
        ids = [record["record_id"] for record in records]
        if not records:
            job.outcome.warnings.append(f"the wrapper finds no records on {page.url}")
        elif ids != previous or page not in job.outcome.pages:  # A list may repeat its last page.
            job.outcome.records += records
        previous = ids


def learn(job: CommandInputs) -> bool:
    if not job.arguments.output and Path(_DEFAULT_WRAPPER).exists():  # It may hold the user's edits.
        raise GIError(f"{_DEFAULT_WRAPPER} exists. Replace it with -O {_DEFAULT_WRAPPER}, or name another file")
    path = job.destination(job.arguments.output or _DEFAULT_WRAPPER)
    wrapper = _with_records(job.with_tried_lists(job.learn()))
    wrapper = profiled(carry_over(job.saved, wrapper) if job.saved else wrapper, job.sample)
    wrapper.save(path)
    say(describe.summary(wrapper), "", *describe.field_table(wrapper), "")
    note(f"Learned from {many(len(job.sample), 'page')}, and saved to {path}")
    return True


def show(job: CommandInputs) -> bool:
    wrapper = job.saved or job.learn()
    say(*describe.everything(job.with_tried_lists(wrapper) if job.sources else wrapper))
    return wrapper.kind != "none"


def check(job: CommandInputs) -> bool:
    if not job.saved:
        raise GIError("name the wrapper to check: a .json file that `scrapy gi learn` or a crawl has saved")
    fit, verdicts = Fit(job.saved), []
    for page in job.pages():
        try:
            count, misfit = fit.of_page(page)
        except PageRefused as error:
            job.outcome.failures.append(str(error))
            continue
        fits = not misfit or (misfit.kind == "unusual" and not job.arguments.strict)
        verdicts.append(fits)
        say(
            f"{'ok  ' if fits else 'FAIL'}  {page.url}: {many(count, 'record')}"
            + (f"; {misfit.reason}" if misfit else "")
        )
    if vanished := fit.vanished():
        say(f"FAIL  no record has {', '.join(vanished)}, which most of the sample had")
    say(f"{sum(verdicts)} of {many(len(verdicts), 'page')} fit {job.wrapper_path}")
    return bool(verdicts) and all(verdicts) and not vanished


def report(job: CommandInputs) -> bool:
    from scrapy_gi.tools.report import report_html

    path = job.destination(job.arguments.output or "report.html")
    wrapper = job.with_tried_lists(job.saved or job.learn())
    write_atomically(path, report_html(wrapper, job.sample, job.as_command("edit")).encode(errors="replace"))
    note(f"{describe.summary(wrapper)} Wrote {path}")
    return any(map(wrapper.extract, job.sample))


def edit(job: CommandInputs) -> bool:
    from scrapy_gi.tools.editor import run_editor

    run_editor(job)
    return True


def explore(arguments: Namespace) -> None:
    from scrapy_gi.tools.explorer import write_explorer

    path = Path(arguments.output or "explorer.html").expanduser()
    count = write_explorer(Path(arguments.sources[0]).expanduser(), path)
    note(f"Wrote {path}, with {many(count, 'record')}")


def export(job: CommandInputs) -> bool:
    from scrapy_gi.tools.export import paging_differences, record_differences, run_spider, spider_source

    path = job.destination(job.arguments.output) if job.arguments.output else None
    wrapper, sample = _with_records(job.saved or job.learn()), job.sample
    if not (count := sum(len(wrapper.extract(page)) for page in sample)):
        raise NoRecords("the wrapper finds no records on these pages")
    urls = [each for each in job.sources if isinstance(each, str)]
    urls = urls or ([job.arguments.base_url] if job.arguments.base_url else [page.url for page in sample])
    name = job.arguments.name or re.sub(r"\W", "_", site_of(urls[0])) or "site"
    source = spider_source(wrapper, sample, name, urls, turbohtml=job.arguments.turbohtml)
    if path:
        write_atomically(path, source.encode())
    else:
        sys.stdout.buffer.write(source.encode())
    outputs = run_spider(source, sample)
    differences = [*record_differences(wrapper, sample, outputs), *paging_differences(wrapper, sample, outputs)]
    for difference in differences:
        note(f"warning: {difference}")
    verdict = "differs from the wrapper as above" if differences else f"gives the wrapper's {many(count, 'record')}"
    note(f"{f'Wrote {path}. ' if path else ''}On {many(len(sample), 'sample page')}, the spider {verdict}.")
    return not differences


def _with_records(wrapper: Wrapper) -> Wrapper:
    if wrapper.kind == "none":
        advice = (
            "`scrapy gi show` names the lists that were considered" if wrapper.alternatives else "Try --kind or --scope"
        )
        raise NoRecords(f"no records were found: {wrapper.reason}. {advice}")
    return wrapper


_ACTIONS: dict[str, Callable[[CommandInputs], bool]] = {
    action.__name__: action for action in (extract, learn, show, check, report, edit, export)
}
