"""Keeps clients joining and leaving a server, and fails unless its memory stays flat."""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import live
from harness import megabytes
from run import ROOT, write_town

WAVES = 4
WAVE_CLIENTS = 50
WAVE_S = 8
HERD = 500
CRATES = 20
# How far memory in the last fifth may exceed that of the first half, once it has warmed up.
ALLOWED_BYTES = 1e6
MEMORY = "process_resident_memory_bytes"


def edit_lines(draw: random.Random, cells: list[tuple[int, int]], round_number: int) -> str:
    """Puts down crates under new names, moves them, and takes them away."""
    names = [f"crate-{round_number}-{index}" for index in range(CRATES)]
    puts = [{"put": {"id": name, "box": [2, 1, 2], "at": [x, 0, z]}}
            for name in 2 * names for x, z in [draw.choice(cells)]]
    return "".join(json.dumps(edit) + "\n" for edit in [*puts, *({"remove": n} for n in names)])


def run_round(build: Path, server: live.Server, edits: str, number: int) -> None:
    """Overlapping waves of bots, a host with a herd, a watcher, and an editor."""
    client = build / "client" / "wend-client"
    with ExitStack() as stack:
        herd = stack.enter_context(
            live.running(build / "tests" / "bench" / "bench_herd", server.address, HERD, WAVE_S))
        stack.enter_context(live.running(client, "watch", server.address, "--at", "250,250",
                                         output=subprocess.DEVNULL))
        waves = []
        for wave in range(WAVES):
            command = live.bots_command(build, server, WAVE_CLIENTS, WAVE_S)
            seed = number * WAVES + wave
            waves.append(stack.enter_context(live.running(*command, "--seed", seed)))
            time.sleep(0.5)
        editor = stack.enter_context(live.running(client, "edit", server.address, "--timeout", 30))
        editor.communicate(edits)
        # Some vanish without a farewell, and are left for the server to time out.
        waves.pop().kill()
        for process in [*waves, herd, editor]:
            if process.wait() != 0:
                raise live.RunFailed(f"{process.args!r} ended with status {process.returncode}")


def soak(build: Path, scratch: Path, seconds: float) -> bool:
    level = write_town(scratch)
    cells = sorted(live.largest_island(live.read_rows(level)))
    world = live.write_world(scratch / "town.json", level, 50)
    live.warm_cache(build, world, scratch)
    draw = random.Random(1)
    sizes: list[float] = []
    with live.serve(build, world, scratch) as server:
        end = time.monotonic() + seconds
        while time.monotonic() < end or len(sizes) < 3:
            run_round(build, server, edit_lines(draw, cells, len(sizes)), len(sizes))
            last = server.metrics()
            sizes.append(last[MEMORY])
            print(f"soak: {last['wend_connections_total']:.0f} connections so far, "
                  f"{megabytes(sizes[-1])} MB", file=sys.stderr, flush=True)
    early = statistics.median(sizes[len(sizes) // 5:len(sizes) // 2])
    late = statistics.median(sizes[-max(len(sizes) // 5, 1):])
    print(f"{last['wend_connections_total']:,.0f} connections in {len(sizes)} rounds. Memory went "
          f"from {early / 1e6:.2f} MB to {late / 1e6:.2f} MB, and may grow by "
          f"{ALLOWED_BYTES / 1e6:g} MB.")
    return late - early <= ALLOWED_BYTES and server.process.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev soak", description=__doc__)
    parser.add_argument("seconds", type=float, nargs="?", default=600, help="how long (600)")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="wend-soak-") as scratch:
        try:
            return 0 if soak(options.build, Path(scratch), options.seconds) else 1
        except (live.RunFailed, OSError) as error:
            print(f"soak: {error}", file=sys.stderr)
            return 1


if __name__ == "__main__":
    sys.exit(main())
