"""How long `wend` takes to start on each 3D level, and how right the ground is that it finds."""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import scenery
from harness import Bench, megabytes, print_table

sys.path.append(str(scenery.ROOT / "tests" / "support"))
from public_levels import LEVELS, public_world  # noqa: E402

POLL_S = 0.003
RADIUS = "0.4"
SAMPLES = "10000"


def write_worlds(bench: Bench, data: Path) -> dict[str, Path]:
    worlds = {}
    for name in LEVELS:
        if (data / "mesh" / name).exists():
            worlds[name] = bench.scratch / f"{name.replace('/', '-')}.json"
            worlds[name].write_text(json.dumps(public_world(data, name)))
    return worlds | {path.stem: path for path in scenery.terrains(bench)}


def time_start(bench: Bench, world: Path) -> tuple[float, int]:
    """Returns the wall time in seconds, and the peak memory in bytes."""
    command = [str(bench.build / "server" / "wend"), "check", str(world), "--json"]
    environment = {**os.environ, "WEND_CACHE": f"{world}.starts"}
    log = bench.scratch / "start.log"
    peak_bytes = 0
    started = time.monotonic()
    with log.open("wb") as errors, subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=errors
    ) as process:
        # The peak that wait4 gives would include this script's own, which the child inherits.
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            if peak := re.search(r"VmHWM:\s*(\d+)", status):
                peak_bytes = int(peak[1]) * 1024
            time.sleep(POLL_S)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command, stderr=log.read_text())
    return time.monotonic() - started, peak_bytes


def start_row(bench: Bench, world: Path) -> list[str]:
    first_s, peak_bytes = time_start(bench, world)
    second_s, _ = time_start(bench, world)
    checker = bench.build / "tests" / "ground" / "check_ground"
    command = [str(checker), "--samples", SAMPLES, str(world), RADIUS]
    figures = json.loads(subprocess.run(command, capture_output=True, text=True, check=True).stdout)
    return [f"{figures['triangles']:,}", f"{first_s:.2f}", f"{second_s:.2f}", megabytes(peak_bytes),
            f"{figures['missing']['share']:.1%}", f"{figures['false']['share']:.2%}"]


def starts_section(bench: Bench) -> None:
    rows = []
    for name, world in write_worlds(bench, scenery.data_folder()).items():
        print(f"bench: mesh start {name}", file=sys.stderr, flush=True)
        try:
            rows.append([name, *start_row(bench, world)])
        except subprocess.CalledProcessError as error:
            bench.failures.append(f"mesh start {name}: {error.stderr.strip() or error}")
    print_table(
        "Starts on 3D levels",
        "The wall time of `wend check` on all cores, with an empty cache and then a full one. The "
        f"checker draws {int(SAMPLES):,} points each way, at radius {RADIUS}.",
        ["Level", "Triangles", "First start s", "Second start s", "Peak MB", "Missing", "False"],
        rows,
    )
