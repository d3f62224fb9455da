"""Holds what users program against to the records in this folder, which have a fact a line.

A recorded fact that no longer holds breaks someone's program. A new one fails too, until
`ninja -C build extend-surface` adds it. That never takes a line out.
"""

import json
import os
import re
import subprocess
import unittest
from http.client import HTTPConnection
from pathlib import Path

from running import TIMEOUT_S, put, read_until
from town import HAS_VIEWER, TownTest

HERE = Path(__file__).resolve().parent
KINDS = {bool: "a boolean", int: "a number", float: "a number", str: "a string", type(None): "null"}


def shape_of(name, value):
    if isinstance(value, dict):
        return {fact for key, item in value.items() for fact in shape_of(f"{name}.{key}", item)}
    if isinstance(value, list):
        return {fact for item in value for fact in shape_of(f"{name}[]", item)}
    return {f"{name} is {KINDS[type(value)]}"}


def lines_of(*command):
    return subprocess.check_output(command, text=True, timeout=TIMEOUT_S).splitlines()


class Records(TownTest):
    def assert_recorded(self, name, facts):
        path = HERE / f"{name}.txt"
        recorded = set(path.read_text().splitlines())
        if os.environ.get("WEND_EXTEND"):
            recorded |= set(facts)
            path.write_text("".join(f"{fact}\n" for fact in sorted(recorded)))
        self.assertEqual(sorted(recorded - set(facts)), [], "these no longer hold")
        self.assertEqual(sorted(set(facts) - recorded), [], "run `ninja -C build extend-surface`")

    def test_flags(self):
        facts = set()
        for command, text in self.helps().items():
            rows = re.findall(r"^  (\S+)( \S+)?  ", text, re.M)
            places = [name for name, _ in rows if not name.startswith("-")]
            usage = text.splitlines()[0]
            facts.add(" ".join([*command, *places]))
            facts |= {" ".join([*command, name]) + value + (", required" if name in usage else "")
                      for name, value in rows if name not in places}
        self.assert_recorded("flags", facts)

    def test_wire(self):
        self.assert_recorded("wire", lines_of(os.environ["WEND_WIRE"]))

    @unittest.skipUnless(HAS_VIEWER, "this build has no Node.js packages")
    def test_typescript(self):
        script = HERE.parents[1] / "client/web/list-exports.js"
        self.assert_recorded("typescript", lines_of(os.environ["WEND_NODE"], script))

    def test_metrics(self):
        self.listen("serve", "town.json")
        connection = HTTPConnection("127.0.0.1", self.http_port, timeout=TIMEOUT_S)
        self.addCleanup(connection.close)
        connection.request("GET", "/metrics")
        page = connection.getresponse().read().decode()
        types = re.findall(r"^# TYPE (\S+) (\S+)$", page, re.M)
        series = re.findall(r"^([^#\s]+) ", re.sub(r'le="[^"]*"', "le", page), re.M)
        self.assert_recorded("metrics", [f"{name} is a {kind}" for name, kind in types] + series)

    def note(self, source, lines):
        for line in lines:
            self.shapes |= shape_of(f"{source}: {line.get('event', '')}", line)

    def note_run(self, *arguments, **options):
        self.note(f"wend {arguments[0]}", self.json_lines(*arguments, "--json", **options))

    def note_planning(self):
        self.write("marsh.map", "type octile\nheight 99\nwidth 99\nmap\n" + ("." * 99 + "\n") * 99)
        self.write("pond.map", "type octile\nheight 2\nwidth 2\nmap\n..\n..\n")
        robot = ["--drive", "--wheel-base", 1, "--wheel-radius", 1]
        lines = [put("crate", 9, 1), {"from": [1, 1], "to": [18, 1]}]
        batch = "\n".join(map(json.dumps, lines))
        self.note_run("path", "town.json", "--batch", "-", "--explain", *robot, stdin=batch)
        self.note_run("path", "town.json", "--batch", "-", "--summary", stdin=batch)
        for world, planner, goal in ("marsh.map", "zones", "90,80"), ("pond.map", "wave", "1,1"):
            self.note_run("path", world, "--from", "0.5,0.5", "--to", goal, "--explain",
                          "--planner", planner)
            self.note_run("check", world, "--planner", planner)
        self.note_run("check", "town.json")
        rooms = [[0, 0, 4, 4], [4, 1, 5, 1.6], [5, 0, 9, 4]]
        self.write("rooms.json", {"ground": [{"rect": room} for room in rooms]})
        self.note_run("check", "rooms.json")

    def note_serving(self):
        self.listen("serve", "town.json", "--db", "town.db", "--log-json", "--log-level", "info",
                    stderr=subprocess.PIPE)
        everything = self.watch("--record", "peer.jsonl")
        near = self.watch("--at", "2,10", "--range", 5)
        self.note("wend-client walk", self.collide())
        self.note("wend-client edit", self.edit(
            put("far", 2, 10), put("far", 40, 18), {"remove": "crate"},
            {"edge": {"object": "bridge", "index": 0, "passable": False}}))
        self.note("wend-client watch", read_until(everything, lambda event: "passable" in event))
        self.note("wend-client watch", read_until(
            near, lambda event: event == {"event": "out_of_view", "id": "far"}))
        self.note("wend-client bots", self.run_client("bots", "--count", 1, "--seconds", 2))
        self.stop(everything)
        self.stop()
        self.note("the log", map(json.loads, self.server.stderr))
        record = (self.folder / "peer.jsonl").read_text()
        self.note("watch --record", map(json.loads, record.splitlines()))

        self.listen("serve", "marsh.map", "--planner", "zones")
        watcher = self.watch()
        self.edit({"cells": {"rect": [1, 1, 2, 2], "cost": 0}})
        self.note("wend-client watch", read_until(watcher, lambda event: "cost" in event))

    def note_replaying(self):
        self.listen("serve", "town.json", "--db", "town.db")
        self.stop()
        self.note_run("replay", "town.db")
        self.note_run("replay", "town.db", "--verify")
        self.note_run("replay", "town.db", "--compare", "peer.jsonl")
        self.listen("replay", "town.db", "--serve", "--paused")
        watcher = self.watch()
        self.note("wend-client replay", self.run_client("replay", "--seek", 0))
        self.note("wend-client watch", read_until(watcher, lambda event: event["event"] == "reset"))

    def test_json(self):
        self.shapes = set()
        self.note_run("key", "server.key")
        self.note_run("token", "--key", "server.key")
        self.note_run("demo", "--port", 0, "--seconds", 2)
        # Only a wait has a yaw, and whether anyone waits so soon depends on the machine.
        self.shapes.discard("wend demo: path.yaw is a number")
        self.note_planning()
        self.note_serving()
        self.note_replaying()
        self.assert_recorded("json", self.shapes)


unittest.main()
