"""A real server works on hard searches beside its loop, and records them so that they verify."""

import unittest
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

from peers import DONE, HOST, JOIN, JOINED, MOVE, PAINT, PUT, Peer
from servers import StoreTest

FIND_ROUTE, ROUTE = 19, 80
SIDE = 1200
FAR_MM = SIDE * 1000 - 1500
# The wave spreads over the whole of this map on its way from one corner to the other.
OPEN_MAP = f"type octile\nheight {SIDE}\nwidth {SIDE}\nmap\n" + ("." * SIDE + "\n") * SIDE
QUERY_COUNT = 32
CRATE = ["crate", None, [1, 2000, 1000, 2000], [800000, 0, 500000]]


class Searches(StoreTest):
    def connect(self):
        peer = Peer(self.port)
        peer.hello(None, HOST)
        return peer

    def ask_hard_queries(self):
        peer = self.connect()
        peer.send(*([FIND_ROUTE, 1 + i, 400, [500500, 0, 1500], [FAR_MM, 0, FAR_MM - 1000 * i]]
                    for i in range(QUERY_COUNT)))
        return peer

    def search_count(self):
        with closing(HTTPConnection("127.0.0.1", self.http_port)) as connection:
            connection.request("GET", "/metrics")
            lines = connection.getresponse().read().decode().splitlines()
        return next(float(line.split()[1]) for line in lines if line.startswith("wend_searches "))

    def processor_ticks(self):
        """The processor time of the server's loop, and that of its other threads."""
        ticks = {}
        for task in Path(f"/proc/{self.server.pid}/task").iterdir():
            fields = (task / "stat").read_text().rpartition(")")[2].split()
            ticks[int(task.name)] = int(fields[11]) + int(fields[12])
        return ticks.pop(self.server.pid), sum(ticks.values())

    def test_others_are_served_during_hard_searches_and_the_recording_verifies(self):
        (self.folder / "open.map").write_text(OPEN_MAP)
        self.serve("--planner", "wave", world="open.map")
        asker = self.ask_hard_queries()
        self.assertEqual(asker.read(ROUTE)[2], 0)

        other = self.connect()
        joined = other.ask(JOIN, [2500, 0, 2500])
        self.assertEqual(joined[0], JOINED)
        other.send([MOVE, 0, joined[2], [6500, 0, 2500]])
        other.await_path(joined[2], 1)
        self.assertEqual(other.ask(PUT, *CRATE)[0], DONE)
        self.assertEqual(other.ask(PAINT, 600000, 300000, 900000, 301000, 0)[0], DONE)
        self.assertGreater(self.search_count(), 0)

        # Some of these began before the edits, and some after them.
        loop_before, others_before = self.processor_ticks()
        for _ in range(4):
            self.assertEqual(asker.read(ROUTE)[2], 0)
        loop_after, others_after = self.processor_ticks()
        self.assertGreater(others_after - others_before, loop_after - loop_before)

        asker.close()
        self.assertEqual(self.search_count(), 0)
        self.ask_hard_queries().read(ROUTE)
        self.assertGreater(self.search_count(), 0)
        self.stop()
        self.assert_verifies()


unittest.main()
