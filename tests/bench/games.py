"""The sections that run a game's rules on a real server. See docs/scale.md."""

import json
import math
import queue
import random
import statistics
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Callable, Iterator

import live
import serving
from harness import Bench, Figures, number, print_table
from serving import CPU, percent, total

MONSTERS = 100
MONSTER_SPEED = 5
FOLLOW_DISTANCE = 1.5
SENSORS = 1000
LAYERS = 500
# Each layer has this many doors and as many monsters, on the same spots as every other.
FURNISHINGS = 2
# The bots are stopped before this.
RUN_LIMIT_S = 600
Cell = tuple[int, int]


class Host:
    """A `wend-client script`, whose events are read as they come."""

    def __init__(self, process: live.Process) -> None:
        self.process = process
        self.answers: queue.Queue[Figures] = queue.Queue()
        self.characters: set[int] = set()
        self.crossings = 0
        self.requests = 0
        threading.Thread(target=self.read, daemon=True).start()

    def read(self) -> None:
        for line in self.process.stdout or []:
            # Nearly all lines are paths, and parsing them would take time from the server.
            if '"points"' not in line:
                self.note(json.loads(line))
        self.answers.put({"ok": False, "text": "the host has ended"})

    def note(self, event: Figures) -> None:
        if event["event"] == "answer":
            self.answers.put(event)
        elif event["event"] == "character":
            self.characters.add(event["character"])
        self.crossings += event["event"] in ("entered", "exited")

    def run(self, commands: list[dict[str, Any]]) -> list[Figures]:
        answers = []
        for command in commands:
            print(json.dumps(command), file=self.process.stdin, flush=True)
            answers.append(self.answers.get())
            if not answers[-1]["ok"]:
                raise live.RunFailed(f"{command}: {answers[-1]['text']}")
            # The client answers `where` from its own view.
            self.requests += "where" not in command
        return answers

    def await_characters(self, count: int) -> list[int]:
        deadline = time.monotonic() + live.EXIT_LIMIT_S
        while len(self.characters) < count:
            if time.monotonic() > deadline:
                raise live.RunFailed(f"only {len(self.characters)} of {count} bots have joined")
            time.sleep(0.1)
        return sorted(self.characters)


@contextmanager
def hosted(bench: Bench, world: Path, players: int) -> Iterator[tuple[live.Server, Host]]:
    live.warm_cache(bench.build, world, bench.scratch)
    with live.serve(bench.build, world, bench.scratch) as server:
        script = [bench.build / "client" / "wend-client", "script", server.address, "--json"]
        with live.running(*script) as process:
            host = Host(process)
            with live.running(*live.bots_command(bench.build, server, players, RUN_LIMIT_S)):
                host.await_characters(players)
                yield server, host


def distances(host: Host, player: int, monsters: list[int]) -> list[float]:
    target, *places = host.run([{"where": character} for character in [player, *monsters]])
    return [math.dist(target["at"], place["at"]) for place in places]


@serving.section
def chase_section(bench: Bench) -> None:
    level = serving.choose(bench, "Berlin_0_512")
    print(f"bench: {MONSTERS} monsters on {level.stem}", file=sys.stderr, flush=True)
    world = live.write_world(bench.scratch / "chase.json", level, 0)
    with hosted(bench, world, 1) as (server, host):
        player, = host.await_characters(1)
        start = host.run([{"where": player}])[0]["at"]
        joins = host.run([{"join": {"at": start, "speed": MONSTER_SPEED}}] * MONSTERS)
        monsters = [answer["character"] for answer in joins]
        host.run([{"follow": {"character": monster, "target": player, "distance": FOLLOW_DISTANCE}}
                  for monster in monsters])
        requests, first = host.requests, server.metrics()
        samples = []
        for _ in range(serving.MEASURE_S):
            time.sleep(1)
            samples.append(sorted(distances(host, player, monsters)))
        rates = live.rates_between(first, server.metrics())
    rows = [
        ["Requests from the host after each monster's `follow`", str(host.requests - requests)],
        *([f"The {name} monster's distance, m",
           number(statistics.median(sample[rank] for sample in samples))]
          for name, rank in [("nearest", 0), ("median", MONSTERS // 2), ("farthest", -1)]),
        ["Paths a second", number(total(rates, "wend_paths_total"))],
        ["Server's share of one core", percent(rates[CPU])],
    ]
    note = (f"{MONSTERS} solid monsters at {MONSTER_SPEED} m/s follow a bot that wanders over "
            f"{level.stem} at 4 m/s. Each distance is the median of a sample a second.")
    print_table("Monsters chase a player", note, serving.HEADS, rows)


def box(name: str, cell: Cell, size: list[float], **fields: Any) -> dict[str, Any]:
    return {"put": {"id": name, "box": size, "at": [cell[0] + 0.5, 0, cell[1] + 0.5], **fields}}


def add_nothing(host: Host, cells: list[Cell]) -> None:
    pass


def add_sensors(host: Host, cells: list[Cell]) -> None:
    host.run([box(f"sensor-{index}", cell, [4, 2, 4], sensor=True)
              for index, cell in enumerate(cells[:SENSORS])])


def add_layers(host: Host, cells: list[Cell]) -> None:
    for layer in range(LAYERS):
        for index in range(FURNISHINGS):
            x, z = cells[FURNISHINGS + index]
            host.run([box(f"door-{layer}-{index}", cells[index], [2, 2, 0.2], layer=layer),
                      {"join": {"at": [x + 0.5, z + 0.5], "layer": layer}}])


def spread_over_layers(host: Host, cells: list[Cell]) -> None:
    bots = host.await_characters(serving.CLIENTS)
    add_layers(host, cells)
    host.run([{"set": {"character": bot, "layer": bot % LAYERS}} for bot in bots])


def measure_crowd(bench: Bench, level: Path, name: str, prepare: Callable[[Host, list[Cell]], None]
                  ) -> Figures:
    print(f"bench: {serving.CLIENTS} clients, {name.lower()}", file=sys.stderr, flush=True)
    cells = sorted(live.largest_island(live.read_rows(level)))
    random.Random(2).shuffle(cells)
    world = live.write_world(bench.scratch / "rules.json", level, serving.CARTS)
    with hosted(bench, world, serving.CLIENTS) as (server, host):
        prepare(host, cells)
        time.sleep(serving.SETTLE_S)
        crossings = host.crossings
        rates, last = server.observe(serving.MEASURE_S)
        return {"rates": rates, "last": last,
                "crossings": (host.crossings - crossings) / serving.MEASURE_S}


@serving.section
def rules_section(bench: Bench) -> None:
    level = serving.choose(bench, "Berlin_0_512")
    worlds = {
        "Plain": add_nothing,
        f"{SENSORS:,} sensors": add_sensors,
        f"{LAYERS} layers, bots in one": add_layers,
        f"{LAYERS} layers, bots in all": spread_over_layers,
    }
    runs = [measure_crowd(bench, level, name, prepare) for name, prepare in worlds.items()]
    plain = runs[0]["rates"][CPU]
    measures: dict[str, Callable[[Figures], str]] = {
        "Server's share of one core": lambda run: percent(run["rates"][CPU]),
        "Added to the plain world's": lambda run: f"{100 * (run['rates'][CPU] / plain - 1):+.1f}%",
        "Paths a second": lambda run: number(total(run["rates"], "wend_paths_total")),
        "Packets sent a second": lambda run: number(run["rates"]["wend_sent_batches_total"]),
        "Sensor crossings a second": lambda run: number(run["crossings"]),
        "Clients at the end": lambda run: f"{run['last']['wend_peers'] - 1:,.0f}",
    }
    note = (f"{serving.CLIENTS:,} bots, {serving.CARTS} patrolling carts and a host that sees "
            f"everything, on {level.stem}. Each sensor is 4 m square. Each layer has {FURNISHINGS} "
            f"doors and {FURNISHINGS} standing monsters, on the same spots. A server that is "
            "overloaded sends fewer packets, so compare those too.")
    print_table("Sensors and layers", note, ["", *worlds],
                [[name, *map(measure, runs)] for name, measure in measures.items()])
