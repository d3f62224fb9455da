"""What the store's tests share: real servers and clients on loopback, in a folder of their own."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
from programs import ProgramTest  # noqa: E402

CLIENT = os.path.abspath(os.environ["WEND_CLIENT"])
TIMEOUT_S = 100
ROOM = {"ground": [{"rect": [0, 0, 40, 30]}], "spawns": [[2, 0, 2]]}


def read_until(process, wanted):
    """The events that a process prints, up to the first that is wanted."""
    events = []
    for line in process.stdout:
        events.append(json.loads(line))
        if wanted(events[-1]):
            return events
    raise AssertionError(f"{process.args} ended after {events}")


def of_kind(events, kind):
    return [event for event in events if event["event"] == kind]


def put(name, x, z, **fields):
    return {"put": {"id": name, "box": [2, 1, 2], "at": [x, 0, z], **fields}}


class StoreTest(ProgramTest):
    def start(self, *command, **options):
        process = subprocess.Popen(
            [*map(str, command), "--json"], stdout=subprocess.PIPE, text=True, cwd=self.folder,
            env=self.environment, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def listen(self, *arguments, **options):
        self.server = self.start(self.program, *arguments, "--port", 0, "--http-port", 0, **options)
        ready = read_until(self.server, lambda event: True)[0]
        self.assertEqual(list(ready), ["event", "port", "http_port"])
        self.address = f"127.0.0.1:{ready['port']}"

    def serve(self, *arguments, world=None, db="w.db", **options):
        if not isinstance(world, str):
            world = self.write("world.json", world or ROOM)
        self.listen("serve", world, "--db", db, *arguments, **options)

    def refuse_to_serve(self, *parts, world="world.json", db="w.db", options=()):
        result = self.run_program("serve", world, "--db", db, "--port", 0, "--http-port", 0,
                                  *options, status=2)
        self.assert_mentions(result.stderr, *parts)

    def stop(self, process=None, status=0):
        """Returns what it had yet to print."""
        process = process or self.server
        process.send_signal(signal.SIGTERM)
        rest = [json.loads(line) for line in process.stdout]
        self.assertEqual(process.wait(TIMEOUT_S), status)
        return rest

    def crash(self):
        self.server.kill()
        self.server.wait()

    def client(self, command, *arguments, **options):
        return self.start(CLIENT, command, self.address, *arguments, **options)

    def run_client(self, command, *arguments, status=0, stdin=""):
        result = subprocess.run(
            [CLIENT, command, self.address, *map(str, arguments), "--json"], input=stdin,
            cwd=self.folder, capture_output=True, text=True, timeout=TIMEOUT_S)
        self.assertEqual(result.returncode, status, result.stderr)
        self.errors = result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]

    def edit(self, *edits, status=0):
        return self.run_client("edit", stdin="\n".join(map(json.dumps, edits)), status=status)

    def watch(self, *arguments):
        watcher = self.client("watch", "--seconds", TIMEOUT_S, *arguments)
        self.assertEqual(read_until(watcher, lambda event: True), [{"event": "joined"}])
        return watcher

    def view(self):
        """What a newcomer is shown. An edit marks the end of it, so the server must take one."""
        watcher = self.watch()
        self.edit(put("end of the view", 900, 900), {"remove": "end of the view"})
        events = read_until(watcher, lambda event: event.get("id") == "end of the view")[:-1]
        self.stop(watcher)
        return events

    def objects(self):
        return {event["id"]: event for event in of_kind(self.view(), "object")}

    def sql(self, statement, *parameters, db="w.db"):
        with closing(sqlite3.connect(self.folder / db)) as database, database:
            return database.execute(statement, parameters).fetchall()

    def assert_verifies(self, *arguments, db="w.db"):
        verdict, = self.json_lines("replay", db, "--verify", "--json", *arguments)
        self.assertTrue(verdict["match"])
        self.assertGreater(verdict["events"], 0)
