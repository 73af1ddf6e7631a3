"""In Chromium: from a key to the next highlight, and from a click to a curator's finished page.

Usage: python -m benchmarks.ui_pages [--targets 10000] [--keep FOLDER]
"""

import argparse
import shutil
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from benchmarks.ui_project import large_project
from cefrlp.annotation.links import Role, invite
from cefrlp.annotation.simulation import simulate
from cefrlp.curation.status import status
from tests.annotation_ui.serving import Server, ready_tokens

KEY_LIMIT, PAGE_LIMIT = 0.05, 2.0
# The last thing that each page draws.
PAGES = {
    "Progress": "Kappa is Fleiss",
    "Vet": "Save this page",
    "Annotators": "Restore",
    "Disputes": "Log of the latest changes",
    "Release": "Build the release",
    "Browse": "Or upload one",
}
FINISHED = """(last) => document.body.textContent.includes(last)
  && !document.querySelector("[data-testid=stSkeleton]")
  && [...document.querySelectorAll("[data-testid=stVegaLiteChart]")].every(
    (chart) => chart.querySelector("svg, canvas"))"""
# A task queued from an animation frame runs once that frame has been painted.
WATCH_KEYS = """window.delays = [];
addEventListener("keydown", (event) => requestAnimationFrame(() => setTimeout(
  () => delays.push((performance.now() - event.timeStamp) / 1000))), true);"""


def key_delays(page, url):
    page.add_init_script(WATCH_KEYS)
    page.goto(url)
    page.wait_for_selector(".cf mark")
    for number in range(100):
        page.wait_for_timeout(100)
        page.keyboard.press("123"[number % 3])
    page.wait_for_function("delays.length == 100")
    return sorted(page.evaluate("delays"))


def page_times(page, url):
    page.goto(f"{url}&page=try")
    page.wait_for_selector("text=Mark hard words")
    times = {name: [] for name in PAGES}
    for _ in range(3):
        for name, last in PAGES.items():
            start = time.perf_counter()
            page.get_by_role("radio", name=name).click()
            page.wait_for_function(FINISHED, arg=last, polling=25)
            times[name].append(time.perf_counter() - start)
            page.wait_for_timeout(1000)
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--targets", type=int, default=10_000)
    parser.add_argument("--keep", type=Path, help="build the project here, or reuse it")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        # Seventy more targets stay as drafts, to vet and to annotate.
        project = large_project(options.keep or Path(scratch), options.targets + 70)
        if not (now := status(project)).judgments:
            simulate(project, sets=now.sets - 10)
        [curator] = invite(project, ["curator"], Role.CURATOR)
        [token] = ready_tokens(project, [f"typist {time.time()}"])
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )
        with Server(project) as server:
            times = page_times(browser.new_page(), f"{server.url}/?token={curator.token}")
            keys = key_delays(browser.new_page(), f"{server.url}/?token={token}")
        print(f"{status(project).judgments:,} simulated judgments")
    for name, (first, *later) in times.items():
        print(f"{name:12}first {first:.2f} s, later {median(later):.2f} s")
    print(f"Key to paint: median {1000 * keys[49]:.0f} ms, 95th {1000 * keys[94]:.0f} ms")
    raise SystemExit(keys[94] > KEY_LIMIT or max(map(max, times.values())) > PAGE_LIMIT)


if __name__ == "__main__":
    main()
