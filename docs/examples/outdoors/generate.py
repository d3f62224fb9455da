"""Writes hills.r16 and house.obj beside this file."""

import math
import struct
from pathlib import Path

Span = tuple[float, float]

FOLDER = Path(__file__).parent
SIDE = 65
WHITE_M = 10
# Each hill is its x, z, radius and height.
HILLS = [(8, 30, 11, 3), (26, 58, 9, 4), (50, 8, 12, 5), (12, 4, 9, 3)]
FLOOR_M = 1.05


def height(x: float, z: float) -> float:
    return 1 + sum(top * math.cos(min(1, math.hypot(x - u, z - w) / radius) * math.pi / 2) ** 2
                   for u, w, radius, top in HILLS)


def box(xs: Span, ys: Span, zs: Span) -> str:
    corners = "".join(f"v {x:g} {y:g} {z:g}\n" for x in xs for y in ys for z in zs)
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    return corners + "".join(f"f {' '.join(str(i - 8) for i in face)}\n" for face in faces)


def house() -> str:
    """The door is in the west wall. Stairs lead from it to a balcony on the east side."""
    parts = [
        box((44, 54), (0, FLOOR_M), (28, 36)),
        box((44, 54), (6, 6.2), (28, 36)),
        box((44, 54), (0, 6), (28, 28.3)),
        box((44, 54), (0, 6), (35.7, 36)),
        box((44, 44.3), (0, 6), (28, 31)),
        box((44, 44.3), (0, 6), (33, 36)),
        box((44, 44.3), (3.3, 6), (31, 33)),
        box((52, 58), (0, FLOOR_M + 2), (28, 36)),
    ]
    for step in range(1, 10):
        start = 48.4 + 0.36 * step
        parts.append(box((start, start + 0.36), (0, FLOOR_M + 0.2 * step), (28.3, 35.7)))
    return "".join(parts)


samples = [round(height(x, z) / WHITE_M * 65535) for z in range(SIDE) for x in range(SIDE)]
(FOLDER / "hills.r16").write_bytes(struct.pack(f"<{len(samples)}H", *samples))
(FOLDER / "house.obj").write_text(house())
