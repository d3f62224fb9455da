"""What the store's tests share: a server with a database, and ways to look into both."""

import json
import resource
import sqlite3
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, Iterable

from running import Event, ServerTest, of_kind, put, read_until

ROOM = {"ground": [{"rect": [0, 0, 40, 30]}], "spawns": [[2, 0, 2]]}


def read_listing(path: Path) -> list[Event]:
    """What the first release listed, with the `kind` that every path has gained since."""
    events = map(json.loads, path.read_text().splitlines())
    return [{**event, "kind": "walk"} if event["event"] == "path" else event for event in events]


class StoreTest(ServerTest):
    def serve(self, *arguments: Any, world: Any = None, db: str = "w.db", **options: Any) -> None:
        if not isinstance(world, str):
            world = self.write("world.json", world or ROOM)
        self.listen("serve", world, "--db", db, *arguments, **options)

    def refuse_to_serve(self, *parts: str, db: str = "w.db", options: Iterable[str] = ()) -> None:
        result = self.run_program("serve", "world.json", "--db", db, "--port", 0, "--http-port", 0,
                                  *options, status=2)
        self.assert_mentions(result.stderr, *parts)

    def view(self) -> list[Event]:
        """Returns a new client's view. An edit marks its end, so the server must accept edits."""
        watcher = self.watch()
        self.edit(put("end of the view", 900, 900), {"remove": "end of the view"})
        events = read_until(watcher, lambda event: event.get("id") == "end of the view")[:-1]
        self.stop(watcher)
        return events

    def objects(self) -> dict[str, Event]:
        return {event["id"]: event for event in of_kind(self.view(), "object")}

    def health(self) -> tuple[int, str]:
        with closing(HTTPConnection("127.0.0.1", self.http_port)) as connection:
            connection.request("GET", "/healthz")
            response = connection.getresponse()
            return response.status, response.read().decode()

    def limit_files(self, size: int) -> None:
        resource.prlimit(self.server.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    def sql(self, statement: str, *parameters: Any, db: str = "w.db") -> list[Any]:
        with closing(sqlite3.connect(self.folder / db)) as database, database:
            return database.execute(statement, parameters).fetchall()

    def assert_verifies(self, *arguments: Any, db: str = "w.db") -> None:
        outcome, = self.json_lines("replay", db, "--verify", "--json", *arguments)
        self.assertTrue(outcome["match"])
        self.assertGreater(outcome["events"], 0)
