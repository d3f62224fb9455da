"""The public 3D levels that are not ready-made navmeshes, and how a world file names each."""

from pathlib import Path

# Each file under WEND_DATA/mesh, with the keys that it needs.
LEVELS: dict[str, dict[str, object]] = {
    "cube2/dutility.obj": {"scale": 0.1},
    "cube2/fdm6.obj": {"scale": 0.1},
    "dive/level.glb": {},
    "gazebo/osrf_first_office.dae": {},
    "godot/room.glb": {},
    "godot/zdm2.glb": {},
    "navcat/bridges.glb": {},
    "navcat/proto-level.glb": {},
    "recast/dungeon.obj": {},
    "recast/nav_test.obj": {},
    "recast/undulating.obj": {},
    "three-pathfinding/level.glb": {},
    "three-pathfinding/tower-big.meshopt.glb": {},
}


def public_world(data: Path, name: str) -> dict[str, object]:
    piece: dict[str, object] = {"mesh": str(data.resolve() / "mesh" / name), **LEVELS[name]}
    return {"ground": [piece]}
