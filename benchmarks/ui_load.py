"""Many annotators at a human pace, through a running server on loopback.

Each makes a judgment every four seconds or so, and sends drafts as the form does. They start at
random points of their first set. Their labels are simulated, and mostly agree, so that screening
settles candidates. The clients run on the server's machine.

Usage: python -m benchmarks.ui_load [--annotators 200] [--seconds 600] [--screened] [--database URL]
"""

import argparse
import asyncio
import random
import time
import zlib
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from benchmarks.ui_project import large_project
from cefrlp.annotation.form.answers import parse_state
from cefrlp.annotation.links import identify
from cefrlp.annotation.work import next_work, submit_work
from cefrlp.store.places import count_places, read_assignments
from tests.annotation.form.filling import filled
from tests.annotation_ui.client import visit
from tests.annotation_ui.serving import Server, ready_tokens

DRAFT_DELAY = 10  # seconds, as in adapter.js
ARRIVAL = 20  # everyone comes within this many seconds
LIMIT = 0.25  # seconds for a submit, at the 95th percentile
SECONDS_A_JUDGMENT = 4  # as reported, at any pace: hasty work would settle nothing


def simulated_answer(payload, draw):
    def choose(word, candidate):
        fit = zlib.crc32(candidate.encode()) % 100 / 100 + draw.gauss(0, 0.15)
        return (fit > 0.65) + (fit > 0.8)

    answer = filled(payload, choose)
    cells = [f"label:{key}.{i}" for key, own in answer["labels"].items() for i in range(len(own))]
    stamps = dict.fromkeys(cells, round(1000 * time.time()))
    return answer | {"changed": stamps, "seconds": SECONDS_A_JUDGMENT * len(cells)}


def begin_the_study(project, sets):
    """Gives some sets their first two answers, so that screening acts from the start."""
    draw = random.Random(-2)
    for token in ready_tokens(project, ["first", "second"]):
        who = identify(project, token).annotator_id
        for _ in range(sets):
            answer = simulated_answer(next_work(project, who).payload, draw)
            submit_work(project, who, parse_state(answer))
    return 2 * sets


async def timed(times, kind, client, answer):
    start = time.perf_counter()
    receipt = await client.send(kind, answer)
    times[kind].append(time.perf_counter() - start)
    if "error" in receipt:
        raise RuntimeError(receipt["error"])


async def annotate(server, token, draw, pace, until, times):
    await asyncio.sleep(draw.uniform(0, ARRIVAL))
    start = time.perf_counter()
    async with visit(server, f"token={token}") as client:
        times["arrival"].append(time.perf_counter() - start)
        share = draw.random()
        while payload := client.data["payload"]:
            answer, delay = simulated_answer(payload, draw), pace  # the first change goes at once
            done_at = time.monotonic() + share * pace * len(answer["changed"])
            while (left := done_at - time.monotonic()) > 0:
                await asyncio.sleep(min(left, delay))
                delay = DRAFT_DELAY * draw.uniform(1, 1.2)
                if time.monotonic() > until:
                    return
                answer["revision"] += 1
                await timed(times, "draft", client, answer)
            await timed(times, "submit", client, answer)
            share = 1


async def alone(server, token):
    times, draw = defaultdict(list), random.Random(-1)
    async with visit(server, f"token={token}") as client:
        for _ in range(20):
            await timed(times, "submit", client, simulated_answer(client.data["payload"], draw))
    return times["submit"]


async def crowd(server, tokens, options):
    times, until = defaultdict(list), time.monotonic() + ARRIVAL + options.seconds
    people = asyncio.gather(
        *(
            annotate(server, token, random.Random(seed), options.pace, until, times)
            for seed, token in enumerate(tokens)
        )
    )
    process, memory = psutil.Process(server.process.pid), []
    await asyncio.sleep(ARRIVAL)
    process.cpu_percent()
    for _ in range(10):
        await asyncio.sleep(options.seconds / 10)
        memory.append(process.memory_info().rss // 2**20)
    busy = process.cpu_percent()
    await people
    return times, memory, busy


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--annotators", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--pace", type=float, default=4, help="seconds a judgment")
    parser.add_argument("--targets", type=int, default=10_000)
    parser.add_argument("--database", default="", help="an empty PostgreSQL database's URL")
    parser.add_argument("--screened", action="store_true", help="use the screened design")
    options = parser.parse_args()
    design = {"design": "screened" if options.screened else "paper"}
    with TemporaryDirectory() as folder:
        project = large_project(Path(folder), options.targets, options.database, annotation=design)
        first, *tokens = ready_tokens(project, [f"a{n}" for n in range(options.annotators + 1)])
        earlier = begin_the_study(project, options.annotators // 4) if options.screened else 0
        with Server(project) as server:
            single = asyncio.run(alone(server, first))
            times, memory, busy = asyncio.run(crowd(server, tokens, options))
        with project.reading() as db:
            sets = count_places(db, project.settings.annotation)
            issued = read_assignments(db)
    print(f"{'ms':14}{'count':>7}{'median':>8}{'95th':>8}{'most':>8}")
    for kind, taken in {"submit, alone": single, **times}.items():
        cells = "".join(f"{1000 * s:8.0f}" for s in np.percentile(taken, [50, 95, 100]))
        print(f"{kind:14}{len(taken):7}{cells}")
    slow = np.percentile(times["submit"], 95)
    twice = sum(max(0, s.taken - s.places) for s in sets)
    lost = earlier + len(single) + len(times["submit"]) - sum(s.submitted for s in sets)
    print(f"Median submit, against alone: {np.median(times['submit']) / np.median(single):.1f}x")
    print(f"Server CPU: {busy:.0f}% of a core. Memory in MiB, at each tenth: {memory}")
    shorter = [place for place in issued if place.asked is not None]
    done = sum(place.submitted_at is not None for place in shorter)
    print(f"Places: {len(issued)}. Shortened by screening: {len(shorter)}, {done} submitted.")
    print(f"Places issued twice: {twice}. Acknowledged sets lost: {lost}.")
    raise SystemExit(bool(slow > LIMIT or twice or lost))


if __name__ == "__main__":
    main()
