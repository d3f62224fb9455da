"""Puts a run's tables and chart into the manual.

A page marks the place for a table with two comments, the first of which gives its title:

    <!-- bench: Static queries -->
    <!-- end -->

Each table is followed by its own command and machine, so renewing one leaves the others true.
"""

import re
from pathlib import Path

import chart

# The sections whose tables have a place in the manual.
SECTIONS = ["static", "boxes", "clutter", "threads", "mesh", "costs", "woods", "starts",
            "second-start", "huge", "stalls", "crowds", "solid-herd", "prediction", "chase",
            "rules"]
CHARTED_TABLE = "Static queries"
# Each series has its title, and the column that comes before its ratios.
CHARTED_COLUMNS = {"Against exact walls": "Exact walls", "Against loose walls": "Loose"}
PLACE = re.compile(r"(<!-- bench: (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)


def fill_places(page: str, blocks: dict[str, str]) -> str:
    """Places whose block this run did not make stay as they are."""

    def fill(place: re.Match[str]) -> str:
        if place[2] not in blocks:
            return place[0]
        return f"{place[1]}\n{blocks[place[2]]}\n\n{place[3]}"

    return PLACE.sub(fill, page)


def read_series(table: str) -> list[chart.Series]:
    """The chart is drawn from the table's own text, so that the two cannot disagree."""
    heads, _, *rows = (line.strip("| ").split(" | ") for line in table.splitlines())
    columns = {title: heads.index(head) + 1 for title, head in CHARTED_COLUMNS.items()}
    return [chart.Series(title, {row[0]: float(row[column].replace(",", "")) for row in rows
                                 if row[column][0].isdigit()})
            for title, column in columns.items()]


def write(docs: Path, tables: dict[str, str], caption: str) -> None:
    blocks = {title: f"{table}\n\n{caption}" for title, table in tables.items()}
    for page in sorted(docs.glob("*.md")):
        before = page.read_text(encoding="utf-8")
        if (after := fill_places(before, blocks)) != before:
            page.write_text(after, encoding="utf-8")
    if CHARTED_TABLE in tables:
        svg = chart.draw(read_series(tables[CHARTED_TABLE]))
        (docs / "images" / "speed.svg").write_text(svg, encoding="utf-8")
