"""`wend serve` and `wend demo` as users run them, with real clients over loopback."""

import json
import math
import os
import signal
import socket
import subprocess
import sys
import unittest
from http.client import HTTPConnection
from pathlib import Path

import meshes
from running import TIMEOUT_S, ServerTest, of_kind, read_until

ROOM = {"ground": [{"rect": [0, 0, 30, 10]}]}


def paths_of(events):
    return of_kind(events, "path")


def point_along(points, distance):
    for start, end in zip(points, points[1:]):
        length = math.dist(start, end)
        if distance <= length:
            return [a + (b - a) * distance / length for a, b in zip(start, end)]
        distance -= length
    raise AssertionError("the path is too short")


class Serve(ServerTest):
    def setUp(self):
        super().setUp()
        self.room = self.folder / self.write("room.json", ROOM)

    def serve(self, world, *arguments, **options):
        self.listen("serve", world, *arguments, **options)
        return self.server

    def check_crate_in_the_way(self, world, start, goal):
        server = self.serve(world)
        watchers = [self.watch(), self.watch()]
        walker = self.client("walk", "--from", start, "--to", goal, "--speed", "6")
        events = read_until(walker, lambda event: event.get("reason") == "move")
        crate = {"id": "crate", "box": [2, 1, 2], "at": point_along(events[-1]["points"], 19)}
        self.edit({"put": crate})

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
        climber = self.client("walk", "--from", "1.5,0,10.5", "--to", "28,4,10.5", "--speed", "5")
        climbed = read_until(climber, lambda event: event.get("reason") == "move")
        crate = {"id": "crate", "box": [2, 1, 2], "at": [21, 4, 10.5]}
        self.edit({"put": crate})
        below = self.client("walk", "--from", "21,0,2", "--to", "21,0,19")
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
            with socket.create_connection(("127.0.0.1", self.http_port)):
                server.send_signal(number)
                self.assertEqual(server.wait(TIMEOUT_S), 0)
            # A client that is not told takes at least five seconds to notice.
            watcher.wait(4)

    def test_health_check(self):
        self.serve(self.room)
        connection = HTTPConnection("127.0.0.1", self.http_port, timeout=TIMEOUT_S)
        self.addCleanup(connection.close)
        for path, status, body in ("/healthz", 200, b"ok\n"), ("/other", 404, b"not found\n"):
            connection.request("GET", path)
            response = connection.getresponse()
            self.assertEqual((response.status, response.read()), (status, body))

    @unittest.skipUnless(Path("/proc/net/udp").exists(), "there is no /proc")
    def test_listens_on_loopback_only(self):
        self.serve(self.room)
        loopback = int.from_bytes(socket.inet_aton("127.0.0.1"), sys.byteorder)
        for table, port in ("udp", self.port), ("tcp", self.http_port):
            self.assertIn(f"{loopback:08X}:{port:04X}", Path("/proc/net", table).read_text())

    def assert_refused(self, cause, *arguments):
        result = self.run_program("serve", self.room, *arguments, status=2)
        self.assertEqual(result.stdout, "")
        self.assertIn(cause, result.stderr)

    def test_other_address_needs_open(self):
        self.assert_refused("--open", "--port", 0, "--bind", "0.0.0.0")

    def test_port_in_use_is_named(self):
        self.serve(self.room)
        for udp, http in (self.port, 0), (0, self.http_port):
            self.assert_refused(f"cannot listen on 127.0.0.1:{udp or http}",
                                "--port", udp, "--http-port", http)

    def test_world_with_nowhere_to_stand_is_refused(self):
        self.write("room.json", {"ground": [{"rect": [0, 0, 0.5, 0.5]}]})
        self.assert_refused("room.json", "--port", 0)

    def test_a_json_log_has_what_goes_wrong_before_the_server_listens(self):
        self.write("public.key", self.run_program("key", "secret.key").stdout)
        for arguments, levels, words in [
            (["serve", "gone\n.json"], ["error"], "gone?.json"),
            (["serve", "gone.json", "--log-level", "off"], ["error"], "gone.json"),
            (["serve", self.room, "--prot", 0], ["error"], 'did you mean "--port"'),
            (["serve", self.room, "--keep", "1h"], ["error"], "needs --db"),
            (["serve", "gone.json", "--key", "public.key"], ["warn", "error"], "public key"),
            (["demo", "--port", 0, "--allow-origin", "?"], ["error"], "--allow-origin"),
            (["replay", "gone.db", "--serve"], ["error"], "gone.db"),
        ]:
            with self.subTest(arguments):
                log = self.run_program(*arguments, "--log-json", status=2).stderr
                entries = [json.loads(line) for line in log.splitlines()]
                self.assertEqual([entry["level"] for entry in entries], levels)
                self.assertEqual(list(entries[0]), ["time", "level", "message"])
                self.assertIn(words, entries[0]["message"])

    def test_a_public_key_in_place_of_the_secret_gets_a_warning(self):
        self.write("public.key", self.run_program("key", "secret.key").stdout)
        for command in ("token", "--key"), ("key", "--public"):
            self.assertEqual(self.run_program(*command, "secret.key").stderr, "")
            self.assertIn("warning: public.key looks like the public key",
                          self.run_program(*command, "public.key").stderr)

    def test_the_log_names_a_client_by_its_identity(self):
        self.run_program("key", "secret.key")
        token = self.run_program("token", "--key", "secret.key", "--id", "al\nice").stdout.strip()
        self.serve(self.room, "--key", "secret.key", "--log-level", "debug", stderr=subprocess.PIPE)
        self.run_client("walk", "--token", token, "--to", "1,1", "--speed", 9, status=2)
        for _ in range(2):
            walker = self.client("walk", "--token", token, "--to", "29,9", "--speed", 0.01)
            read_until(walker, lambda event: event.get("reason") == "move")
        self.stop()
        log = self.server.stderr.read()
        for entry in "has entered as a player", "is turned away", "is refused", "has closed":
            self.assertIn(f' from 127.0.0.1 ("al?ice") {entry}', log)

    def test_a_character_that_is_taken_over_walks_at_the_new_speed(self):
        self.run_program("key", "secret.key")
        token = self.run_program("token", "--key", "secret.key", "--id", "al").stdout.strip()
        self.serve(self.room, "--key", "secret.key")
        for goal, speed in ("29,9", 0.01), ("1,1", 3):
            walker = self.client("walk", "--token", token, "--to", goal, "--speed", speed)
            read_until(walker, lambda event: event["event"] == "joined")
            path = read_until(walker, lambda event: event.get("reason") == "move"
                              and event["points"][-1][0] == int(goal.split(",")[0]))[-1]
            self.assertEqual(path["speed"], speed)

    def test_demo_shows_replans_and_ends_with_a_summary(self):
        events = self.json_lines("demo", "--port", 0, "--seconds", 5, "--json")
        self.assertEqual(events[0]["event"], "ready")
        self.assertEqual((events[-1]["clients"], events[-1]["dropped"]), (16, 0))
        reasons = {"collision", "blocked", "pushed", "resumed"}
        replans = [path for path in paths_of(events) if path["reason"] in reasons]
        self.assertGreater(len(replans), 0)
        self.assertEqual(events[-1]["replans"], len(replans))

    def test_demo_says_how_to_go_on_in_every_screenful(self):
        demo = self.spawn(self.program, "demo", "--port", 0, "--seconds", 60)
        lines = (number for number, line in enumerate(demo.stdout) if "Ctrl-C" in line)
        first, second = next(lines), next(lines)
        self.assertLess(second - first, 24)


if __name__ == "__main__":
    unittest.main(verbosity=2)
