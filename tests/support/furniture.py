"""A yard with ledges that are too small to stand on, and a point on each."""

from house import Mesh

# Each is a name, a box's spans along X, Y and Z, and a point on its top.
LEDGES = [
    ("low wall", (2, 2.3), (0, 0.9), (2, 8), (2.15, 0.9, 5)),
    ("high wall", (5, 5.4), (0, 3), (2, 8), (5.2, 3, 5)),
    ("tall wall", (8, 8.4), (0, 12), (2, 8), (8.2, 12, 5)),
    ("thin wall", (11, 11.05), (0, 2.5), (2, 8), (11.025, 2.5, 5)),
    ("shelf", (13, 13.35), (1.4, 1.44), (2, 4), (13.2, 1.44, 3)),
    ("high shelf", (13, 13.35), (2.4, 2.44), (6, 8), (13.2, 2.44, 7)),
    ("post", (16, 16.15), (0, 1.1), (2, 2.15), (16.07, 1.1, 2.07)),
    ("mast", (16, 16.2), (0, 9), (5, 5.2), (16.1, 9, 5.1)),
    ("pillar", (16, 16.6), (0, 4), (8, 8.6), (16.3, 4, 8.3)),
    ("seat", (19, 19.45), (0, 0.46), (2, 2.45), (19.2, 0.46, 2.2)),
    # This one has room for a character, but too little to be an island.
    ("crate", (19, 19.9), (0, 5), (5, 5.9), (19.45, 5, 5.45)),
    # These two stand beside the yard, with no ground beneath them.
    ("boundary wall", (22, 22.4), (0, 3), (0, 10), (22.2, 3, 5)),
    ("boundary post", (-0.2, 0), (0, 3), (5, 5.2), (-0.1, 3, 5.1)),
]


def yard_with_ledges() -> Mesh:
    mesh = Mesh()
    mesh.sheet((0, 22), (0, 10), 0)
    for _, x, y, z, _ in LEDGES:
        mesh.box(x, y, z)
    return mesh
