"""`wend serve` and `wend demo` as users run them, with real clients over loopback.

Usage: test_serve.py WEND WEND_CLIENT [unittest's arguments]
"""

import json
import math
import os
import signal
import socket
import subprocess
import sys
import tempfile
import unittest
from http.client import HTTPConnection
from pathlib import Path

import meshes

WEND, CLIENT = sys.argv[1:3]
TIMEOUT_S = 100
ROOM = {"ground": [{"rect": [0, 0, 30, 10]}]}


def read_until(process, wanted):
    """The events that a process prints, up to the first that is wanted."""
    events = []
    for line in process.stdout:
        events.append(json.loads(line))
        if wanted(events[-1]):
            return events
    raise AssertionError(f"{process.args} ended after {events}")


def paths_of(events):
    return [event for event in events if event["event"] == "path"]


def point_along(points, distance):
    for start, end in zip(points, points[1:]):
        length = math.dist(start, end)
        if distance <= length:
            return [a + (b - a) * distance / length for a, b in zip(start, end)]
        distance -= length
    raise AssertionError("the path is too short")


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_S, **options)


class Serve(unittest.TestCase):
    def setUp(self):
        directory = tempfile.TemporaryDirectory()
        self.addCleanup(directory.cleanup)
        self.room = Path(directory.name) / "room.json"
        self.room.write_text(json.dumps(ROOM))

    def start(self, *command):
        process = subprocess.Popen([*command, "--json"], stdout=subprocess.PIPE, text=True)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def serve(self, world):
        server = self.start(WEND, "serve", world, "--port", "0", "--http-port", "0")
        self.ready = json.loads(server.stdout.readline())
        self.assertEqual(list(self.ready), ["event", "port", "http_port"])
        self.address = f"127.0.0.1:{self.ready['port']}"
        return server

    def watch(self):
        watcher = self.start(CLIENT, "watch", self.address, "--seconds", str(TIMEOUT_S))
        self.assertEqual(json.loads(watcher.stdout.readline()), {"event": "joined"})
        return watcher

    def check_crate_in_the_way(self, world, start, goal):
        server = self.serve(world)
        watchers = [self.watch(), self.watch()]
        walker = self.start(CLIENT, "walk", self.address, "--from", start, "--to", goal,
                            "--speed", "6")
        events = read_until(walker, lambda event: event.get("reason") == "move")
        crate = {"id": "crate", "box": [2, 1, 2], "at": point_along(events[-1]["points"], 19)}
        edit = run(CLIENT, "edit", self.address, input=json.dumps({"put": crate}))
        self.assertEqual(edit.returncode, 0, edit.stderr)

        events += read_until(walker, lambda event: event["event"] == "arrived")
        self.assertEqual(walker.wait(TIMEOUT_S), 0)
        paths = paths_of(events)
        self.assertEqual([path["reason"] for path in paths], ["spawn", "move", "collision"])
        self.assertEqual(paths[2]["points"][-1], paths[1]["points"][-1])
        for watcher in watchers:
            seen = read_until(watcher, lambda event: event.get("reason") == "collision")
            self.assertEqual(paths_of(seen), paths)
        server.terminate()
        self.assertEqual(server.wait(TIMEOUT_S), 0)

    def test_walker_and_watchers_agree_about_a_crate(self):
        self.check_crate_in_the_way(self.room, "2,0,5", "28,0,5")

    @unittest.skipUnless(os.environ.get("WEND_DATA"), "WEND_DATA is not set")
    def test_walker_and_watchers_agree_about_a_crate_in_berlin(self):
        berlin = Path(os.environ["WEND_DATA"]) / "grid/street/Berlin_0_512.map"
        self.check_crate_in_the_way(berlin, "10.5,0,10.5", "40.5,0,20.5")

    @unittest.skipIf(os.environ.get("WEND_MESHES") == "false", "this build reads no meshes")
    def test_one_rounds_a_crate_upstairs_while_another_walks_beneath_it(self):
        level = self.room.with_name("tower.obj")
        level.write_text(meshes.obj(meshes.tower()))
        self.serve(level)
        watcher = self.watch()
        climber = self.start(CLIENT, "walk", self.address, "--from", "1.5,0,10.5",
                             "--to", "28,4,10.5", "--speed", "5")
        climbed = read_until(climber, lambda event: event.get("reason") == "move")
        crate = {"id": "crate", "box": [2, 1, 2], "at": [21, 4, 10.5]}
        edit = run(CLIENT, "edit", self.address, input=json.dumps({"put": crate}))
        self.assertEqual(edit.returncode, 0, edit.stderr)
        below = self.start(CLIENT, "walk", self.address, "--from", "21,0,2", "--to", "21,0,19")
        climbed += read_until(climber, lambda event: event["event"] == "arrived")
        passed = read_until(below, lambda event: event["event"] == "arrived")

        self.assertEqual([path["points"] for path in paths_of(passed)[1:]],
                         [[[21, 0, 2], [21, 0, 19]]])
        _, straight, detour = paths_of(climbed)
        self.assertEqual(straight["points"],
                         [[1.5, 0, 10.5], [3, 0, 10.5], [12, 4, 10.5], [28, 4, 10.5]])
        self.assertEqual((detour["reason"], climbed[-1]["at"]), ("collision", [28, 4, 10.5]))
        ground = meshes.Ground(meshes.tower())
        for x, y, z in meshes.samples(detour["points"]):
            self.assertGreaterEqual(max(abs(x - 21), abs(z - 10.5)), 1.39)
            self.assertAlmostEqual(y, max(ground.heights(x, z)), delta=0.26)
        seen = read_until(watcher, lambda event: event.get("reason") == "collision")
        self.assertEqual(seen[-1], detour)

    def test_signal_disconnects_clients_and_exits_cleanly(self):
        for number in signal.SIGINT, signal.SIGTERM:
            server = self.serve(self.room)
            watcher = self.watch()
            with socket.create_connection(("127.0.0.1", self.ready["http_port"])):
                server.send_signal(number)
                self.assertEqual(server.wait(TIMEOUT_S), 0)
            # A client that is not told takes at least five seconds to notice.
            watcher.wait(4)

    def test_health_check(self):
        self.serve(self.room)
        connection = HTTPConnection("127.0.0.1", self.ready["http_port"], timeout=TIMEOUT_S)
        self.addCleanup(connection.close)
        for path, status, body in ("/healthz", 200, b"ok\n"), ("/other", 404, b"not found\n"):
            connection.request("GET", path)
            response = connection.getresponse()
            self.assertEqual((response.status, response.read()), (status, body))

    @unittest.skipUnless(Path("/proc/net/udp").exists(), "there is no /proc")
    def test_listens_on_loopback_only(self):
        self.serve(self.room)
        loopback = int.from_bytes(socket.inet_aton("127.0.0.1"), sys.byteorder)
        for table, key in ("udp", "port"), ("tcp", "http_port"):
            self.assertIn(f"{loopback:08X}:{self.ready[key]:04X}",
                          Path("/proc/net", table).read_text())

    def test_other_address_needs_open(self):
        result = run(WEND, "serve", self.room, "--port", "0", "--bind", "0.0.0.0")
        self.assertEqual(result.returncode, 2)
        self.assertIn("--open", result.stderr)

    def test_port_in_use_is_named(self):
        self.serve(self.room)
        for udp, http in (self.ready["port"], 0), (0, self.ready["http_port"]):
            result = run(WEND, "serve", self.room, "--port", str(udp), "--http-port", str(http))
            self.assertEqual((result.returncode, result.stdout), (2, ""))
            self.assertIn(f"cannot listen on 127.0.0.1:{udp or http}", result.stderr)

    def test_world_with_nowhere_to_stand_is_refused(self):
        self.room.write_text(json.dumps({"ground": [{"rect": [0, 0, 0.5, 0.5]}]}))
        result = run(WEND, "serve", self.room, "--port", "0")
        self.assertEqual((result.returncode, result.stdout), (2, ""))
        self.assertIn("room.json", result.stderr)

    def test_demo_shows_replans_and_ends_with_a_summary(self):
        result = run(WEND, "demo", "--port", "0", "--seconds", "5", "--json")
        self.assertEqual(result.returncode, 0, result.stderr)
        events = [json.loads(line) for line in result.stdout.splitlines()]
        self.assertEqual(events[0]["event"], "ready")
        self.assertEqual((events[-1]["clients"], events[-1]["dropped"]), (16, 0))
        reasons = {"collision", "blocked", "pushed", "resumed"}
        replans = [path for path in paths_of(events) if path["reason"] in reasons]
        self.assertGreater(len(replans), 0)
        self.assertEqual(events[-1]["replans"], len(replans))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1] + sys.argv[3:], verbosity=2)
