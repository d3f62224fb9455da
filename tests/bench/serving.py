"""The sections that load a real server with real connections. See docs/scale.md."""

import functools
import json
import math
import sys
import time
from pathlib import Path
from typing import Any, Callable

import live
from harness import Bench, Figures, megabytes, number, print_table

CLIENTS = 4000
CARTS = 200
PASSABLE_HERD = 50000
SOLID_HERD = 15000
# Long enough for all to join, and for each to be on its second goal.
SETTLE_S = 8
MEASURE_S = 20
POSITION_BYTES_PER_S = 18 * 20
HEADS = ["", "Measured"]
CPU = "process_cpu_seconds_total"
MEMORY = "process_resident_memory_bytes"


def section(body: Callable[[Bench], None]) -> Callable[[Bench], None]:
    def run(bench: Bench) -> None:
        try:
            body(bench)
        except (live.RunFailed, OSError) as error:
            bench.failures.append(f"wend {body.__name__}: {error}")
    return run


def choose(bench: Bench, name: str) -> Path:
    return next((level for level in bench.maps if level.stem == name), bench.maps[0])


@functools.cache
def crowd(build: Path, scratch: Path, level: Path, clients: int) -> Figures:
    print(f"bench: {clients} clients on {level.stem}", file=sys.stderr, flush=True)
    world = live.write_world(scratch / "crowd.json", level, CARTS * clients // CLIENTS)
    live.warm_cache(build, world, scratch)
    with live.serve(build, world, scratch) as server:
        idle_rates, idle = server.observe(1)
        seconds = SETTLE_S + MEASURE_S + 1
        with live.running(*live.bots_command(build, server, clients, seconds)) as bots:
            time.sleep(SETTLE_S)
            rates, last = server.observe(MEASURE_S)
            summary = live.read_line(bots)
        lost = max(summary["dropped"] + summary["reconnections"], clients - summary["clients"])
        return {**summary, "lost": lost, "rates": rates, "last": last, "peak": server.peak_bytes(),
                "added_cores": rates[CPU] - idle_rates[CPU],
                "added_bytes": last[MEMORY] - idle[MEMORY]}


def bare_enet(bench: Bench, rates: dict[str, float]) -> Figures:
    print("bench: bare ENet", file=sys.stderr, flush=True)
    flows: list[float] = []
    for way in ("sent", "received"):
        batches = rates[f"wend_{way}_batches_total"]
        flows += [batches, round(rates[f"wend_{way}_bytes_total"] / max(batches, 1))]
    with live.running(bench.program("enet"), CLIENTS, MEASURE_S / 2, *flows) as process:
        return live.read_line(process)


def percent(share: float) -> str:
    return f"{number(100 * share)}%"


def total(rates: dict[str, float], prefix: str) -> float:
    return sum(rate for name, rate in rates.items() if name.startswith(prefix))


@section
def clients_section(bench: Bench) -> None:
    level = choose(bench, "Berlin_0_512")
    run = crowd(bench.build, bench.scratch, level, CLIENTS)
    rates, reply_ms = run["rates"], run["reply_p99_ms"]
    bare = bare_enet(bench, rates)
    lost = run["lost"]
    ratio = rates[CPU] / bare["cores"]
    traffic = run["bytes_in_per_client_s"]
    in_view = run["last"]["wend_sights"] / max(run["last"]["wend_peers"], 1)
    saving = in_view * POSITION_BYTES_PER_S / traffic
    rows = [
        ["Clients dropped or kept out", str(lost)],
        ["Server's share of one core", percent(rates[CPU])],
        ["99% of moves answered within, ms", number(reply_ms)],
        ["Ticks skipped between batches", f"{run['last']['wend_news_skipped_ticks']:.0f}"],
        ["Peak memory, MB", megabytes(run["peak"])],
        ["Bare ENet's share of one core", percent(bare["cores"])],
        ["Server's CPU over bare ENet's", number(ratio)],
        ["Traffic to a client, bytes/s", number(traffic)],
        ["Characters and objects in a view", number(in_view)],
        ["Streamed positions over that traffic", number(saving)],
    ]
    note = (f"{CLIENTS:,} bots and {CARTS} patrolling carts on {level.stem}. Each second the "
            f"server issued {number(total(rates, 'wend_paths_total'))} paths, sent "
            f"{number(rates['wend_sent_batches_total'])} packets and read "
            f"{number(rates['wend_received_batches_total'])}. Bare ENet sent "
            f"{number(bare['sent_per_s'])} and read {number(bare['received_per_s'])}.")
    print_table("Thousands of clients", note, HEADS, rows)


def tenth_of(level: Path, path: Path) -> Path:
    """The square from the map's middle that has nearest to a tenth of its largest island."""
    rows = live.read_rows(level)
    wanted = len(live.largest_island(rows)) / 10

    def square(side: int) -> list[str]:
        top, left = (len(rows) - side) // 2, (len(rows[0]) - side) // 2
        return [row[left:left + side] for row in rows[top:top + side]]

    limit = min(len(rows), len(rows[0]))
    least = min(math.isqrt(int(wanted)), limit)
    sides = range(least, min(2 * least, limit) + 1, 2)
    best = min(sides, key=lambda side: abs(len(live.largest_island(square(side))) - wanted))
    return live.write_map(path, square(best))


@section
def growth_section(bench: Bench) -> None:
    level = choose(bench, "Berlin_0_512")
    part = tenth_of(level, bench.scratch / f"tenth-of-{level.stem}.map")
    few = crowd(bench.build, bench.scratch, part, CLIENTS // 10)
    many = crowd(bench.build, bench.scratch, level, CLIENTS)
    measures: dict[str, Callable[[Figures], Any]] = {
        "CPU, µs a second": lambda run: run["rates"][CPU] * 1e6,
        "CPU beyond an idle server's": lambda run: run["added_cores"] * 1e6,
        "Memory, kB": lambda run: run["last"][MEMORY] / 1e3,
        "Memory beyond an idle server's": lambda run: run["added_bytes"] / 1e3,
    }
    rows = []
    for name, measure in measures.items():
        small, large = (measure(run) / max(run["clients"], 1) for run in (few, many))
        rows.append([name, number(small), number(large), number(large / small)])
    rows.append(["Clients lost", str(few["lost"]), str(many["lost"])])
    rows.append(["In view", *(number(run["last"]["wend_sights"] / max(run["clients"], 1))
                              for run in (few, many))])
    note = (f"For each client, on a tenth of {level.stem} and on all of it, with carts in "
            "proportion.")
    heads = ["", f"{CLIENTS // 10:,} clients", f"{CLIENTS:,} clients", "Ratio"]
    print_table("Growth at equal density", note, heads, rows)


def herd_figures(bench: Bench, level: Path, count: int, solid: bool) -> dict[str, str]:
    print(f"bench: {count} characters on {level.stem}", file=sys.stderr, flush=True)
    world = bench.scratch / "herd.json"
    world.write_text(json.dumps({"solid": solid, "ground": [{"grid": str(level.resolve())}]}))
    live.warm_cache(bench.build, world, bench.scratch)
    with live.serve(bench.build, world, bench.scratch) as server:
        seconds = SETTLE_S + MEASURE_S + 1
        with live.running(bench.program("herd"), server.address, count, seconds) as host:
            spawn_s = live.read_line(host)["spawn_s"]
            time.sleep(SETTLE_S)
            rates, _ = server.observe(MEASURE_S)
            end = live.read_line(host)
        peak = server.peak_bytes()
    # A tick that was skipped because another ran over counts as late too.
    ticks_per_s = max(rates["wend_tick_seconds_count"], 20)
    in_time = rates['wend_tick_seconds_bucket{le="0.05"}'] / ticks_per_s
    answered = end["moves"] / end["goals"]
    return {
        "Ticks inside their 50 ms": percent(in_time),
        "Moves answered by the end": percent(answered),
        "Mean tick, ms": number(rates["wend_tick_seconds_sum"] / ticks_per_s * 1e3),
        "Server's share of one core": percent(rates[CPU]),
        "Paths a second": number(total(rates, "wend_paths_total")),
        "Peak memory, MB": megabytes(peak),
        "Spawning them all, s": number(spawn_s),
    }


@section
def herd_section(bench: Bench) -> None:
    level = choose(bench, "Paris_0_1024")
    solid = herd_figures(bench, level, SOLID_HERD, True)
    passable = herd_figures(bench, level, PASSABLE_HERD, False)
    note = f"One host connection owns all the characters on {level.stem}, and sees them all."
    print_table("A host's herd", note, ["", f"{SOLID_HERD:,} solid", f"{PASSABLE_HERD:,} passable"],
                [[name, solid[name], passable[name]] for name in solid])
