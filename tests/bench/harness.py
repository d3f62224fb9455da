"""What every section of the benchmark shares: running the programs, and printing tables."""

import json
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Optional

Figures = dict[str, Any]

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
    skips_large_terrain: bool = False
    failures: list[str] = field(default_factory=list)
    results: dict[tuple[str, ...], Optional[Figures]] = field(default_factory=dict)

    def program(self, engine: str) -> Path:
        return self.build / "tests" / "bench" / f"bench_{engine}"

    def measure(
        self, engine: str, workload: str, level: Path, **settings: object
    ) -> Optional[Figures]:
        """Returns a program's figures, or notes why there are none."""
        words = [f"{name}={value}" for name, value in settings.items()]
        command = (str(self.program(engine)), workload, str(level), f"trips={self.trips}", *words)
        if command not in self.results:
            self.results[command] = self._run(command, describe(command))
        return self.results[command]

    def _run(self, command: tuple[str, ...], name: str) -> Optional[Figures]:
        print(f"bench: {name}", file=sys.stderr, flush=True)
        try:
            done = subprocess.run(command, capture_output=True, text=True, timeout=RUN_LIMIT_S)
        except subprocess.TimeoutExpired:
            self.failures.append(f"{name}: not done after {RUN_LIMIT_S} s")
            return None
        if done.returncode != 0:
            self.failures.append(f"{name}: {done.stderr.strip() or f'status {done.returncode}'}")
            return None
        figures: Figures = json.loads(done.stdout)
        return figures

    def keep_medians(self, workload: str, turns: int) -> None:
        """Repeats the workload's runs in turn, and keeps each one's median by query time."""
        runs = {command: [figures] for command, figures in self.results.items()
                if figures and command[1] == workload}
        for turn in range(2, turns + 1):
            for command, taken in runs.items():
                name = f"{describe(command)}, turn {turn}"
                if figures := self._run(command, name):
                    taken.append(figures)
        for command, taken in runs.items():
            taken.sort(key=lambda figures: float(figures["queries"]["mean_us"]))
            self.results[command] = taken[len(taken) // 2]

    def bake(self, level: Path, radius: float = 0) -> Optional[Figures]:
        """Wend's bake from nothing. It fills the cache for later runs."""
        return self.measure("wend", "bake", level, radius=radius, cache=self.scratch)

    def restart(self, level: Path, radius: float) -> Optional[Figures]:
        """Wend's start from the cache that `bake` filled."""
        return self.measure("wend", "static", level, radius=radius, cache=self.scratch)

    def wend(self, workload: str, level: Path, **settings: object) -> Optional[Figures]:
        if not self.bake(level):
            return None
        return self.measure("wend", workload, level, radius=0, cache=self.scratch, **settings)

    def detour(self, workload: str, level: Path, **settings: object) -> Optional[Figures]:
        return self.measure("detour", workload, level, **settings)


def describe(command: tuple[str, ...]) -> str:
    """A run's name, which starts with its engine."""
    program, workload, level, *words = command
    shown = [word for word in words if not word.startswith(("cache=", "trips="))]
    return " ".join([Path(program).name.removeprefix("bench_"), workload, Path(level).stem, *shown])


def number(value: float) -> str:
    """About three significant digits, and never an exponent."""
    places = 0 if value >= 100 else 1 if value >= 10 else 2 if value >= 0.1 else 3
    return f"{value:,.{places}f}"


def megabytes(size: float) -> str:
    return number(size / 1e6)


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
