"""A game on one server with a database: its rules, its restarts and its replay."""

import unittest

from frames import Socket
from game_cases import TRUSTED, GameCases
from game_peers import GamePeer, place, sign, waypoints
from msgpack import packb, unpackb
from peers import (CHARACTER, DONE, ENTERED, ERROR, EXITED, FOLLOW, HELLO, HOST, JOIN, LEAVE,
                   MESSAGE, MOVE, NOT_STORED, OBJECT, PUT, READY, REMOVE, SEND, SET, SET_LIMIT,
                   SPEED, STOP, TELEPORT, UNAUTHENTICATED)
from servers import StoreTest

PLAY = 32
SEEK = 33
FOR_FOLLOW = 8


class Game(GameCases, StoreTest):
    def setUp(self):
        super().setUp()
        self.prepare_game()
        self.start_server()

    def start_server(self):
        self.group.clear()
        self.serve("--key", "server.key", world="world.json")

    def tearDown(self):
        if self.server.poll() is None:
            self.stop()
        outcome, = self.json_lines("replay", "w.db", "--verify", "--json")
        self.assertTrue(outcome["match"])

    def port_for(self, role):
        return self.port

    def await_view(self, peer, expected):
        """One server changes every view before it answers the host."""
        self.assertEqual((set(peer.sync().characters()), set(peer.objects())), expected)

    def test_a_hosts_characters_and_orders_outlast_the_server(self):
        host = self.enter("host", sub="rules")
        guard = host.join(place(100, 10), 7000, b"guard", keys=4, layer=3)
        walker, idler, gone = [host.join(place(x, 40)) for x in (10, 20, 30)]
        hound = host.join(place(10, 50), solid=False)
        corners = [(103, 10), (103, 13), (100, 13)]
        host.do(MOVE, guard, place(*corners[2]), None, [place(*at) for at in corners[:2]], True)
        host.do(SPEED, walker, 300)
        host.do(MOVE, walker, place(170, 55), None, [place(10, 40.1)])
        host.until(lambda: waypoints(host.paths(walker)[-1])[1][-1][0] > 10)
        host.do(MOVE, idler, place(20, 50))
        host.do(STOP, idler)
        host.do(SET_LIMIT, idler, 0, 600000)
        host.do(FOLLOW, hound, walker, 2000)
        host.refusal(FOLLOW, hound, hound, 2000)
        host.put("plate", 100, 50, sensor=True, layer=3)
        host.do(LEAVE, gone)
        before = host.characters()
        for end in self.crash, self.stop:
            end()
            self.start_server()
            host = self.enter("host", sub="rules")
            self.assertEqual(host.owned_at_login(), [guard, walker, idler, hound])
            for character, state in host.characters().items():
                self.assertEqual({**state, "yaw": None}, {**before[character], "yaw": None})
            self.assertEqual(host.objects()["plate"][9:], [[1, 1000, 2000, 1000], None, 3])
            host.until(lambda: {waypoints(path)[1][-1] for path in host.paths(guard)}
                       >= set(corners))
            self.assertEqual(max(waypoints(path)[0] for path in host.paths(guard)), 7000)
            speed, points = waypoints(host.paths(walker)[-1])
            self.assertEqual((speed, points[-1][0] > 10), (300, True))
            self.assertEqual(len(waypoints(host.paths(idler)[-1])[1]), 1)
            host.until(lambda: any(path[3] == FOR_FOLLOW for path in host.paths(hound)))

    def test_a_route_goes_on_from_the_place_that_it_was_heading_for(self):
        host = self.enter("host", sub="rules")
        guard = host.join(place(10, 10), 20000)
        host.put("milestone", 20, 14, sensor=True)
        host.do(MOVE, guard, place(10, 30), None, [place(14, 10), place(14, 14), place(170, 14)])
        host.until(lambda: host.of_type(ENTERED))
        # Its answer waits for the disk, so the paths before it are stored too.
        host.set(guard, data=b"stored")
        self.crash()
        self.start_server()
        host = self.enter("host", sub="rules")
        places = [at for path in host.paths(guard) for at in waypoints(path)[1]]
        self.assertNotIn((14, 10), places)
        self.assertNotIn((14, 14), places)
        self.assertNotEqual(places[0], places[-1])

    def test_every_character_of_a_large_squad_sees(self):
        host, ada = self.enter("host"), self.enter(characters=20)
        scout = [ada.join() for _ in range(20)][-1]
        stranger = host.join(place(10, 10), layer=1)
        host.do(TELEPORT, scout, place(12, 10))
        self.assertNotIn(stranger, ada.sync().characters())
        host.set(scout, layer=1)
        self.assertIn(stranger, ada.sync().characters())

    def test_a_squad_and_what_a_host_set_outlast_a_crash(self):
        host, ada = self.enter("host"), self.enter(sub="ada", characters=2)
        squad = [ada.join(), ada.join()]
        host.set(squad[1], keys=2, layer=7, data=b"red")
        self.crash()
        self.start_server()
        ada = self.enter(sub="ada", characters=2)
        self.assertEqual([ada.join(data=b"blue") for _ in squad], squad)
        self.assertEqual(ada.characters()[squad[1]],
                         {"data": b"red", **TRUSTED, "keys": 2, "layer": 7})

    def test_a_hosts_changes_that_cannot_be_stored_are_taken_back(self):
        host, ada = self.enter("host", sub="rules"), self.enter(sub="ada")
        character, monster = ada.join(data=b"mine"), host.join(place(150, 10), layer=2)
        host.put("door", 150, 20, lock=3)
        before = host.characters(), host.objects()
        self.limit_files(1)
        host.send([SET, 50, character, False, None, 1, 9, b"red"], [LEAVE, 51, monster],
                  [JOIN, 52, None, None, None, b"new"], [REMOVE, 53, "door"])
        for _ in range(4):
            self.assertEqual(host.read(DONE, ERROR)[::2], [ERROR, NOT_STORED])
        self.assertEqual((host.characters(), host.objects()), before)
        self.crash()

    def test_a_replay_has_the_crossings_and_identities_for_hosts_and_no_message(self):
        host, ada = self.enter("host"), self.enter(sub="ada", keys=[1])
        character = ada.join()
        host.put("plate", 150, 10, sensor=True)
        ada.do(SEND, b"hello")
        for x in 150, 155:
            host.do(TELEPORT, character, place(x, 10))
        self.stop()
        self.run_program("replay", "w.db", "--svg", "paths.svg")
        self.assertIn("plate", (self.folder / "paths.svg").read_text())
        self.group.clear()
        self.listen("replay", "w.db", "--serve", "--paused", "--key", "server.key")
        viewer, spectator = self.enter("host"), self.enter("spectator", may=["see_all"])
        viewer.do(PLAY, 100000)
        viewer.until(lambda: viewer.of_type(EXITED))
        self.assertEqual(viewer.of_type(ENTERED, EXITED, MESSAGE)[:2],
                         host.of_type(ENTERED, EXITED))
        self.assertIn("ada", [message[-1] for message in viewer.log])
        self.assertEqual(spectator.sync().of_type(ENTERED, EXITED, MESSAGE), [])
        self.assertIn([CHARACTER, character, 400], spectator.log)
        self.assertNotIn("ada", [message[-1] for message in spectator.log])

    def test_a_seek_in_a_replay_says_who_is_inside_a_sensor(self):
        host = self.enter("host")
        host.put("plate", 150, 10, sensor=True)
        orc = host.join(place(148, 10), 20000)
        host.do(MOVE, orc, place(170, 10))
        host.until(lambda: host.of_type(EXITED))
        entry, exit_ = host.of_type(ENTERED, EXITED)
        self.stop()
        self.group.clear()
        self.listen("replay", "w.db", "--serve", "--paused", "--key", "server.key")
        viewer = self.enter("host")
        for time_ms, is_inside in (entry[4] - 1, False), (entry[4], True), (exit_[4] - 1, True):
            viewer.log.clear()
            viewer.do(SEEK, time_ms)
            view = viewer.log[:viewer.log.index([READY])]
            self.assertEqual([message for message in view if message[0] in (ENTERED, EXITED)],
                             [[*entry[:4], time_ms]] if is_inside else [])

    def test_no_packet_exceeds_60_kib(self):
        host = self.enter("host")
        for x in range(120):
            host.send([PUT, 0, f"crate {x}", None, [1, 500, 500, 500], place(x, 50), None, None,
                       None, bytes(1000 - x)])
        host.until(lambda: len(host.objects()) == 120)
        token = sign(self.secret, role="host")
        encrypted = GamePeer(self.port, self.group, self.public_key).log_in(token, "host")
        socket = Socket(self.http_port, {})
        self.addCleanup(socket.close)
        socket.send(packb([[HELLO, 1, HOST, token]]))
        frames = [socket.read()[1]]
        while [READY] not in unpackb(frames[-1]):
            frames.append(socket.read()[1])
        types = [message[0] for frame in frames for message in unpackb(frame)]
        self.assertEqual(types.count(OBJECT), 120)
        for sizes in encrypted.packet_sizes, map(len, frames):
            self.assertIn(max(sizes), range(58 * 1024, 60 * 1024 + 1))

    def test_wend_token_writes_the_claims_and_bad_ones_are_refused(self):
        token = self.run_program("token", "--key", "server.key", "--characters", 2, "--layer", 3,
                                 "--keys", "0, 4", "--data", "Zoë").stdout.strip()
        peer = GamePeer(self.port, self.group).log_in(token)
        state = {"data": "Zoë".encode(), **TRUSTED, "keys": 17, "layer": 3}
        squad = [peer.join(), peer.join()]
        self.assertEqual(peer.characters(), dict.fromkeys(squad, state))
        for option in ["--keys", "32"], ["--keys", "1.5"], ["--data", "x" * 1025]:
            result = self.run_program("token", "--key", "server.key", *option, status=2)
            self.assertIn(option[0], result.stderr)
        for name, value in [("characters", 0), ("characters", 257), ("layer", -1), ("layer", "1"),
                            ("keys", 3), ("keys", [32]), ("data", {}), ("data", "x" * 1025)]:
            answer = GamePeer(self.port, []).hello(sign(self.secret, **{name: value}))
            self.assertEqual(answer[2], UNAUTHENTICATED)
            self.assertIn(f'"{name}"', answer[3])


if __name__ == "__main__":
    unittest.main()
