"""Seeded random buildings: storeys of rooms and furniture, with stairs, ramps and a spiral."""

import math
import random

from house import Mesh, add_railing, placement


def add_turned(mesh, part, degrees, origin):
    mesh.add(part, placement(degrees, origin))


def add_flight(mesh, draw, x, z, y):
    """Solid steps, open treads or a ramp, which rises along X."""
    count = math.ceil((y[1] - y[0]) / draw.uniform(0.15, 0.24))
    kind = draw.choice(["solid", "open", "ramp"])
    if kind == "ramp":
        mesh.faces.append([(x[0], y[0], z[0]), (x[0], y[0], z[1]), (x[1], y[1], z[1]),
                           (x[1], y[1], z[0])])
        return
    run, rise = (x[1] - x[0]) / count, (y[1] - y[0]) / count
    for step in range(count):
        top = y[0] + (step + 1) * rise
        mesh.box((x[0] + step * run, x[0] + (step + 1) * run),
                 (y[0] if kind == "solid" else top - 0.04, top), z)


def add_spiral(mesh, draw, x, z, reach, storey, storeys):
    """It makes a whole turn for each storey, and meets each one on its -X side."""
    count, pole = draw.randint(14, 20), draw.uniform(0.05, 0.5)

    def at(turns, distance):
        return x - distance * math.cos(turns * math.tau), z - distance * math.sin(turns * math.tau)

    mesh.prism([at(-side / 10, pole) for side in range(10)], (0, storey * storeys + 1))
    for step in range(count * storeys + 1):
        start, end, top = (step - 0.55) / count, (step + 0.55) / count, step * storey / count
        mesh.prism([at(start, pole / 2), at(end, pole / 2), at(end, reach), at(start, reach)],
                   (top - 0.04, top))


def add_rooms(mesh, draw, x, z, y):
    """Splits a rectangle by walls with doors, and furnishes each room."""
    axis = "z" if x[1] - x[0] > z[1] - z[0] else "x"
    run, across = (z, x) if axis == "z" else (x, z)
    if across[1] - across[0] < draw.uniform(6, 10):
        add_furniture(mesh, draw, x, z, y)
        return
    at, thickness = draw.uniform(across[0] + 2.6, across[1] - 2.6), draw.uniform(0.02, 0.3)
    width = draw.uniform(0.7, min(3.3, run[1] - run[0] - 0.4))
    door = draw.uniform(run[0] + 0.1, run[1] - width - 0.1)
    mesh.wall(axis, run, (at, at + thickness), y, (door, door + width), draw.uniform(1.75, 2.2))
    for half in (across[0], at), (at + thickness, across[1]):
        add_rooms(mesh, draw, *((half, z) if axis == "z" else (x, half)), y)


def add_furniture(mesh, draw, x, z, y):
    for _ in range(draw.randint(0, 3)):
        part, width, depth = Mesh(), draw.uniform(0.3, 1.8), draw.uniform(0.3, 1.2)
        kind = draw.choice(["table", "cupboard", "pillar", "dais", "rug"])
        top = {"table": 0.75, "cupboard": draw.uniform(0.45, 2), "pillar": y[1] - y[0],
               "dais": draw.uniform(0.1, 0.38), "rug": 0.015}[kind]
        part.box((0, width), (top - 0.04 if kind == "table" else 0, top), (0, depth))
        for u in (0, width - 0.05) if kind == "table" else ():
            for w in 0, depth - 0.05:
                part.box((u, u + 0.05), (0, top - 0.04), (w, w + 0.05))
        add_turned(mesh, part, draw.choice([0, 90, draw.uniform(0, 360)]),
                   (draw.uniform(*x), y[0], draw.uniform(*z)))


def building(seed):
    """The stairs run along its low-Z side, and the spiral stands beyond its high-X side."""
    draw = random.Random(seed)
    width, depth, well = draw.uniform(14, 22), draw.uniform(10, 16), draw.uniform(1, 3.4)
    storeys, storey, reach = draw.randint(1, 3), draw.uniform(2.6, 3.8), draw.uniform(1.4, 4)
    mesh = Mesh()
    mesh.sheet((-4, width + 2 * reach + 2), (-4, depth + 4), 0)
    for level in range(storeys):
        low, high = level * storey, (level + 1) * storey
        room, slab = (low, high - 0.2), (high - 0.2, high)
        # The top storey may be only a mezzanine.
        far = depth * draw.choice([1, 0.75]) if level == storeys - 1 else depth
        foot, head = 3.5, draw.uniform(8, width - 3.5)
        mesh.wall("z", (0, depth), (-0.2, 0), (low, high), (4, 4 + draw.uniform(0.9, 3.3)))
        mesh.wall("x", (0, width), (-0.2, 0), (low, high))
        add_rooms(mesh, draw, (0, width), (well + 1, depth), room)
        add_flight(mesh, draw, (foot, head), (0, well), (low, high))
        mesh.box((0, width), slab, (well, far))
        mesh.box((0, foot), slab, (0, well))
        mesh.box((head, width), slab, (0, well))
        add_railing(mesh, (foot, head), well, high)
    add_spiral(mesh, draw, width + 0.95 * reach, depth * 0.55, reach, storey, storeys)
    placed = Mesh()
    add_turned(placed, mesh, draw.choice([0, 45, draw.uniform(0, 360), draw.uniform(0, 360)]),
               [draw.uniform(-3000, 3000) for _ in range(3)] if seed % 2 else (0, 0, 0))
    return placed
