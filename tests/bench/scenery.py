"""The levels that the benchmarks generate, and where the public ones are."""

import json
import math
import os
import random
import sys
from pathlib import Path

from harness import Bench

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests" / "support"))
import house  # noqa: E402

# Each terrain has its side in metres, and its number of houses.
TERRAINS = {"small terrain": (200, 8), "large terrain": (1000, 200)}
WOOD_SIDE = 1000
TRUNK_RADIUS = 0.3
TRUNK_HEIGHT = 6
TRUNK_SIDES = 8
GROUND_SQUARE = 20


def data_folder() -> Path:
    return Path(os.environ.get("WEND_DATA") or ROOT.parent / "shared" / "data")


def terrain(bench: Bench, name: str) -> Path:
    path = bench.scratch / f"{name}.obj"
    if not path.exists():
        house.terrain(*TERRAINS[name]).write(path)
    return path


def terrains(bench: Bench) -> list[Path]:
    names = ["small terrain"] if bench.skips_large_terrain else list(TERRAINS)
    return [terrain(bench, name) for name in names]


def write_wood(folder: Path, count: int) -> tuple[Path, Path]:
    """Returns a world whose trees are static objects, and a mesh with the same trees."""
    draw = random.Random(1)
    places = [(round(draw.uniform(1, WOOD_SIDE - 1), 3), round(draw.uniform(1, WOOD_SIDE - 1), 3))
              for _ in range(count)]
    world_path, mesh_path = folder / f"wood{count}.json", folder / f"wood{count}.obj"
    world_path.write_text(json.dumps({
        "ground": [{"rect": [0, 0, WOOD_SIDE, WOOD_SIDE]}],
        "models": {"tree": {"cylinder": {"radius": TRUNK_RADIUS, "height": TRUNK_HEIGHT}}},
        "objects": [{"id": f"tree-{index}", "model": "tree", "at": [x, 0, z]}
                    for index, (x, z) in enumerate(places)],
    }))
    mesh = house.Mesh()
    for left in range(0, WOOD_SIDE, GROUND_SQUARE):
        for top in range(0, WOOD_SIDE, GROUND_SQUARE):
            mesh.sheet((left, left + GROUND_SQUARE), (top, top + GROUND_SQUARE), 0)
    angles = [math.tau * side / TRUNK_SIDES for side in range(TRUNK_SIDES)]
    for x, z in places:
        mesh.prism([(x + TRUNK_RADIUS * math.sin(angle), z + TRUNK_RADIUS * math.cos(angle))
                    for angle in angles], (0, TRUNK_HEIGHT))
    mesh.write(mesh_path)
    return world_path, mesh_path
