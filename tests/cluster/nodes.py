"""What the cluster's tests share: a real NATS server and real nodes, all on loopback."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from itertools import combinations
from pathlib import Path
from typing import Any, Callable, Optional

from peers import ERROR, PLAYER, WELCOME, Peer
from programs import MESON_SKIP
from running import CLIENT, TIMEOUT_S, Event, ServerTest, of_kind, put, read_until
from proxy import Proxy

NATS = shutil.which("nats-server", path=os.environ["PATH"] + ":/usr/sbin") or ""
if not NATS:
    print("skipped: there is no nats-server")
    sys.exit(MESON_SKIP)

WIDTH, DEPTH = 180, 60
# The strip below z = 10 is left free for walkers.
FIELD = {
    "ground": [{"rect": [0, 0, WIDTH, DEPTH]}],
    "objects": [{"id": f"wall-{x}", "box": [2, 2, 14], "at": [x, 0, 35]}
                for x in range(20, WIDTH, 28)]
    + [{"id": "cart", "box": [2, 1, 1], "at": [40, 0, 52], "dynamic": True,
        "patrol": {"points": [[40, 0, 52], [140, 0, 52]], "speed": 2}}],
}


def metres(x: float, z: float) -> list[int]:
    return [round(x * 1000), round(z * 1000)]


def await_true(condition: Callable[[], Any], what: str) -> Any:
    deadline = time.monotonic() + TIMEOUT_S / 2
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.02)
    return result


class Nats:
    """A NATS server, which keeps its port and its files when it is started again."""

    def __init__(self, folder: Path, *options: Any) -> None:
        self.folder = folder
        self.options = [str(option) for option in options]
        self.port = -1
        self.start()

    def start(self) -> None:
        log = self.folder / "nats.log"
        self.folder.mkdir(exist_ok=True)
        with open(log, "w") as output:
            self.process = subprocess.Popen(
                [NATS, "-a", "127.0.0.1", "-p", str(self.port), "-sd", self.folder, *self.options],
                stderr=output)
        await_true(lambda: "Server is ready" in log.read_text(), "NATS")
        self.port = int(re.findall(r"client connections on [\d.]+:(\d+)", log.read_text())[0])
        self.url = f"nats://127.0.0.1:{self.port}"

    def report(self, route: str) -> Any:
        """Fetches a monitoring page. The server needs `-m -1` and `--ports_file_dir FOLDER`."""
        def find_ports() -> list[str]:
            texts = (path.read_text() for path in self.folder.glob(f"*_{self.process.pid}.ports"))
            return [text for text in texts if text]
        address = json.loads(await_true(find_ports, "the ports")[0])["monitoring"][0]
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(address + route, timeout=TIMEOUT_S) as page:
            return json.load(page)

    def store(self, entries: dict[str, str]) -> None:
        """Writes values, given in hexadecimal, to the world's bucket."""
        with socket.create_connection(("127.0.0.1", self.port)) as nats:
            nats.sendall(b'CONNECT {"verbose":false}\r\nSUB stored 1\r\n')
            replies = nats.makefile("rb")
            for key, text in entries.items():
                value = bytes.fromhex(text)
                nats.sendall(f"PUB $KV.wend-world.{key} stored {len(value)}\r\n".encode()
                             + value + b"\r\n")
                while b'"seq"' not in replies.readline():
                    pass
            replies.close()

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


class Node:
    def __init__(self, process: Any, folder: Path, name: str) -> None:
        self.process = process
        self.db = f"{name}.db"
        self.log_path = folder / f"{name}.log"
        line = process.stdout.readline()
        assert line, self.log()
        ready = json.loads(line)
        self.port = ready["port"]
        self.http_port = ready["http_port"]
        self.address = f"127.0.0.1:{self.port}"

    def log(self) -> str:
        return self.log_path.read_text()

    def get(self, route: str) -> tuple[int, str]:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        url = f"http://127.0.0.1:{self.http_port}{route}"
        try:
            with opener.open(url, timeout=TIMEOUT_S) as page:
                return page.status, page.read().decode()
        except urllib.error.HTTPError as error:
            return error.code, error.read().decode()

    def metric(self, name: str) -> float:
        return float(re.findall(rf"^{name} (\S+)", self.get("/metrics")[1], re.M)[0])

    def held(self) -> float:
        return self.metric("wend_cluster_held_characters")

    def regions(self) -> set[tuple[int, int]]:
        held: set[tuple[int, int]] = set()
        for verb, column, row in re.findall(
                r"node (holds|has let go of) the region in column (\d+), row (\d+)", self.log()):
            (held.add if verb == "holds" else held.discard)((int(column), int(row)))
        return held


class Watcher:
    """A `watch` whose lines go to a file, so that it is never held up."""

    def __init__(self, test: "ClusterTest", node: Node, *arguments: Any) -> None:
        self.node = node
        self.path = test.folder / f"watch-{len(list(test.folder.glob('watch-*')))}"
        with open(self.path, "w") as output:
            self.process = subprocess.Popen(
                [CLIENT, "watch", node.address, "--seconds", "600", "--json", *map(str, arguments)],
                stdout=output, stderr=subprocess.DEVNULL)
        test.addCleanup(self.process.wait)
        test.addCleanup(self.process.kill)
        await_true(self.events, "a watcher to join")

    def events(self, kind: Optional[str] = None) -> list[Event]:
        events = [json.loads(line) for line in self.path.read_text().split("\n")[:-1]]
        return of_kind(events, kind) if kind else events

    def paths(self) -> dict[tuple[int, int], Event]:
        return {(event["character"], event["seq"]): event for event in self.events("path")}

    def characters(self) -> set[int]:
        return {character for character, _ in self.paths()}

    def await_paths(self, reason: str = "move") -> list[Event]:
        def find() -> list[Event]:
            return [path for path in self.events("path") if path["reason"] == reason]
        return list(await_true(find, f"a path for the reason {reason}"))

    def objects(self) -> dict[str, Event]:
        objects = {}
        for event in self.events():
            if event["event"] == "object":
                objects[event["id"]] = event
            elif event["event"] == "removed":
                del objects[event["id"]]
        return objects


class ClusterTest(ServerTest):
    columns, rows = 3, 1
    nats_options: tuple[Any, ...] = ("-js",)

    def setUp(self) -> None:
        super().setUp()
        self.write("world.json", FIELD)
        self.nats = self.start_nats("nats", *self.nats_options)
        # The running nodes, and every node that was ever started.
        self.nodes: list[Node] = []
        self.all_nodes: list[Node] = []

    def tearDown(self) -> None:
        for node in self.all_nodes:
            if re.search("Sanitizer|runtime error", node.log()):
                self.fail(node.log())

    def start_nats(self, name: str, *options: Any) -> Nats:
        nats = Nats(self.folder / name, *options)
        self.addCleanup(nats.kill)
        return nats

    def serve_arguments(self, world: str = "world.json", url: Optional[str] = None) -> list[Any]:
        return ["serve", world, "--nats", url or self.nats.url, "--port", 0, "--http-port", 0,
                "--regions", f"{self.columns}x{self.rows}"]

    def add_node(self, *arguments: Any, db: str = "", **options: Any) -> Node:
        name = f"node-{len(self.all_nodes)}"
        with open(self.folder / f"{name}.log", "w") as log:
            process = self.start(self.program, *self.serve_arguments(**options), "--db",
                                 db or f"{name}.db", "--log-level", "info", *arguments, stderr=log)
        node = Node(process, self.folder, name)
        self.nodes.append(node)
        self.all_nodes.append(node)
        return node

    def add_nodes(self, count: int, *arguments: Any, **options: Any) -> list[Node]:
        """Returns all running nodes, in the order of their first regions."""
        for _ in range(count):
            self.add_node(*arguments, **options)
        self.await_shares()
        return sorted(self.nodes, key=lambda node: min(node.regions(), default=(self.columns, 0)))

    def await_shares(self) -> None:
        def are_even() -> bool:
            shares = [node.regions() for node in self.nodes]
            sizes = [len(share) for share in shares]
            return (max(sizes) - min(sizes) <= 1
                    and sum(sizes) == len(set().union(*shares)) == self.columns * self.rows)
        await_true(are_even, "even shares")

    def stop_node(self, node: Node) -> None:
        self.nodes.remove(node)
        self.stop(node.process)

    def kill_node(self, node: Node) -> None:
        self.nodes.remove(node)
        node.process.kill()
        node.process.wait()

    def pause_node(self, node: Node) -> None:
        self.nodes.remove(node)
        node.process.send_signal(signal.SIGSTOP)

    def resume_node(self, node: Node) -> None:
        node.process.send_signal(signal.SIGCONT)
        self.nodes.append(node)

    def at(self, node: Node) -> "ClusterTest":
        """Has the next clients connect to that node."""
        self.address = node.address
        return self

    def assert_a_crate_replans_a_walker_elsewhere(self, name: str) -> None:
        holder, = [node for node in self.nodes if (0, 0) in node.regions()]
        other = [node for node in self.nodes if node is not holder][0]
        walker = self.at(holder).client("walk", "--from", "2,4", "--to", "40,4", "--speed", 12)
        read_until(walker, lambda event: event.get("reason") == "move")
        self.at(other).edit(put(name, 34, 4))
        events = read_until(walker, lambda event: event["event"] == "arrived")
        replan, = of_kind(events, "path")
        self.assertIn(replan["reason"], ["collision", "blocked"])
        self.assertGreater(len(replan["points"]), 2)
        self.assertEqual(walker.wait(TIMEOUT_S), 0)
        self.edit(put(name, 34, 58))

    def stop_all_and_check_recordings(self) -> int:
        """Checks that each recording verifies, and that no character had two holders at once.

        Returns the number of characters.
        """
        for node in list(self.nodes):
            self.stop_node(node)
        spans: dict[int, list[tuple[int, int]]] = {}
        for node in self.all_nodes:
            verdict, = self.json_lines("replay", node.db, "--verify", "--json")
            self.assertTrue(verdict["match"], node.db)
            for character, span in self.authority_spans_of(node):
                spans.setdefault(character, []).append(span)
        for character, held in spans.items():
            for one, other in combinations(held, 2):
                # Each node's time is rounded, and is good to a few milliseconds. A character that
                # is passed straight on is held for less, so the starts do not tell the order.
                overlap_ms = min(one[1] - other[0], other[1] - one[0])
                self.assertLessEqual(overlap_ms, 5, f"character {character}: {one} and {other}")
        return len(spans)

    def authority_spans_of(self, node: Node) -> list[tuple[int, tuple[int, int]]]:
        lines = subprocess.run([os.environ["WEND_AUTHORITY_LOG"], self.folder / node.db],
                               check=True, capture_output=True, text=True).stdout.splitlines()
        since: dict[int, int] = {}
        spans = []
        for time_ms, change in map(str.split, lines):
            if change == "end":
                spans += [(character, (start, int(time_ms))) for character, start in since.items()]
            elif int(change) > 0:
                since.setdefault(int(change), int(time_ms))
            elif -int(change) in since:
                spans.append((-int(change), (since.pop(-int(change)), int(time_ms))))
        return spans

    def log_in(self, node: Node, role: int = PLAYER, token: Optional[str] = None,
               key: Optional[bytes] = None) -> tuple[Peer, str]:
        """Returns a bare client, which follows no hand-off by itself, and its ticket."""
        peer = Peer(node.port, key)
        welcome = peer.hello(token, role)
        self.assertEqual(welcome[0], WELCOME, welcome)
        return peer, welcome[5]

    def assert_error(self, message: list[Any], code: int, cause: str) -> None:
        self.assertEqual((message[0], message[2]), (ERROR, code), message)
        self.assertIn(cause, message[3])

    def add_proxied_node(self, *arguments: Any) -> tuple[Node, Proxy]:
        proxy = Proxy(self.nats.port)
        self.addCleanup(proxy.close)
        return self.add_node(*arguments, url=proxy.url), proxy
