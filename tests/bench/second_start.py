"""A second server on the level of a running one: how soon it serves, and what memory they share."""

import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import median

import live
import scenery
from harness import Bench, megabytes, number, print_table

MAPS = ("Aurora", "Berlin_0_512", "Paris_0_1024")
STARTS = 5
BOTS = 20
BOT_SECONDS = 1
MAPPING = re.compile(r"[0-9a-f]+-[0-9a-f]+ (?:\S+ +){4}(.*)")
AMOUNT = re.compile(r"(Shared|Private)_(?:Clean|Dirty): +(\d+) kB")


def sum_pages(smaps: str, cache: Path) -> Counter[tuple[bool, str]]:
    """Resident bytes, by whether they map a file in the cache, and by Shared or Private."""
    totals: Counter[tuple[bool, str]] = Counter()
    is_bake = False
    for line in smaps.splitlines():
        if mapping := MAPPING.fullmatch(line):
            is_bake = mapping[1].startswith(f"{cache}/")
        elif amount := AMOUNT.fullmatch(line):
            totals[is_bake, amount[1]] += int(amount[2]) * 1024
    return totals


def keep_busy(bench: Bench, servers: list[live.Server]) -> None:
    commands = [live.bots_command(bench.build, server, BOTS, BOT_SECONDS) for server in servers]
    for command in commands:
        subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, check=True)


def measure_row(bench: Bench, level: Path) -> list[str]:
    cache = (bench.scratch / f"{level.stem}.servers").resolve()
    times_ms = []
    started = time.monotonic()
    with live.serve(bench.build, level, cache) as first:
        first.metrics()
        first_ms = (time.monotonic() - started) * 1e3
        for start in range(STARTS):
            started = time.monotonic()
            with live.serve(bench.build, level, cache) as second:
                second.metrics()
                times_ms.append((time.monotonic() - started) * 1e3)
                if start == STARTS - 1:
                    keep_busy(bench, [first, second])
                    pages = sum_pages(Path(f"/proc/{second.process.pid}/smaps").read_text(), cache)
    return [number(first_ms), number(median(times_ms)), megabytes(pages[True, "Shared"]),
            megabytes(pages[False, "Shared"]),
            megabytes(pages[True, "Private"] + pages[False, "Private"])]


def second_start_section(bench: Bench) -> None:
    levels = [level for level in bench.maps if level.stem in MAPS] or bench.maps[:1]
    levels += [*scenery.data_folder().glob("mesh/recast/dungeon.obj"),
               scenery.terrain(bench, "small terrain")]
    rows = []
    for level in levels:
        print(f"bench: second start {level.stem}", file=sys.stderr, flush=True)
        try:
            rows.append([level.stem, *measure_row(bench, level)])
        except (live.RunFailed, subprocess.CalledProcessError) as error:
            bench.failures.append(f"wend serve {level.stem}: {error}")
    print_table(
        "A second server",
        "Wall time from starting `wend serve` until it answers a request, and the second\n"
        "server's resident megabytes after both have served clients.",
        ["Level", "First start ms", "Second start ms", "Shared bake MB", "Other shared MB",
         "Private MB"],
        rows,
    )
