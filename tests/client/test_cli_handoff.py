"""`walk` and `bots` between two nodes that the test speaks for, through stock ENet.

The first node refuses a join once and then hands each character on. The second refuses a move once.
"""

import json
import sys
import time
import unittest

from running import CLIENT, TIMEOUT_S, ServerTest

try:
    import enet
    import msgpack
except ImportError:
    print("skipped: it needs python3-enet and python3-msgpack")
    sys.exit(77)

HELLO, JOIN, MOVE, FIND_RANDOM = 1, 3, 5, 18
WELCOME, READY, CHARACTER, PATH, DONE, ERROR, JOINED, POINT, HANDOFF = (
    64, 68, 69, 71, 75, 76, 77, 78, 82)
UNAVAILABLE = 9
HERE = bytes([0, 0, 2, 0, 2])
SPAWN = [[CHARACTER, 7, 400], [PATH, 7, 1, 0, 0, HERE]]


class Node:
    def __init__(self):
        self.host = enet.Host(enet.Address(b"127.0.0.1", 0), 4, 1)
        self.port = self.host.address.port
        self.other = None
        self.refused = False
        self.seq = 1
        self.keeps_characters = True

    def handoff(self, character):
        return [HANDOFF, "127.0.0.1", self.other.port, "ws:", "once", character]

    def answer(self, kind, request=0, *fields):
        if kind == HELLO:
            view = [[JOINED, 0, 7], *SPAWN] if "once" in fields and self.keeps_characters else []
            return [[WELCOME, 1, 0, 1000, 1800, "own"], *view, [READY]]
        if kind in (JOIN, MOVE) and not self.refused:
            self.refused = True
            return [[ERROR, request, UNAVAILABLE, "not now"]]
        if kind == JOIN:
            return [*SPAWN, [JOINED, request, 7], self.handoff(0)]
        if kind == MOVE:
            self.seq = self.other.seq = self.seq + 1
            return [[PATH, 7, self.seq, 1, 0, HERE], [DONE, request], self.handoff(7)]
        return [[POINT, request, [1, 0, 1]]] if kind == FIND_RANDOM else []

    def serve(self):
        event = self.host.service(1)
        if event.type == enet.EVENT_TYPE_RECEIVE:
            batch = [answer for message in msgpack.unpackb(event.packet.data)
                     for answer in self.answer(*message)]
            event.peer.send(0, enet.Packet(msgpack.packb(batch), enet.PACKET_FLAG_RELIABLE))


class CliHandoff(ServerTest):
    def setUp(self):
        super().setUp()
        self.first, self.second = Node(), Node()
        self.first.other, self.second.other = self.second, self.first

    def finish(self, command, *arguments, status=0):
        process = self.start(CLIENT, command, f"127.0.0.1:{self.first.port}", *arguments)
        deadline = time.monotonic() + TIMEOUT_S
        while process.poll() is None and time.monotonic() < deadline:
            self.first.serve()
            self.second.serve()
        self.assertEqual(process.poll(), status)
        return [json.loads(line) for line in process.stdout]

    def test_walk_asks_again_and_ends_only_after_its_handoff(self):
        events = self.finish("walk", "--to", "1,1")
        self.assertEqual([event["event"] for event in events],
                         ["joined", "path", "path", "handoff", "arrived"])
        self.assertEqual(events[3], {"event": "handoff", "character": 7, "port": self.first.port})

    def test_a_bot_asks_again_and_times_its_handoffs(self):
        [summary] = self.finish("bots", "--count", 1, "--seconds", 5)
        self.assertEqual((summary["clients"], summary["dropped"]), (1, 0))
        self.assertEqual(summary["handoffs"], summary["paths"])
        self.assertGreater(summary["handoff_p50_ms"], 0)

    def test_a_lost_character_is_a_failure(self):
        self.second.keeps_characters = False
        self.finish("walk", "--to", "1,1", status=2)
        [summary] = self.finish("bots", "--count", 1, "--seconds", 60, status=2)
        self.assertEqual(summary["dropped"], 1)


unittest.main()
