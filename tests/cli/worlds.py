"""The worlds that the tests of the command line share."""

# Two banks and a bridge, with a wall and a crate on the near bank.
BANKS = {
    "radii": [0.5, 0.25],
    "ground": [{"rect": [0, 0, 20, 20]}, {"rect": [30, 0, 40, 20]}],
    "models": {
        "crate": {"box": [2, 1, 2]},
        "bridge": {"graph": {"nodes": [[-6, 0, 0], [6, 0, 0]], "edges": [{"from": 0, "to": 1}]}},
    },
    "objects": [
        {"id": "bridge", "model": "bridge", "at": [25, 0, 10]},
        {"id": "wall", "box": [4, 2, 2], "at": [10, 0, 17]},
        {"id": "crate", "model": "crate", "at": [10, 0, 10.5], "dynamic": True},
    ],
}

ROOM = "type octile\nheight 3\nwidth 4\nmap\n..@.\n..@.\n....\n"


def grid_map(rows: list[str]) -> str:
    return f"type octile\nheight {len(rows)}\nwidth {len(rows[0])}\nmap\n" + "\n".join(rows) + "\n"
