"""How soon the explorer follows a slider: `python -m benchmarks.explorer [RECORDS]`.

Each figure is the time from a slider's input event until the frame that shows its result has been drawn, in headless
Chromium at 1440 x 900, over a sweep of the price slider.
"""

import json
import shutil
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from example_project.demo_sites import generate_homes
from scrapy_gi.tools.explorer import write_explorer

SWEEP = """async () => {
  const frame = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
  const slider = document.querySelector("[aria-label='price to']"), times = [];
  for (let stop = slider.max - 1; stop > 0; stop -= 2) {
    const start = performance.now();
    slider.value = stop;
    slider.dispatchEvent(new Event("input"));
    await frame();
    times.push(performance.now() - start);
  }
  return times;
}"""


def cpu_seconds(session) -> float:
    """The CPU time of the page's main thread, which other work on the machine doesn't inflate."""
    return next(m["value"] for m in session.send("Performance.getMetrics")["metrics"] if m["name"] == "TaskDuration")


def main(count: int = 20_000) -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        feed, output = Path(folder, "homes.json"), Path(folder, "homes.html")
        records = [{"title": home.title, **asdict(home)} for home in generate_homes(count)]
        feed.write_text(json.dumps(records, default=str))
        start = time.perf_counter()
        write_explorer(feed, output)
        print(
            f"{count:,} records: written in {time.perf_counter() - start:.1f} s, {output.stat().st_size / 1e6:.1f} MB"
        )

        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        start = time.perf_counter()
        page.goto(output.as_uri())
        page.wait_for_selector("body.ready")
        print(f"opened in {time.perf_counter() - start:.1f} s")
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})
        for view in ("map", "scatter plot"):
            page.get_by_label("View").select_option(view)
            before = cpu_seconds(session)
            times = page.evaluate(SWEEP)
            cpu = 1000 * (cpu_seconds(session) - before) / len(times)
            print(f"{view}: median {median(times):.0f} ms, worst {max(times):.0f} ms, CPU {cpu:.0f} ms a move")
            page.get_by_text("Reset", exact=True).click()
        for job, act in {
            "first search": lambda: page.fill("#search", "3 bedroom"),
            "next search": lambda: page.fill("#search", "garden"),
            "sort": lambda: page.click("th button"),
        }.items():
            before = cpu_seconds(session)
            act()
            print(f"{job}: CPU {1000 * (cpu_seconds(session) - before):.0f} ms")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
