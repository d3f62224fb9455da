"""A game whose hosts, players and characters are on different nodes."""

import itertools
import unittest

from game_cases import TRUSTED, GameCases
from game_peers import GamePeer, place, waypoints
from nodes import ClusterTest, await_true
from peers import (ENTERED, EXITED, FOR_STOP, HANDOFF, MESSAGE, MOVE, SEND, SET_LIMIT, STEER,
                   TELEPORT)

MOVING = 2


class Game(GameCases, ClusterTest):
    columns = 2

    def setUp(self):
        super().setUp()
        self.prepare_game()
        self.proxied, self.proxy = self.add_proxied_node("--key", "server.key")
        self.add_node("--key", "server.key")
        self.await_shares()
        self.west, self.east = sorted(self.nodes, key=lambda node: min(node.regions()))

    def tearDown(self):
        self.stop_all_and_check_recordings()
        super().tearDown()

    def port_for(self, role):
        return (self.west if role == "host" else self.east).port

    def test_events_come_once_though_messages_between_nodes_are_lost(self):
        other, = [node for node in self.nodes if node is not self.proxied]
        host, ada = self.enter("host", self.proxied.port), self.enter(port=other.port)
        ada.do(SEND, b"0")
        host.until(lambda: host.of_type(MESSAGE))
        self.proxy.loses_node_messages = True
        ada.do(SEND, b"1")
        lost = self.proxy.lost
        await_true(lambda: self.proxy.lost > lost + 1, "lost messages")
        self.proxy.loses_node_messages = False
        ada.do(SEND, b"2")
        host.until(lambda: len(host.of_type(MESSAGE)) == 3)
        ada.do(SEND, b"3")
        host.until(lambda: len(host.of_type(MESSAGE)) == 4)
        self.assertEqual([message[1] for message in host.of_type(MESSAGE)],
                         [b"0", b"1", b"2", b"3"])

    def test_a_hand_off_keeps_the_rules_and_loses_no_event(self):
        host, ada = self.enter("host"), self.enter(sub="ada")
        character = self.join_in_sight_of(host, ada)
        host.put("border", 88, 10, 6, sensor=True)
        host.set(character, keys=4, layer=2, data=b"red")
        host.do(SET_LIMIT, character, 3900, 600000)
        host.do(TELEPORT, character, place(91.5, 10))
        host.do(SEND, b"before", character)
        host.do(STEER, character, [-1, 0])
        ticket = ada.until(lambda: ada.of_type(HANDOFF))[0][4]
        ada.close(MOVING)
        host.do(SEND, b"between", character)
        moved = GamePeer(self.west.port, self.group).log_in(None, ticket=ticket)
        host.do(SEND, b"after", character)
        moved.until(lambda: moved.of_type(EXITED))
        host.until(lambda: host.of_type(EXITED))
        self.assertEqual([message[1] for peer in (ada, moved.sync())
                          for message in peer.of_type(MESSAGE)], [b"before", b"between", b"after"])
        self.assertEqual([message[0] for message in host.of_type(ENTERED, EXITED)],
                         [ENTERED, EXITED])
        # The new node's fresh view may repeat the entry.
        kinds = [message[0] for peer in (ada, moved) for message in peer.of_type(ENTERED, EXITED)]
        self.assertEqual([kind for kind, _ in itertools.groupby(kinds)], [ENTERED, EXITED])
        self.assertEqual(kinds.count(EXITED), 1)
        state = moved.characters()[character]
        self.assertEqual((state["keys"], state["layer"], state["limit"], state["trusted"]),
                         (4, 2, 3900, True))
        # It is still the host that steers.
        host.fall_silent()
        moved.await_path(character, FOR_STOP)
        self.assertGreater(waypoints(moved.paths(character)[-1])[1][0][0], 1)

    def test_characters_outlast_a_dead_node_and_then_the_whole_cluster(self):
        host = self.enter("host", self.east.port, sub="rules")
        ada = self.enter(sub="ada")
        character = self.join_in_sight_of(host, ada)
        guard = host.join(place(150, 20), 9000, layer=2)
        host.do(MOVE, guard, place(154, 20), None, None, True)
        host.set(guard, data=b"guard")
        host.set(character, keys=4, data=b"red")
        self.group.clear()
        self.kill_node(self.east)
        for restarts in False, True:
            if restarts:
                self.group.clear()
                self.stop_node(self.west)
                self.west = self.add_node("--key", "server.key")
            await_true(self.west.held, "the failover")
            host = self.enter("host", sub="rules")
            self.assertEqual(host.owned_at_login(), [guard])
            self.assertEqual(host.characters()[guard],
                             {"data": b"guard", **TRUSTED, "layer": 2, "identity": "rules"})
            host.until(lambda: len(host.paths(guard)) > 4)
            ada = self.enter(port=self.west.port, sub="ada")
            self.assertEqual(ada.join(data=b"blue"), character)
            self.assertEqual(ada.characters()[character], {"data": b"red", **TRUSTED, "keys": 4})


if __name__ == "__main__":
    unittest.main()
