"""What the store's tests share: real servers and clients on loopback, in a folder of their own."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import Any, Callable, Iterable

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))
from programs import ProgramTest  # noqa: E402

CLIENT = os.path.abspath(os.environ["WEND_CLIENT"])
TIMEOUT_S = 100
Event = dict[str, Any]
ROOM = {"ground": [{"rect": [0, 0, 40, 30]}], "spawns": [[2, 0, 2]]}


def read_until(process: Any, wanted: Callable[[Event], bool]) -> list[Event]:
    """The events that a process prints, up to the first that is wanted."""
    events = []
    for line in process.stdout:
        events.append(json.loads(line))
        if wanted(events[-1]):
            return events
    raise AssertionError(f"{process.args} ended after {events}")


def of_kind(events: list[Event], kind: str) -> list[Event]:
    return [event for event in events if event["event"] == kind]


def put(name: str, x: float, z: float, **fields: Any) -> Event:
    return {"put": {"id": name, "box": [2, 1, 2], "at": [x, 0, z], **fields}}


class StoreTest(ProgramTest):
    def start(self, *command: Any, **options: Any) -> Any:
        process = subprocess.Popen(
            [*map(str, command), "--json"], stdout=subprocess.PIPE, text=True, cwd=self.folder,
            env=self.environment, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def listen(self, *arguments: Any, **options: Any) -> None:
        self.server = self.start(self.program, *arguments, "--port", 0, "--http-port", 0, **options)
        ready = read_until(self.server, lambda event: True)[0]
        self.assertEqual(list(ready), ["event", "port", "http_port"])
        self.address = f"127.0.0.1:{ready['port']}"
        self.http_port = ready["http_port"]

    def serve(self, *arguments: Any, world: Any = None, db: str = "w.db", **options: Any) -> None:
        if not isinstance(world, str):
            world = self.write("world.json", world or ROOM)
        self.listen("serve", world, "--db", db, *arguments, **options)

    def refuse_to_serve(self, *parts: str, db: str = "w.db", options: Iterable[str] = ()) -> None:
        result = self.run_program("serve", "world.json", "--db", db, "--port", 0, "--http-port", 0,
                                  *options, status=2)
        self.assert_mentions(result.stderr, *parts)

    def stop(self, process: Any = None, status: int = 0) -> list[Event]:
        """Returns what it had yet to print."""
        process = process or self.server
        process.send_signal(signal.SIGTERM)
        rest = [json.loads(line) for line in process.stdout]
        self.assertEqual(process.wait(TIMEOUT_S), status)
        return rest

    def crash(self) -> None:
        self.server.kill()
        self.server.wait()

    def client(self, command: str, *arguments: Any, **options: Any) -> Any:
        return self.start(CLIENT, command, self.address, *arguments, **options)

    def run_client(self, command: str, *arguments: Any, status: int = 0, stdin: str = ""
                   ) -> list[Event]:
        result = subprocess.run(
            [CLIENT, command, self.address, *map(str, arguments), "--json"], input=stdin,
            cwd=self.folder, capture_output=True, text=True, timeout=TIMEOUT_S)
        self.assertEqual(result.returncode, status, result.stderr)
        self.errors = result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]

    def edit(self, *edits: Event, status: int = 0) -> list[Event]:
        return self.run_client("edit", stdin="\n".join(map(json.dumps, edits)), status=status)

    def watch(self, *arguments: Any) -> Any:
        watcher = self.client("watch", "--seconds", TIMEOUT_S, *arguments)
        self.assertEqual(read_until(watcher, lambda event: True), [{"event": "joined"}])
        return watcher

    def view(self) -> list[Event]:
        """What a newcomer is shown. An edit marks the end of it, so the server must take one."""
        watcher = self.watch()
        self.edit(put("end of the view", 900, 900), {"remove": "end of the view"})
        events = read_until(watcher, lambda event: event.get("id") == "end of the view")[:-1]
        self.stop(watcher)
        return events

    def objects(self) -> dict[str, Event]:
        return {event["id"]: event for event in of_kind(self.view(), "object")}

    def sql(self, statement: str, *parameters: Any, db: str = "w.db") -> list[Any]:
        with closing(sqlite3.connect(self.folder / db)) as database, database:
            return database.execute(statement, parameters).fetchall()

    def assert_verifies(self, *arguments: Any, db: str = "w.db") -> None:
        verdict, = self.json_lines("replay", db, "--verify", "--json", *arguments)
        self.assertTrue(verdict["match"])
        self.assertGreater(verdict["events"], 0)
