"""Puts a run's tables and chart into the manual.

A page marks the place for a table with two comments, the first of which gives its title:

    <!-- bench: Static queries -->
    <!-- end -->
"""

import re
from pathlib import Path

import chart
import moving
import still
from harness import Bench

# The sections whose tables have a place in the manual.
SECTIONS = ["static", "boxes", "huge", "stalls", "mesh", "costs", "crowds", "solid-herd",
            "prediction", "chase", "rules"]
PLACE = re.compile(r"(<!-- bench: (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)


def fill_places(page: str, blocks: dict[str, str]) -> str:
    """Places whose block this run did not make stay as they are."""

    def fill(place: re.Match[str]) -> str:
        if place[2] not in blocks:
            return place[0]
        return f"{place[1]}\n{blocks[place[2]]}\n\n{place[3]}"

    return PLACE.sub(fill, page)


def write_tables(docs: Path, blocks: dict[str, str]) -> None:
    for page in sorted(docs.glob("*.md")):
        before = page.read_text(encoding="utf-8")
        if (after := fill_places(before, blocks)) != before:
            page.write_text(after, encoding="utf-8")


def write_chart(docs: Path, bench: Bench) -> None:
    series = [chart.Series("Static query, against exact walls", still.speed_ups(bench)),
              chart.Series("Among 1,000 boxes, against the tile cache", moving.speed_ups(bench))]
    (docs / "images" / "speed.svg").write_text(chart.draw(series), encoding="utf-8")
