"""Writes the campus's hall and stone bridge as a Wavefront OBJ file: buildings.py OUTPUT.

Everything is a block, in the metres of campus.json. Nothing here says where one can walk: Wend
finds that from the triangles. The hall has no roof and a low front, so that a camera sees in.
"""

import math
import sys
from pathlib import Path

Span = tuple[float, float]

WEST, EAST, BACK, FRONT = 8.0, 34.0, 3.0, 19.0
GALLERY_EDGE = 9.5
FLOOR, UPSTAIRS, EAVES = 0.15, 3.35, 6.2
WALL = 0.3
DOOR = (27.5, 30.5)
STAIRS = (WEST + WALL, WEST + 3)
# A block's corners are numbered by bits: 1 is east, 2 is up and 4 is south.
FACES = [(0, 4, 6, 2), (1, 3, 7, 5), (0, 1, 5, 4), (2, 6, 7, 3), (0, 2, 3, 1), (4, 5, 7, 6)]

lines: list[str] = []


def block(x: Span, y: Span, z: Span, rise: float = 0) -> None:
    """The east end lies `rise` above the west end."""
    for corner in range(8):
        east, up, south = corner & 1, corner >> 1 & 1, corner >> 2
        lines.append(f"v {x[east]:.3f} {y[up] + east * rise:.3f} {z[south]:.3f}")
    lines.extend("f " + " ".join(str(corner - 8) for corner in face) for face in FACES)


def around(middle: float, size: float) -> Span:
    return middle - size / 2, middle + size / 2


def wall(along: Span, across: Span, y: Span, runs_east: bool, sill: float = 0.9) -> None:
    """A storey of wall, with a window about every three metres."""
    def part(span: Span, heights: Span) -> None:
        block(span if runs_east else across, heights, across if runs_east else span)

    lintel = y[1] - 0.5
    part(along, (y[0], y[0] + sill))
    part(along, (lintel, y[1]))
    pier = 1.1
    bays = round((along[1] - along[0]) / 3.2)
    for index in range(bays + 1):
        start = along[0] + (along[1] - along[0] - pier) * index / bays
        part((start, start + pier), (y[0] + sill, lintel))


def shell() -> None:
    block((WEST, EAST), (0, FLOOR), (BACK, FRONT))
    for storey in (FLOOR, UPSTAIRS), (UPSTAIRS, EAVES):
        wall((WEST, EAST), (BACK, BACK + WALL), storey, True)
        wall((BACK + WALL, FRONT), (WEST, WEST + WALL), storey, False)
        wall((BACK + WALL, GALLERY_EDGE), (EAST - WALL, EAST), storey, False)
    low, front = (FLOOR, 1.1), (FRONT - WALL, FRONT)
    block((EAST - WALL, EAST), low, (GALLERY_EDGE, FRONT))
    block((WEST + WALL, DOOR[0] - 0.5), low, front)
    block((DOOR[1] + 0.5, EAST - WALL), low, front)
    block((DOOR[0] - 0.5, DOOR[0]), (FLOOR, 2.5), front)
    block((DOOR[1], DOOR[1] + 0.5), (FLOOR, 2.5), front)
    block((DOOR[0] - 0.5, DOOR[1] + 0.5), (2.5, 2.9), front)


def gallery() -> None:
    underside, rail = UPSTAIRS - 0.25, around(GALLERY_EDGE - 0.1, 0.08)
    block((WEST + WALL, EAST - WALL), (underside, UPSTAIRS), (BACK + WALL, GALLERY_EDGE))
    block((STAIRS[1], EAST - WALL), (UPSTAIRS + 0.9, UPSTAIRS + 1), rail)
    for index in range(15):
        block(around(STAIRS[1] + 0.04 + 1.5 * index, 0.08), (UPSTAIRS, UPSTAIRS + 0.9), rail)
    for x in 16.5, 22.5, 28.5:
        block(around(x, 0.4), (FLOOR, underside), (GALLERY_EDGE - 0.4, GALLERY_EDGE))
    for step in range(15):
        near = GALLERY_EDGE + 0.4 * step
        block(STAIRS, (FLOOR, UPSTAIRS - 0.2 * (step + 1)), (near, near + 0.4))


def table(x: float, floor: float, z: float, size: Span, height: float) -> None:
    """Benches and stools are low tables."""
    top = floor + height
    block(around(x, size[0]), (top - 0.07, top), around(z, size[1]))
    for leg_x in around(x, size[0] - 0.16):
        for leg_z in around(z, size[1] - 0.16):
            block(around(leg_x, 0.08), (floor, top - 0.07), around(leg_z, 0.08))


def bookcase(x: float, floor: float) -> None:
    depth = (BACK + WALL + 0.05, BACK + WALL + 0.5)
    for shelf in range(5):
        block(around(x, 1.9), (floor + 0.5 * shelf + 0.05, floor + 0.5 * shelf + 0.1), depth)
    for side in around(x, 1.96):
        block(around(side, 0.06), (floor, floor + 2.1), depth)


def furniture() -> None:
    for x in 14, 17.6, 21.2, 24.8:
        table(x, FLOOR, 12.6, (0.9, 3), 0.78)
        for bench_x in around(x, 1.6):
            table(bench_x, FLOOR, 12.6, (0.35, 3), 0.48)
    for x in 15, 18.1, 21.2:
        block(around(x, 3), (FLOOR, FLOOR + 1.05), (5, 5.8))
    block((32.6, 33.5), (FLOOR, FLOOR + 0.5), (12, 14.6))
    block((33.2, 33.5), (FLOOR + 0.5, FLOOR + 0.95), (12, 14.6))
    for x in 14, 19, 24, 29:
        bookcase(x + 1.5, UPSTAIRS)
        table(x, UPSTAIRS, 5.5, (1.8, 0.9), 0.78)
        for stool_x in around(x, 2.6):
            table(stool_x, UPSTAIRS, 5.5, (0.45, 0.45), 0.48)


def bridge() -> None:
    west, east, sides, parts = 38.0, 49.0, (21.6, 26.4), 8
    for index in range(parts):
        x = (west + (east - west) * index / parts, west + (east - west) * (index + 1) / parts)
        start, end = (0.05 + 0.9 * math.sin(math.pi * i / parts) for i in (index, index + 1))
        block(x, (start - 0.45, start), sides, end - start)
        for z in (sides[0] - 0.25, sides[0]), (sides[1], sides[1] + 0.25):
            block(x, (start - 0.45, start + 0.6), z, end - start)


def main(target: str) -> None:
    for build in shell, gallery, furniture, bridge:
        lines.append(f"o {build.__name__}")
        build()
    Path(target).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
