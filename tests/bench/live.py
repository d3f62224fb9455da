"""Real servers and clients on loopback, and worlds for them, for the benchmarks and the soak."""

import json
import math
import os
import random
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, Iterator

from harness import Figures

EXIT_LIMIT_S = 60
WALKABLE = ".GS"
Process = subprocess.Popen[str]


class RunFailed(Exception):
    """A program ended before it gave its figures."""


@contextmanager
def running(*command: object, output: int = subprocess.PIPE, cache: object = "off"
            ) -> Iterator[Process]:
    """A program that does not outlive the block."""
    words = [str(word) for word in command]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=output, text=True,
                          env={**os.environ, "WEND_CACHE": str(cache)}) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(EXIT_LIMIT_S)
            finally:
                process.kill()


def read_line(process: Process) -> Figures:
    line = process.stdout.readline() if process.stdout else ""
    if not line:
        raise RunFailed(f"{process.args!r} ended with status {process.wait()}")
    figures: Figures = json.loads(line)
    return figures


def rates_between(first: dict[str, float], last: dict[str, float]) -> dict[str, float]:
    """How much each metric grew a second between two readings."""
    span = last["time"] - first["time"]
    return {name: (last[name] - first[name]) / span for name in last}


@dataclass
class Server:
    process: Process
    address: str
    http_port: int

    def metrics(self) -> dict[str, float]:
        """Each sample of /metrics by its name and labels, and the `time` of reading them."""
        connection = HTTPConnection("127.0.0.1", self.http_port, timeout=EXIT_LIMIT_S)
        connection.request("GET", "/metrics")
        lines = connection.getresponse().read().decode().splitlines()
        connection.close()
        samples = (line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
        return {"time": time.monotonic(), **{name: float(value) for name, value in samples}}

    def observe(self, seconds: float) -> tuple[dict[str, float], dict[str, float]]:
        """Waits. Returns how much each metric grew a second, and each one's last value."""
        first = self.metrics()
        time.sleep(seconds)
        last = self.metrics()
        return rates_between(first, last), last

    def peak_bytes(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024


@contextmanager
def serve(build: Path, world: Path, scratch: Path, *options: object) -> Iterator[Server]:
    command = [build / "server" / "wend", "serve", world, "--port", 0, "--http-port", 0, "--json"]
    with running(*command, *options, cache=scratch) as process:
        ready = read_line(process)
        yield Server(process, f"127.0.0.1:{ready['port']}", ready["http_port"])


def warm_cache(build: Path, world: Path, scratch: Path) -> None:
    """So that the memory measured is that of serving, and not what a bake left behind."""
    with serve(build, world, scratch):
        pass


def bots_command(build: Path, server: Server, count: int, seconds: float) -> list[object]:
    return [build / "client" / "wend-client", "bots", server.address, "--count", count,
            "--seconds", seconds, "--json"]


def read_rows(level: Path) -> list[str]:
    return level.read_text().split("map", 1)[1].split()


def write_map(path: Path, rows: list[str]) -> Path:
    header = f"type octile\nheight {len(rows)}\nwidth {len(rows[0])}\nmap\n"
    path.write_text(header + "\n".join(rows) + "\n")
    return path


def largest_island(rows: list[str]) -> set[tuple[int, int]]:
    """Its cells, as (x, z). A world with no spawns spreads its characters over them."""
    unseen = {(x, z) for z, row in enumerate(rows)
              for x, cell in enumerate(row) if cell in WALKABLE}
    largest: list[tuple[int, int]] = []
    while len(unseen) > len(largest):
        island = [unseen.pop()]
        for x, z in island:
            for near in ((x + 1, z), (x - 1, z), (x, z + 1), (x, z - 1)):
                if near in unseen:
                    unseen.remove(near)
                    island.append(near)
        largest = max(largest, island, key=len)
    return set(largest)


def carts(island: set[tuple[int, int]], count: int) -> list[dict[str, Any]]:
    """Boxes that go to and fro at 1.5 m/s, along straight lanes of up to 40 m."""
    draw = random.Random(1)
    cells = sorted(island)
    objects = []
    for index in range(count):
        lane: list[list[float]] = []
        for _ in range(20):
            (x, z), angle = draw.choice(cells), draw.uniform(0, math.tau)
            points: list[list[float]] = []
            for step in range(41):
                point = [x + 0.5 + step * math.cos(angle), z + 0.5 + step * math.sin(angle)]
                if (math.floor(point[0]), math.floor(point[1])) not in island:
                    break
                points.append([round(point[0], 3), 0, round(point[1], 3)])
            lane = max(lane, points, key=len)
            if len(lane) > 10:
                break
        objects.append({"id": f"cart-{index}", "box": [2, 1, 1], "at": lane[0], "dynamic": True,
                        "patrol": {"points": [lane[0], lane[-1]], "speed": 1.5}})
    return objects


def write_world(path: Path, level: Path, cart_count: int) -> Path:
    objects = carts(largest_island(read_rows(level)), cart_count) if cart_count else []
    path.write_text(json.dumps({"ground": [{"grid": str(level.resolve())}], "objects": objects}))
    return path
