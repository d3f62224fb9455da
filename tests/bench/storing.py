"""The sections on recording a world and replaying it. See docs/replay.md."""

import resource
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import live
from harness import Bench, Figures, megabytes, number, print_table
from serving import CPU, HEADS, MEASURE_S, SETTLE_S, choose, percent, section, total

CLIENTS = 1000
CARTS = 50
HOUR_S = 3600
# Just before a checkpoint, a seek has the most to read.
SEEKS_S = [3599, 59, 1799, 899]


def write_world(bench: Bench) -> Path:
    world = live.write_world(bench.scratch / "stored.json", choose(bench, "Berlin_0_512"), CARTS)
    live.warm_cache(bench.build, world, bench.scratch)
    return world


@section
def recording_section(bench: Bench) -> None:
    """Both servers run at once, so that whatever else the machine does falls on both."""
    print(f"bench: {CLIENTS} clients with and without --db", file=sys.stderr, flush=True)
    world = write_world(bench)
    variants: list[list[object]] = [[], ["--db", bench.scratch / "live.db"]]
    with ExitStack() as stack:
        servers = [stack.enter_context(live.serve(bench.build, world, bench.scratch, *options))
                   for options in variants]
        seconds = SETTLE_S + MEASURE_S + 1
        crowds = [stack.enter_context(live.running(
            *live.bots_command(bench.build, server, CLIENTS, seconds))) for server in servers]
        time.sleep(SETTLE_S)
        firsts = [server.metrics() for server in servers]
        time.sleep(MEASURE_S)
        lasts = [server.metrics() for server in servers]
        present = [end["clients"] - end["dropped"] for end in map(live.read_line, crowds)]
    plain, stored = ({name: (last[name] - first[name]) / (last["time"] - first["time"])
                      for name in last} for first, last in zip(firsts, lasts))
    added = stored[CPU] / plain[CPU] - 1
    rows = [
        ["Share of one core without --db", percent(plain[CPU])],
        ["With it, the writer's thread included", percent(stored[CPU])],
        ["Added by recording", f"{100 * added:.1f}%"],
    ]
    note = (f"Two servers side by side, each with {CARTS} carts. They kept {present[0]:,} and "
            f"{present[1]:,} bots, and issued {number(total(plain, 'wend_paths_total'))} and "
            f"{number(total(stored, 'wend_paths_total'))} paths a second.")
    print_table("The cost of recording", note, HEADS, rows)


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(bench: Bench, *command: object) -> tuple[Figures, float, float]:
    """A program's first line, the time until that came, and the CPU time of the whole program."""
    began_cpu_s, began_s = children_cpu_s(), time.monotonic()
    with live.running(*command, cache=bench.scratch) as process:
        line = live.read_line(process)
        took_s = time.monotonic() - began_s
    return line, took_s, children_cpu_s() - began_cpu_s


def time_seeks(bench: Bench, db: Path) -> tuple[float, float]:
    """The slowest, as a client that connects, asks and gets its new view sees it, and its CPU."""
    times = []
    command = [bench.build / "server" / "wend", "replay", db, "--serve", "--paused", "--port", 0]
    with live.running(*command, "--json", cache=bench.scratch) as process:
        ready = live.read_line(process)
        server = live.Server(process, f"127.0.0.1:{ready['port']}", ready["http_port"])
        for seek_s in SEEKS_S:
            before = server.metrics()[CPU]
            _, took_s, _ = timed(bench, bench.build / "client" / "wend-client", "replay",
                                 server.address, "--seek", seek_s, "--json")
            times.append((took_s, server.metrics()[CPU] - before))
    return max(times)


@section
def hour_section(bench: Bench) -> None:
    print(f"bench: an hour of {CLIENTS} characters", file=sys.stderr, flush=True)
    world, db = write_world(bench), bench.scratch / "hour.db"
    wend = bench.build / "server" / "wend"
    made, _, _ = timed(bench, bench.program("hour"), world, db, CLIENTS, HOUR_S)
    size = db.stat().st_size
    seek_s, seek_cpu_s = time_seeks(bench, db)
    checked, verify_s, verify_cpu_s = timed(bench, wend, "replay", db, "--verify", "--json")
    if not checked["match"]:
        raise live.RunFailed(f"the recording does not verify: {checked}")
    _, restart_s, restart_cpu_s = timed(bench, wend, "serve", world, "--db", db, "--port", 0,
                                        "--json")
    rows = [
        ["Slowest seek, s", number(seek_s), number(seek_cpu_s)],
        ["Restart, s", number(restart_s), number(restart_cpu_s)],
        ["--verify, times real time", number(HOUR_S / verify_s), number(HOUR_S / verify_cpu_s)],
        ["File, MB", megabytes(size)],
        ["Bytes for each path", number(size / made["paths"])],
    ]
    note = (f"{CLIENTS:,} characters, {CARTS} carts and a crate moved each second, on a simulated "
            f"clock: {made['paths']:,} paths, {checked['events']:,} events and "
            f"{made['refusals']} refusals. The bake comes from the cache.")
    print_table("An hour's recording", note, ["", "Elapsed", "By CPU time"], rows)
