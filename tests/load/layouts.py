"""Where Tiled draws each tile, and the manual's formulas from those pixels to Wend's X and Z."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    orientation: str
    tilewidth: int
    tileheight: int
    staggeraxis: str = "y"
    staggerindex: str = "odd"
    hexsidelength: int = 0

    @property
    def cell(self):
        """The default `cell`, which makes each side of a tile at least a metre long."""
        if self.orientation != "hexagonal":
            return 1
        length = self.tilewidth if self.staggeraxis == "x" else self.tileheight
        side = 0.866 * self.hexsidelength / ((length + self.hexsidelength) / 2)
        return max(2, math.ceil(1 / side))

    def centre(self, column, row, height):
        """The middle of a tile in Tiled's picture of a map that is `height` tiles high."""
        w, h, side = self.tilewidth, self.tileheight, self.hexsidelength
        if self.orientation == "orthogonal":
            return (column + 0.5) * w, (row + 0.5) * h
        if self.orientation == "isometric":
            return (height + column - row) * w / 2, (column + row + 1) * h / 2
        index = column if self.staggeraxis == "x" else row
        shift = 0.5 if index % 2 == (self.staggerindex == "odd") else 0
        if self.staggeraxis == "x":
            return column * (w + side) / 2 + w / 2, (row + shift + 0.5) * h
        return (column + shift + 0.5) * w, row * (h + side) / 2 + h / 2

    def origin(self, height):
        """The pixel of that picture at which Wend's origin lies, for a map that is in no world."""
        if self.orientation in ("isometric", "staggered"):
            x, y = self.centre(0, 0, height)
            return x, y - self.tileheight / 2
        return 0, 0

    def to_wend(self, x, y):
        """Converts pixels that count from the origin."""
        w, h, side = self.tilewidth, self.tileheight, self.hexsidelength
        if self.orientation == "orthogonal":
            return x / w, y / h
        if self.orientation != "hexagonal":
            return y / h + x / w, y / h - x / w
        if self.staggeraxis == "x":
            return self.cell * 0.866 * x / ((w + side) / 2), self.cell * y / h
        return self.cell * x / w, self.cell * 0.866 * y / ((h + side) / 2)


STAGGERS = [(axis, index) for axis in "xy" for index in ("odd", "even")]
LAYOUTS = [
    Layout("orthogonal", 32, 20),
    Layout("isometric", 64, 32),
    *(Layout("staggered", 64, 28, *stagger) for stagger in STAGGERS),
    *(Layout("hexagonal", 32, 28, *stagger, 12) for stagger in STAGGERS),
]


def is_inside(ring, point):
    x, z = point
    return sum((a[1] > z) != (b[1] > z) and x < a[0] + (b[0] - a[0]) * (z - a[1]) / (b[1] - a[1])
               for a, b in zip(ring, ring[1:] + ring[:1])) % 2 == 1


def cost_at(world, point):
    """What a described world costs at a point in plan, or 0 where nobody can be."""
    if any(is_inside(item["outline"], point) for item in world["objects"] if not item["sensor"]):
        return 0
    for piece in world["ground"]:
        if "rows" in piece:
            column, row = (int((at - start) // piece["cell"])
                           for at, start in zip(point, piece["origin"]))
            if 0 <= row < len(piece["rows"]) and 0 <= column < len(piece["rows"][0]):
                before = "".join(piece["rows"][:row]) + piece["rows"][row][:column]
                cell = piece["rows"][row][column]
                if cell != "#":
                    return piece["costs"][before.count("~")] if cell == "~" else 1
        elif sum(is_inside(ring, point) for ring in piece["rings"]) == 1:
            costs = [area["cost"] for area in world["areas"] if is_inside(area["ring"], point)]
            return costs[-1] if costs else 1
    return 0
