"""Solid characters beside Detour Crowd, in the tests' scenes and in larger ones."""

import json
import random
from pathlib import Path
from typing import Any, Optional

import live
from harness import MISSING, Bench, Figures, number, print_table

Scene = dict[str, Any]
Point = list[float]

CASES = Path(__file__).resolve().parents[1] / "sim" / "cases" / "crowds.json"
RADIUS = 0.4
SPEED = 3.5
TOWN = "Berlin_0_512"
TOWN_CHARACTERS = 4000
CITY = "Paris_0_1024"
HERDS = (10000, 20000)
TRIP_REACH = 40


def scene_of(name: str, world: Scene, seconds: int, starts: list[Point]) -> Scene:
    characters = [{"start": start, "radius": RADIUS, "speed": SPEED} for start in starts]
    return {"name": name, "seconds": seconds, "arrived_within": 0.5, "world": world,
            "characters": characters, "later_commands": []}


def square_scene(count: int) -> Scene:
    """Each character gets a new goal anywhere on 100 x 100 m every 5 s."""
    draw = random.Random(1)
    spots = draw.sample([[x + 1.0, z + 1.0] for x in range(99) for z in range(99)], count)
    scene = scene_of(f"square{count}", {"ground": [{"rect": [0, 0, 100, 100]}]}, 60, spots)
    for character in range(count):
        for time_ms in range(draw.randrange(5000), 59_000, 5000):
            goal = [round(draw.uniform(1, 99), 2), round(draw.uniform(1, 99), 2)]
            scene["later_commands"].append({"ms": time_ms, "character": character, "goal": goal})
    return scene


def town_scene(level: Path, trips: int, count: int = TOWN_CHARACTERS) -> Scene:
    """Each character makes trips to cells within 40 m either way, one every 8 s."""
    draw = random.Random(1)
    cells = live.largest_island(live.read_rows(level))
    starts = draw.sample(sorted(cells), count)
    scene = scene_of(f"{level.stem}-{trips}-{count}", {"ground": [{"grid": str(level)}]}, 24,
                     [[x + 0.5, z + 0.5] for x, z in starts])
    for character, (x, z) in enumerate(starts):
        first_ms = draw.randrange(1000 if trips == 1 else 8000)
        for trip in range(trips):
            while (goal := (x + draw.randint(-TRIP_REACH, TRIP_REACH),
                            z + draw.randint(-TRIP_REACH, TRIP_REACH))) not in cells:
                pass
            scene["later_commands"].append({"ms": first_ms + 8000 * trip, "character": character,
                                            "goal": [goal[0] + 0.5, goal[1] + 0.5]})
    return scene


def detour_text(scene: Scene) -> str:
    """The scene in the form that detour_crowd.cpp reads."""
    ground = scene["world"]["ground"][0]
    lines = [f"near {scene['arrived_within']}", f"seconds {scene['seconds']}"]
    if "grid" in ground:
        rows = live.read_rows(Path(ground["grid"]))
        lines += [f"ground 0 0 {len(rows[0])} {len(rows)}", f"grid {ground['grid']}"]
    else:
        lines.append("ground {} {} {} {}".format(*ground["rect"]))
    for wall in scene["world"].get("objects", []):
        (width, _, depth), (x, _, z) = wall["box"], wall["at"]
        lines.append(f"wall {x - width / 2} {z - depth / 2} {x + width / 2} {z + depth / 2}")
    orders = list(scene.get("later_commands", []))
    for index, character in enumerate(scene["characters"]):
        lines.append("character {} {} {radius} {speed}".format(*character["start"], **character))
        if "goal" in character:
            orders.append({"ms": character["command_ms"], "character": index,
                           "goal": character["goal"]})
    for order in orders:
        kind = "move" if "goal" in order else "stop"
        lines.append(" ".join(map(str, [kind, order["ms"], order["character"],
                                        *order.get("goal", [])])))
    return "\n".join(lines) + "\n"


def play(bench: Bench, scene: Scene) -> tuple[Optional[Figures], Optional[Figures]]:
    """Returns Wend's figures and Detour's."""
    ours, theirs = (bench.scratch / f"{scene['name']}.{kind}" for kind in ("json", "txt"))
    ours.write_text(json.dumps(scene))
    theirs.write_text(detour_text(scene))
    wend = bench.measure("crowd", "scene", ours)
    if wend:
        wend["us_per_char_s"] = wend["cpu_us"] / len(scene["characters"]) / wend["run_s"]
    return wend, bench.measure("detour_crowd", "scene", theirs)


def arrival(figures: Optional[Figures]) -> str:
    if not figures:
        return MISSING
    left = figures["ordered"] - figures["arrived"]
    return f"{left} stuck" if left else f"{figures['last_s']:.1f}"


def cell(figures: Optional[Figures], key: str, scale: float = 1) -> str:
    return number(figures[key] * scale) if figures else MISSING


def scenes_table(bench: Bench) -> None:
    rows = []
    for scene in json.loads(CASES.read_text())["scenes"]:
        wend, detour = play(bench, scene)
        rows.append([scene["name"], str(len(scene["characters"])), arrival(wend), arrival(detour),
                     cell(wend, "least_gap_mm"), cell(detour, "worst_overlap_mm"),
                     cell(wend, "us_per_char_s"), cell(detour, "us_per_char_s")])
    print_table("Crowd scenes", "The last arrival is in seconds, gaps and overlaps are in mm, and "
                "processor time is in µs for each character and second.",
                ["Scene", "Characters", "Last arrival", "Detour's", "Least gap",
                 "Detour's worst overlap", "Processor", "Detour's"], rows)


def load_table(bench: Bench) -> None:
    scenes = {f"{count:,} on 100 x 100 m, a new goal every 5 s": square_scene(count)
              for count in (200, 1000)}
    for level in bench.maps:
        if level.stem == TOWN:
            scenes[f"{TOWN_CHARACTERS:,} on {TOWN}, one trip each"] = town_scene(level, 1)
            scenes[f"{TOWN_CHARACTERS:,} on {TOWN}, a new goal every 8 s"] = town_scene(level, 3)
    rows = []
    for name, scene in scenes.items():
        wend, detour = play(bench, scene)
        rows.append([name, cell(wend, "us_per_char_s"), cell(detour, "us_per_char_s"),
                     cell(wend, "pace", 100), cell(detour, "pace", 100), cell(wend, "prompt", 100),
                     cell(wend, "least_gap_mm"), cell(detour, "worst_overlap_mm")])
    print_table("Crowd load", "Processor time is in µs for each character and second. Pace is the "
                "distance gained, as a share of what full speed would gain in a straight line.",
                ["Work", "Processor", "Detour's", "Pace, %", "Detour's",
                 "Under way in 200 ms, %", "Least gap, mm", "Detour's worst overlap"], rows)


def crowds_section(bench: Bench) -> None:
    scenes_table(bench)
    load_table(bench)


def solid_herd_section(bench: Bench) -> None:
    rows = []
    for level, count in ((level, count) for level in bench.maps for count in HERDS):
        if level.stem != CITY:
            continue
        path = bench.scratch / f"herd{count}.json"
        path.write_text(json.dumps(town_scene(level, 3, count)))
        if wend := bench.measure("crowd", "scene", path):
            rows.append([f"{count:,}", number(wend["cpu_us"] / wend["run_s"] / 1e4),
                         cell(wend, "pace", 100), cell(wend, "prompt", 100)])
    print_table("A solid herd", f"On {CITY}, with a new goal every 8 s, in the simulation alone.",
                ["Characters", "Share of a core, %", "Pace, %", "Under way in 200 ms, %"], rows)
