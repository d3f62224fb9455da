"""Times Wend beside Recast/Detour and prints Markdown tables. See docs/benchmarks.md."""

import argparse
import os
import platform
import random
import re
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable

import clustering
import crowds
import games
import levels
import moving
import peer
import predicting
import publish
import scenery
import second_start
import serving
import stalls
import starts
import still
import storing
import zones
from harness import TABLES, Bench

ROOT = scenery.ROOT
USUAL_TRIPS = 300
# That Recast cannot bake some map is a finding, not an error.
OWN_RUNS = ("wend", "zones", "mesh", "stalls", "crowd")

# A section is a function that prints its own tables.
SECTIONS: dict[str, Callable[[Bench], None]] = {
    "static": still.static_section,
    "threads": still.threads_section,
    "boxes": moving.boxes_section,
    "clutter": moving.clutter_section,
    "scaling": moving.scaling_section,
    "cut-off": moving.cut_off_section,
    "bake": still.bake_section,
    "mesh": levels.mesh_section,
    "costs": levels.costs_section,
    "woods": levels.woods_section,
    "starts": starts.starts_section,
    "second-start": second_start.second_start_section,
    "zones": zones.methods_section,
    "huge": zones.growth_section,
    "stalls": stalls.stalls_section,
    "crowds": crowds.crowds_section,
    "solid-herd": crowds.solid_herd_section,
    "prediction": predicting.prediction_section,
    "clients": serving.clients_section,
    "growth": serving.growth_section,
    "herd": serving.herd_section,
    "chase": games.chase_section,
    "rules": games.rules_section,
    "cluster": clustering.cluster_section,
    "recording": storing.recording_section,
    "hour": storing.hour_section,
}


def write_town(folder: Path) -> Path:
    """A map of random houses, for when there are no public maps to hand."""
    side = 512
    draw = random.Random(1)
    rows = [bytearray(b"." * side) for _ in range(side)]
    for _ in range(700):
        width, depth = draw.randint(3, 16), draw.randint(3, 16)
        x, z = draw.randrange(side - width), draw.randrange(side - depth)
        for row in rows[z:z + depth]:
            row[x:x + width] = b"@" * width
    path = folder / "generated-town.map"
    header = f"type octile\nheight {side}\nwidth {side}\nmap\n"
    path.write_bytes(header.encode() + b"\n".join(rows) + b"\n")
    return path


def find_maps(wanted: list[str], scratch: Path) -> list[Path]:
    data = scenery.data_folder()
    known = sorted(data.glob("grid/*/*.map"))
    if not wanted and not known:
        print(f"bench: no maps in {data}/grid, so using a generated one", file=sys.stderr)
        return [write_town(scratch)]
    chosen = []
    for name in wanted:
        matches = [path for path in known if name.lower() in path.stem.lower()]
        if Path(name).is_file():
            matches = [Path(name)]
        if not matches:
            names = ", ".join(path.stem for path in known) or "none"
            raise ValueError(f'"{name}" is no file and matches no map in {data}/grid ({names})')
        chosen += matches
    return list(dict.fromkeys(chosen)) or known


def describe_machine() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores"


def names(text: str) -> list[str]:
    return text.split(",")


def parse_options(parser: argparse.ArgumentParser) -> argparse.Namespace:
    parser.add_argument("--sections", type=names, metavar="A,B",
                        help=f"any of {', '.join(SECTIONS)} (all)")
    parser.add_argument("--maps", type=names, default=[], metavar="A,B",
                        help=".map files, or parts of names in WEND_DATA/grid (all)")
    parser.add_argument("--trips", type=int, default=USUAL_TRIPS,
                        help=f"timed trips on each level ({USUAL_TRIPS})")
    parser.add_argument("--no-large-terrain", action="store_true",
                        help="leave the slowest level out of the sections mesh and starts")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder")
    parser.add_argument("--peer", type=Path, metavar="FOLDER",
                        help="where Recast's libraries and meshes are kept (BUILD/bench-peer)")
    parser.add_argument("--publish", action="store_true",
                        help="put the tables and the chart into docs/; the sections are then "
                        f"{', '.join(publish.SECTIONS)} unless named")
    options = parser.parse_args()
    options.sections = options.sections or list(publish.SECTIONS if options.publish else SECTIONS)
    for name in options.sections:
        if name not in SECTIONS:
            parser.error(f'no section "{name}"; there are {", ".join(SECTIONS)}')
    options.build = options.build.resolve()
    if not options.build.is_dir():
        parser.error(f"{options.build} is no build folder")
    if options.trips < 1:
        parser.error("--trips must be at least 1")
    return options


def caption(bench: Bench, options: argparse.Namespace, section: str) -> str:
    """Says how to repeat a table, with each option that changes it."""
    words = ["./dev bench --sections", section]
    if options.maps:
        words += ["--maps", ",".join(Path(name).name for name in options.maps)]
    if options.trips != USUAL_TRIPS:
        words += ["--trips", str(options.trips)]
    if options.no_large_terrain and section in ("mesh", "starts"):
        words.append("--no-large-terrain")
    build = "" if bench.libraries else ", with the system's own build of Recast"
    return f"From `{' '.join(words)}` on {describe_machine()}{build}."


def run_section(bench: Bench, options: argparse.Namespace, name: str) -> bool:
    """Returns whether Wend's runs all succeeded. Only then are the section's tables published."""
    TABLES.clear()
    earlier = len(bench.failures)
    started = time.monotonic()
    SECTIONS[name](bench)
    print(f"bench: {name} took {time.monotonic() - started:.0f} s", file=sys.stderr, flush=True)
    if any(failure.startswith(OWN_RUNS) for failure in bench.failures[earlier:]):
        return False
    if options.publish:
        publish.write(ROOT / "docs", TABLES, caption(bench, options, name))
    return True


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    options = parse_options(parser)
    # The bakes are mapped from here, so it is on a disk as a real cache is, which /tmp may not be.
    with tempfile.TemporaryDirectory(prefix="wend-bench-", dir=options.build) as scratch:
        try:
            maps = find_maps(options.maps, Path(scratch))
        except ValueError as error:
            parser.error(str(error))
        kept = (options.peer or options.build / "bench-peer").resolve()
        kept.mkdir(parents=True, exist_ok=True)
        bench = Bench(options.build, maps, options.trips, Path(scratch), kept,
                      options.no_large_terrain)
        for engine in ("wend", "detour"):
            if not bench.program(engine).exists():
                parser.error(f"{bench.program(engine)} is not built; Detour's needs librecast-dev")
        bench.libraries = peer.find_libraries(options.build, kept)
        print(f"# Benchmark\n\n{describe_machine()}. Up to {bench.trips} trips on each map.")
        if not bench.libraries:
            print("Recast's source cannot be fetched, so Recast lacks Wend's compiler flags.")
        failed = not all([run_section(bench, options, name) for name in options.sections])
    if bench.failures:
        print("\n## Runs that failed\n")
        print("\n".join(f"- {failure}" for failure in bench.failures))
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
