"""What every section of the benchmark shares: running the programs, and printing tables."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Optional

Figures = dict[str, Any]
Command = tuple[str, ...]

RADIUS = 0.4
# A first pass can be over in 1 ms, so one slow moment of the machine would decide its figure.
TURNS = 11
# A pass that takes this long is not repeated.
LONG_PASS_US = 2e6
# A process may grow by this much more than a bake: its code, the level and the working space.
SLACK_BYTES = 4e6
SLACK_SHARE = 0.25
RUN_LIMIT_S = 300
MISSING = "-"

# The Markdown of each table printed so far, by title.
TABLES: dict[str, str] = {}


@dataclass
class Bench:
    """One run of the benchmark. A measurement is made once, however many sections use it."""

    build: Path
    maps: list[Path]
    trips: int
    scratch: Path
    # This folder keeps Recast's libraries and meshes between runs.
    kept: Path
    skips_large_terrain: bool = False
    # Without these, the programs use the system's Recast.
    libraries: Optional[Path] = None
    failures: list[str] = field(default_factory=list)
    results: dict[Command, Optional[Figures]] = field(default_factory=dict)

    def program(self, engine: str) -> Path:
        return self.build / "tests" / "bench" / f"bench_{engine}"

    def command(self, engine: str, workload: str, level: Path, **settings: object) -> Command:
        settings.setdefault("trips", self.trips)
        words = [f"{name}={value}" for name, value in settings.items()]
        return (str(self.program(engine)), workload, str(level), *words)

    def measure(
        self, engine: str, workload: str, level: Path, **settings: object
    ) -> Optional[Figures]:
        command = self.command(engine, workload, level, **settings)
        if command not in self.results:
            self.results[command] = self.run(command)
        return self.results[command]

    def run(self, command: Command) -> Optional[Figures]:
        """Returns a program's figures, or notes why there are none."""
        name = describe(command)
        print(f"bench: {name}", file=sys.stderr, flush=True)
        environment = dict(os.environ)
        if self.libraries:
            environment["LD_LIBRARY_PATH"] = str(self.libraries)
        try:
            done = subprocess.run(command, capture_output=True, text=True, timeout=RUN_LIMIT_S,
                                  env=environment)
        except subprocess.TimeoutExpired:
            self.failures.append(f"{name}: not done after {RUN_LIMIT_S} s")
            return None
        if done.returncode != 0:
            self.failures.append(f"{name}: {done.stderr.strip() or f'status {done.returncode}'}")
            return None
        figures: Figures = json.loads(done.stdout)
        return figures

    def first_passes(self, commands: list[Command]) -> dict[Command, Figures]:
        """Runs the commands in turn several times. Gives the median run of each that succeeds."""
        runs: dict[Command, list[Optional[Figures]]] = {command: [] for command in commands}
        for _ in range(TURNS):
            for command, taken in runs.items():
                if not taken or (taken[0] and is_brief(taken[0])):
                    taken.append(self.run(command))
        return {command: sorted(filter(None, taken), key=mean_us)[len(taken) // 2]
                for command, taken in runs.items() if all(taken)}

    def cache(self, level: Path) -> Path:
        """Each map has a cache of its own, since all the bakes together could overfill one."""
        return self.scratch / f"{level.name}.cache"

    def bake(self, level: Path, radius: float = 0) -> Optional[Figures]:
        """Wend's bake from nothing. It fills the cache for later runs."""
        return self.measure("wend", "bake", level, radius=radius, cache=self.cache(level))

    def wend(self, workload: str, level: Path, radius: float = 0, **settings: object
             ) -> Optional[Figures]:
        if not self.bake(level, radius):
            return None
        return self.measure("wend", workload, level, radius=radius, cache=self.cache(level),
                            **settings)


def mean_us(run: Figures) -> float:
    return float(run["first_pass"]["mean_us"])


def is_brief(run: Figures) -> bool:
    return mean_us(run) * int(run["first_pass"]["count"]) < LONG_PASS_US


def describe(command: Command) -> str:
    """A run's name, which starts with its engine."""
    program, workload, level, *words = command
    shown = [word for word in words if "/" not in word and not word.startswith("trips=")]
    return " ".join([Path(program).name.removeprefix("bench_"), workload, Path(level).stem, *shown])


def number(value: float) -> str:
    """About three significant digits, and never an exponent."""
    places = 0 if value >= 100 else 1 if value >= 10 else 2 if value >= 0.1 else 3
    return f"{value:,.{places}f}"


def megabytes(size: float) -> str:
    return number(size / 1e6)


def held_megabytes(run: Figures, counted_bytes: int) -> str:
    """How much a process grew. It is in bold if the engine's own count falls well short of it."""
    shown = megabytes(run["held_bytes"])
    is_counted = run["held_bytes"] <= counted_bytes * (1 + SLACK_SHARE) + SLACK_BYTES
    return shown if is_counted else f"**{shown}**"


def print_table(title: str, note: str, heads: list[str], rows: list[list[str]]) -> None:
    """Prints Markdown that also lines up in a terminal. Short rows are filled with dashes."""
    print(f"\n## {title}\n\n{note}\n")
    if not rows:
        print("None of the chosen maps suits this table.", flush=True)
        return
    lines = [heads] + [row + [MISSING] * (len(heads) - len(row)) for row in rows]
    rule = ["---"] + ["--:"] * (len(heads) - 1)
    TABLES[title] = "\n".join(f"| {' | '.join(line)} |" for line in [heads, rule, *lines[1:]])
    widths = [max(3, *(len(line[i]) for line in lines)) for i in range(len(heads))]
    lines.insert(1, ["-" * widths[0]] + ["-" * (width - 1) + ":" for width in widths[1:]])
    for line in lines:
        cells = [line[0].ljust(widths[0])]
        cells += [cell.rjust(width) for cell, width in zip(line[1:], widths[1:])]
        print("| " + " | ".join(cells) + " |", flush=True)
