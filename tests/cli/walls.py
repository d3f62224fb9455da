"""Checks a path against a Moving AI map in exact integers, sharing no code with the planner."""

from pathlib import Path
from typing import Iterator, Optional

CELL_MM = 1000

Point = tuple[int, int]


def read_map(path: Path) -> list[str]:
    words = path.read_text().split()
    return words[words.index("map") + 1:]


def cells_touching(numerator: int, denominator: int) -> set[int]:
    """Along one axis: two cells for a place on a grid line, and otherwise one."""
    cell, rest = divmod(numerator, denominator * CELL_MM)
    return {cell} if rest else {cell - 1, cell}


def stretches(start: Point, end: Point) -> Iterator[set[Point]]:
    """Cuts a leg at the grid lines, and gives the cells that each stretch lies in or along."""
    steps = [to - at for at, to in zip(start, end)]
    whole = max(abs(steps[0]), 1) * max(abs(steps[1]), 1)
    cuts = {0, whole}
    for at, to in zip(start, end):
        first_line = (min(at, to) // CELL_MM + 1) * CELL_MM
        cuts.update((line - at) * whole // (to - at)
                    for line in range(first_line, max(at, to), CELL_MM))
    ordered = sorted(cuts)
    for low, high in zip(ordered, ordered[1:]):
        columns, rows = (cells_touching(2 * whole * at + (low + high) * step, 2 * whole)
                         for at, step in zip(start, steps))
        yield {(column, row) for column in columns for row in rows}


def find_fault(rows: list[str], points: list[list[float]]) -> Optional[str]:
    """A path may touch walls. It may not enter one, or slip between two that meet at a corner."""
    def is_free(column: int, row: int) -> bool:
        return 0 <= row < len(rows) and 0 <= column < len(rows[row]) and rows[row][column] in ".GS"

    def are_joined(a: Point, b: Point) -> bool:
        return is_free(a[0], b[1]) or is_free(b[0], a[1])

    plan = [(round(x * CELL_MM), round(z * CELL_MM)) for x, _, z in points]
    before: list[Point] = []
    for start, end in zip(plan, plan[1:]):
        for cells in stretches(start, end):
            free = [cell for cell in cells if is_free(*cell)]
            if not free:
                return f"the leg from {start} to {end} enters the wall at {min(cells)}"
            if before and not any(are_joined(a, b) for a in before for b in free):
                return f"the leg from {start} to {end} slips through the corner by {free[0]}"
            before = free
    return None
