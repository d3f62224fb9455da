"""The sections with boxes: moving them, querying among them, and goals that they cut off."""

from pathlib import Path

import live
from harness import MISSING, RADIUS, Bench, Figures, number, print_table
from still import excess_length

TILE_CACHE = {"radius": 0, "voxels": 2, "tile": 32}
SCALING_MAP = "Paris_0_1024"
CLUTTER_SIDE = 200
CLUTTER = {"radius": RADIUS, "boxes": 4000, "trips": 1000}
# The contour error is Recast's usual one, and smooths the steps along a turned box.
CLUTTER_TILE_CACHE = {"voxels": 5, "tile": 64, "error": 1.3}
# A thousand boxes would cover over a fifth of a smaller map.
LEAST_CELLS = 20_000


def roomy_maps(bench: Bench) -> list[Path]:
    runs = {level: bench.bake(level) for level in bench.maps}
    return [level for level, run in runs.items() if not run or run["walkable_cells"] >= LEAST_CELLS]


def compare(ours: float, theirs: float) -> list[str]:
    return [number(ours), number(theirs), number(theirs / ours)]


def boxes_section(bench: Bench) -> None:
    moves = []
    queries = []
    for level in roomy_maps(bench):
        wend = bench.wend("boxes", level)
        detour = bench.measure("detour", "boxes", level, **TILE_CACHE)
        moves.append([level.stem])
        queries.append([level.stem])
        if wend and detour:
            ours, theirs = wend["queries"], detour["queries"]
            moves[-1] += compare(wend["move_us"], detour["move_us"])
            queries[-1] += compare(ours["mean_us"], theirs["mean_us"])
            queries[-1] += [
                f"{number(ours['median_us'])} / {number(theirs['median_us'])}",
                f"{number(ours['p99_us'])} / {number(theirs['p99_us'])}",
                f"{ours['reached']} / {theirs['reached']}",
                excess_length(ours, theirs),
            ]
    print_table(
        "Moving one of 1,000 boxes",
        "Microseconds a move. In each of 10 rounds, 100 boxes of 2 m turn and step 0.5 m, and\n"
        "then 30 queries run. Detour's tile cache has 16 m tiles, and takes moves in batches.",
        ["Map", "Wend", "Detour", "Times"],
        moves,
    )
    print_table(
        "Queries among 1,000 moving boxes",
        "Microseconds a query in those rounds, blocked goals included. Each is timed once, so\n"
        "Wend pays here for all that its moves put off. Pairs are Wend / Detour.",
        ["Map", "Wend", "Detour", "Times", "Median", "p99", "Reached", "Detour's length"],
        queries,
    )


def clutter_section(bench: Bench) -> None:
    level = live.write_map(bench.scratch / "clutter.map", ["." * CLUTTER_SIDE] * CLUTTER_SIDE)
    runs = {"Wend": bench.measure("wend", "clutter", level, **CLUTTER),
            "Detour": bench.measure("detour", "clutter", level, **CLUTTER, **CLUTTER_TILE_CACHE)}
    rows = []
    for engine, run in runs.items():
        rows.append([engine])
        if run and runs["Wend"]:
            queries = run["queries"]
            rows[-1] += [number(queries[key] / 1e3) for key in ("mean_us", "median_us", "p99_us")]
            rows[-1] += [f"{queries['reached']:,}", excess_length(runs["Wend"]["queries"], queries),
                         number(run["put_ms"])]
    print_table(
        "Queries in clutter",
        f"{CLUTTER['trips']:,} random trips at radius {RADIUS}, each asked once, among "
        f"{CLUTTER['boxes']:,} boxes of 1.5 m\non {CLUTTER_SIDE} x {CLUTTER_SIDE} m. Times are CPU "
        "milliseconds, and lengths are against Wend's.",
        ["Engine", "Mean ms", "Median", "p99", "Reached", "Length", "Putting the boxes, ms"],
        rows,
    )


def scaling_section(bench: Bench) -> None:
    rows = []
    named = [level for level in bench.maps if level.stem == SCALING_MAP]
    for level in named or roomy_maps(bench)[:1]:
        few, many = (
            bench.wend("boxes", level, boxes=boxes, rounds=100, moves=1000, queries=2)
            for boxes in (1_000, 10_000)
        )
        rows.append([level.stem])
        if few and many:
            ratio = many["move_us"] / few["move_us"]
            rows[-1] += [number(few["move_us"]), number(many["move_us"]), number(ratio)]
            rows[-1] += [number(run["queries"]["mean_us"]) for run in (few, many)]
    print_table(
        "Ten times the boxes",
        "Wend's microseconds a move, over 100 rounds of 1,000 moves and 2 queries.",
        ["Map", "1,000", "10,000", "Ratio", "Query, 1,000", "Query, 10,000"],
        rows,
    )


def cut_off_cells(run: Figures, barrier: str, among_boxes: Figures) -> list[str]:
    normal, cut = run[f"without_{barrier}"], run[barrier]
    if cut["count"] == 0:
        return [MISSING]
    cells = [number(cut["mean_us"])]
    for other in (normal, among_boxes):
        ratio = cut["mean_us"] / other["mean_us"]
        cells += [number(other["mean_us"]), number(ratio)]
    if cut["reached"] > 0:
        cells[0] = f"**{cut['reached']} got through**"
    return cells


def cut_off_section(bench: Bench) -> None:
    barriers = {
        "ring": "A new ring of 24 boxes goes round each goal.",
        "wall": "The wall crosses the middle of the map.",
    }
    rows: dict[str, list[list[str]]] = {barrier: [] for barrier in barriers}
    for level in roomy_maps(bench):
        run = bench.wend("cut-off", level, passes=2)
        boxes = bench.wend("boxes", level)
        for barrier in barriers:
            cells = cut_off_cells(run, barrier, boxes["queries"]) if run and boxes else []
            rows[barrier].append([level.stem] + cells)
    for barrier, note in barriers.items():
        print_table(
            f"Goals that a {barrier} of boxes cuts off",
            "Wend's mean microseconds for the partial path, against two normal queries: the\n"
            f"same trips with no box, and trips among 1,000 boxes. {note}",
            ["Map", "Cut off", "No box", "Ratio", "Among boxes", "Ratio"],
            rows[barrier],
        )
