"""What the tests of a running server share: real servers and clients on loopback."""

import json
import os
import signal
import subprocess
from typing import Any, Callable

from programs import ProgramTest

CLIENT = os.path.abspath(os.environ["WEND_CLIENT"])
TIMEOUT_S = 100
Event = dict[str, Any]


def read_until(process: Any, wanted: Callable[[Event], bool] = lambda event: True, **fields: Any
               ) -> list[Event]:
    """The events that a process prints, up to the first that is wanted and has those fields."""
    events = []
    for line in process.stdout:
        events.append(json.loads(line))
        if fields.items() <= events[-1].items() and wanted(events[-1]):
            return events
    raise AssertionError(f"{process.args} ended after {events}")


def of_kind(events: list[Event], kind: str) -> list[Event]:
    return [event for event in events if event["event"] == kind]


def put(name: str, x: float, z: float, **fields: Any) -> Event:
    return {"put": {"id": name, "box": [2, 1, 2], "at": [x, 0, z], **fields}}


class ServerTest(ProgramTest):
    def spawn(self, *command: Any, **options: Any) -> Any:
        """Starts a process, which is killed at the test's end if it still runs."""
        process = subprocess.Popen(
            [*map(str, command)], stdout=subprocess.PIPE, text=True, cwd=self.folder,
            env=self.environment, **options)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def start(self, *command: Any, **options: Any) -> Any:
        return self.spawn(*command, "--json", **options)

    def listen(self, *arguments: Any, **options: Any) -> None:
        self.server = self.start(self.program, *arguments, "--port", 0, "--http-port", 0, **options)
        ready = read_until(self.server)[0]
        self.assertEqual(list(ready), ["event", "port", "http_port"])
        self.port = ready["port"]
        self.address = f"127.0.0.1:{self.port}"
        self.http_port = ready["http_port"]

    def stop(self, process: Any = None, status: int = 0) -> list[Event]:
        """Stops a process, by default the server, and returns its unread events."""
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
        self.assertEqual(read_until(watcher), [{"event": "joined"}])
        return watcher
