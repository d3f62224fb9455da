"""How long one piece of work can hold up a server's loop."""

import statistics
from pathlib import Path

from harness import Bench, number, print_table

RUNS = 5


def stalls_section(bench: Bench) -> None:
    runs = [bench.measure("stalls", "all", Path(), run=run) for run in range(RUNS)]
    done = [figures for figures in runs if figures]
    rows = [[name] + [number(statistics.median(run[name][key] for run in done) / 1000)
                      for key in ("longest_us", "total_us")]
            for name in (done[0] if done else [])]
    print_table("Stalls", f"Processor time in the simulation. The median of {RUNS} runs.",
                ["Situation", "Longest piece, ms", "In all, ms"], rows)
