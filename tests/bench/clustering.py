"""The section that loads three nodes and a real NATS server. See docs/cluster.md."""

import json
import os
import random
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Callable, Iterator

import live
from harness import Bench, Figures, number, print_table
from serving import CPU, choose, percent, section, total

NODES = 3
REGIONS = "3x2"
REGION_COUNT = 6
CROWDS = (300, 1500)
SETTLE_S = 8
MEASURE_S = 20
PATIENCE_S = 30
PLAYERS = 100_000
RECORD_BYTES = 170
WINDOW = 1000
HELD = "wend_cluster_held_characters"


def await_true(condition: Callable[[], bool]) -> float:
    """Returns how many seconds it took."""
    started = time.monotonic()
    while not condition():
        if time.monotonic() - started > PATIENCE_S:
            raise live.RunFailed("the cluster did not settle")
        time.sleep(0.01)
    return time.monotonic() - started


class Cluster:
    def __init__(self, bench: Bench, world: Path, stack: ExitStack, folder: Path) -> None:
        self.bench, self.world, self.stack = bench, world, stack
        program = shutil.which("nats-server", path=os.environ["PATH"] + ":/usr/sbin")
        if not program:
            raise live.RunFailed("there is no nats-server")
        folder.mkdir()
        self.nats = stack.enter_context(live.running(
            program, "-js", "-a", "127.0.0.1", "-p", -1, "-sd", folder, "-l", folder / "log",
            "--ports_file_dir", folder))
        await_true(lambda: any(path.stat().st_size for path in folder.glob("*.ports")))
        self.url = json.loads(next(folder.glob("*.ports")).read_text())["nats"][0]
        self.nodes: list[live.Server] = []
        for _ in range(NODES):
            self.add_node()

    def add_node(self) -> float:
        """Returns the seconds from its first line until it has its share."""
        self.nodes.append(self.stack.enter_context(live.serve(
            self.bench.build, self.world, self.bench.scratch, "--nats", self.url,
            "--regions", REGIONS, "--log-level", "error")))
        return await_true(self.has_even_shares)

    def has_even_shares(self) -> bool:
        share = REGION_COUNT / len(self.nodes)
        return all(node.metrics()["wend_cluster_regions"] == share for node in self.nodes)

    def sums(self) -> dict[str, float]:
        samples = [node.metrics() for node in self.nodes]
        sums = {name: sum(sample[name] for sample in samples) for name in samples[0]}
        times = Path(f"/proc/{self.nats.pid}/stat").read_text().split()[13:15]
        nats_cpu = sum(map(int, times)) / os.sysconf("SC_CLK_TCK")
        return {**sums, "time": time.monotonic(), "nats_cpu": nats_cpu}

    def observe(self, seconds: float) -> dict[str, float]:
        """How much each sum grew a second."""
        first = self.sums()
        time.sleep(seconds)
        last = self.sums()
        return {name: (last[name] - first[name]) / (last["time"] - first["time"]) for name in last}


@contextmanager
def cluster_of(bench: Bench, world: Path, name: str) -> Iterator[Cluster]:
    with ExitStack() as stack:
        yield Cluster(bench, world, stack, bench.scratch / f"nats-{name}")


def measure_crowd(bench: Bench, world: Path, count: int) -> Figures:
    print(f"bench: {count} clients on {NODES} nodes", file=sys.stderr, flush=True)
    with cluster_of(bench, world, str(count)) as cluster:
        idle = cluster.observe(3)
        first = cluster.nodes[0]
        seconds = SETTLE_S + 1.5 * MEASURE_S + 2
        with live.running(*live.bots_command(bench.build, first, count, seconds)) as bots:
            time.sleep(SETTLE_S)
            rates = cluster.observe(MEASURE_S)
            shown = cluster.sums()["wend_characters"] - count
            with live.running(bench.build / "client" / "wend-client", "watch", first.address,
                              output=subprocess.DEVNULL):
                time.sleep(1)
                watched = cluster.observe(MEASURE_S / 2)
            return {**live.read_line(bots), "count": count, "idle": idle, "rates": rates,
                    "watched": watched, "shown": shown}


def each(run: Figures, name: str, rates: str = "rates") -> float:
    """For each character, beyond what an empty cluster has."""
    return float((run[rates][name] - run["idle"][name]) / run["count"])


def measure_changes(bench: Bench, world: Path) -> list[list[str]]:
    print("bench: nodes that come and go", file=sys.stderr, flush=True)
    count = CROWDS[0]
    with cluster_of(bench, world, "changes") as cluster:
        with live.running(*live.bots_command(bench.build, cluster.nodes[0], count, 600)) as bots:
            def is_whole() -> bool:
                sums = cluster.sums()
                return cluster.has_even_shares() and sums[HELD] == count <= sums["wend_peers"]
            await_true(is_whole)
            time.sleep(2)
            cluster.nodes.pop().process.kill()
            rescue_s = await_true(is_whole)
            join_s = cluster.add_node()
            time.sleep(2)
            leaver = cluster.nodes.pop().process
            leaver.terminate()
            stop_s = await_true(lambda: leaver.poll() is not None)
            await_true(is_whole)
            bots.terminate()
            dropped = live.read_line(bots)["dropped"]
    return [
        ["From `kill -9` until its regions, characters and clients are taken over, s",
         number(rescue_s)],
        ["From a new node's first line until it has its share, s", number(join_s)],
        ["From SIGTERM until it has handed over and exited, s", number(stop_s)],
        ["Clients dropped", str(dropped)],
    ]


def measure_bucket(bench: Bench, world: Path) -> float:
    """The compare-and-sets a second that the live bucket takes, once it has PLAYERS records."""
    print("bench: the most that NATS takes", file=sys.stderr, flush=True)
    revisions = [0] * PLAYERS
    with cluster_of(bench, world, "bucket") as cluster, socket.create_connection(
            ("127.0.0.1", int(cluster.url.rsplit(":", 1)[1])), PATIENCE_S) as nats:
        nats.sendall(b'CONNECT {"verbose":false,"headers":true}\r\nSUB stored 1\r\n')
        lines = nats.makefile("rb")

        def write(keys: list[int]) -> None:
            headers = [f"NATS/1.0\r\nNats-Expected-Last-Subject-Sequence: {revisions[key]}\r\n\r\n"
                       for key in keys]
            nats.sendall("".join(
                f"HPUB $KV.wend-live.load.{key:x} stored {len(header)} {len(header) + RECORD_BYTES}"
                f"\r\n{header}{'x' * RECORD_BYTES}\r\n"
                for key, header in zip(keys, headers)).encode())
            for key in keys:
                while not (line := lines.readline()).startswith(b"{"):
                    if line.startswith(b"PING"):
                        nats.sendall(b"PONG\r\n")
                    elif not line:
                        raise live.RunFailed("NATS has hung up")
                revisions[key] = json.loads(line)["seq"]
                if not revisions[key]:
                    raise live.RunFailed(f"NATS has refused a write: {line!r}")

        for first in range(0, PLAYERS, WINDOW):
            write(list(range(first, first + WINDOW)))
        draw = random.Random(1)
        started, count = time.monotonic(), 0
        while time.monotonic() - started < MEASURE_S:
            write(draw.sample(range(PLAYERS), WINDOW))
            count += WINDOW
        return count / (time.monotonic() - started)


@section
def cluster_section(bench: Bench) -> None:
    level = choose(bench, "Berlin_0_512")
    world = live.write_world(bench.scratch / "cluster.json", level, 0)
    live.warm_cache(bench.build, world, bench.scratch)
    runs = [measure_crowd(bench, world, count) for count in CROWDS]
    news = "wend_cluster_news_bytes_total"
    measures: dict[str, Callable[[Figures], str]] = {
        "Clients dropped": lambda run: str(run["dropped"]),
        "Hand-off as the client sees it, median, ms": lambda run: number(run["handoff_p50_ms"]),
        "The same, 99% within, ms": lambda run: number(run["handoff_p99_ms"]),
        "99% of moves answered within, ms": lambda run: number(run["reply_p99_ms"]),
        "Hand-offs of a character in a minute":
            lambda run: number(60 * each(run, "wend_cluster_handed_in_total")),
        "Copies of a character shown by other nodes":
            lambda run: number(run["shown"] / run["count"]),
        "Node to node, bytes/s for each character": lambda run: number(each(run, news)),
        "The same while one client watches everything":
            lambda run: number(each(run, news, "watched")),
        "All sent to NATS, bytes/s for each character":
            lambda run: number(each(run, "wend_cluster_sent_bytes_total")),
        "Writes to JetStream a second for each character":
            lambda run: number(each(run, "wend_cluster_writes_total")),
        "Paths a second, with the copies":
            lambda run: number(total(run["rates"], "wend_paths_total")),
        "The nodes' share of one core": lambda run: percent(run["rates"][CPU]),
        "NATS's share of one core": lambda run: percent(run["rates"]["nats_cpu"]),
        "NATS's CPU for each character, µs a second":
            lambda run: number(1e6 * each(run, "nats_cpu")),
    }
    rows = [[name, *map(measure, runs)] for name, measure in measures.items()]
    writes = number(measure_bucket(bench, world))
    note = (f"{NODES} nodes with --regions {REGIONS} on {level.stem}, and one NATS server. With "
            f"{PLAYERS:,} records, that takes {writes} writes a second.")
    print_table("A cluster", note, ["", *(f"{count:,} bots" for count in CROWDS)], rows)
    print_table("Nodes that come and go", f"The same, with {CROWDS[0]} bots.",
                ["", "Measured"], measure_changes(bench, world))
