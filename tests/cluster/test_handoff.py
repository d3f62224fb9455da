"""Characters and their clients, as they go from node to node."""

import json
import socket
import time
import unittest
from pathlib import Path

from nodes import FIELD, ClusterTest, Watcher, await_true, metres
from peers import (CLOSED, COLLISION, DONE, ERROR, FOLLOW, FOR_STEER, FORBIDDEN, GONE, HANDOFF,
                   HELLO, HOST, JOIN, JOINED, LEAVE, LIMIT, MOVE, NODE, NOT_FOUND, OBJECT, PATH,
                   PLAYER, READY, SET_DATA, SPECTATOR, STEER, TELEPORT, UNAUTHENTICATED, VIEW,
                   WELCOME, Peer)
from running import of_kind, put, read_until

MOVING = 2
FAST = 30000


class Players(ClusterTest):
    def walk(self, node, start, goal):
        return self.at(node).run_client("walk", "--from", start, "--to", goal, "--speed", 40)

    def test_a_walk_across_two_borders_keeps_its_id_and_its_one_path(self):
        west, middle, east = self.add_nodes(3)
        events = self.walk(east, "50,4", "140,4")
        character = events[0]["character"]
        self.assertEqual(of_kind(events, "handoff"), [
            {"event": "handoff", "character": character, "port": node.port}
            for node in (middle, east)])
        self.assertEqual([(path["seq"], path["reason"]) for path in of_kind(events, "path")],
                         [(1, "spawn"), (2, "move")])
        self.assertEqual(events[-1],
                         {"event": "arrived", "character": character, "at": [140, 0, 4],
                          "status": "reached"})
        self.assertEqual(self.stop_all_and_check_recordings(), 1)

    def test_weaving_along_a_border_hands_nothing_over(self):
        west, middle, _ = self.add_nodes(3)
        peer, _ = self.log_in(west)
        character = peer.ask(JOIN, metres(59, 2), 0, FAST)[2]
        for step in range(8):
            peer.ask(MOVE, character, metres(61.5 - step % 2 * 3, 4 + 2 * step))
            time.sleep(0.3)
        self.assertEqual(middle.metric("wend_cluster_handed_in_total"), 0)
        peer.ask(MOVE, character, metres(63, 20))
        self.assertEqual(peer.read(HANDOFF)[2], middle.port)

    def test_a_handoff_ticket_works_once(self):
        west, middle, east = self.add_nodes(3)
        peer, ticket = self.log_in(west)
        self.assertEqual({peer.read(NODE)[2], peer.read(NODE)[2]}, {middle.port, east.port})
        character = peer.ask(JOIN, metres(170, 4))[2]
        # The character has crossed no border, so the hand-off does not name it.
        _, host, port, url, once = peer.read(HANDOFF)
        self.assertEqual((host, port, url),
                         ("127.0.0.1", east.port, f"ws://127.0.0.1:{east.http_port}/ws"))
        peer.close(MOVING)
        moved = Peer(port)
        self.assertEqual(moved.hello(None, ticket=once)[5], ticket)
        self.assertEqual(moved.read(JOINED), [JOINED, 0, character])
        for node in (east, middle):
            self.assert_error(Peer(node.port).hello(None, ticket=once), UNAUTHENTICATED, "used")
        self.assertEqual(moved.ask(MOVE, character, metres(175, 4))[0], DONE)
        forged = ticket[:-1] + ("0" if ticket[-1] != "0" else "1")
        self.assertNotIn(Peer(middle.port).hello(None, ticket=forged)[5], (ticket, forged))

    def test_a_client_that_stays_has_its_commands_relayed(self):
        west, _, east = self.add_nodes(3)
        peer, _ = self.log_in(west)
        character = peer.ask(JOIN, metres(170, 4), 0, FAST)[2]
        await_true(east.held, "the hand-off")
        peer.inbox.clear()
        peer.send([STEER, 50, character, [0, 1]], [MOVE, 51, character, metres(150, 4)])
        answers = [peer.read(PATH, DONE) for _ in range(4)]
        self.assertEqual([message[0] for message in answers], [PATH, DONE] * 2)
        # The reasons are `steer` and `move`.
        self.assertEqual([path[3] for path in answers[::2]], [2, 1])
        self.assertEqual([done[1] for done in answers[1::2]], [50, 51])
        peer.close()
        await_true(lambda: east.held() == 0, "its character to leave with it")

    def steer_remotely(self, home, holder):
        """Returns a client of `home` that steers a character of `holder`, and that character."""
        peer, _ = self.log_in(home)
        character = peer.ask(JOIN, metres(170, 4), 0, 500)[2]
        await_true(holder.held, "the hand-off")
        peer.ask(STEER, character, [0, 1])
        return peer, character

    def assert_steers_on(self, peer):
        reasons = [message[3] for message in peer.idle(5) if message[0] == PATH]
        self.assertEqual(set(reasons), {FOR_STEER})

    def test_another_node_stops_the_character_of_a_silent_client(self):
        west, _, east = self.add_nodes(3)
        watcher = Watcher(self, east)
        peer, character = self.steer_remotely(west, east)
        self.assert_steers_on(peer)
        watcher.await_paths("stop")
        peer.ask(STEER, character, [0, 1])
        self.assert_steers_on(peer)
        await_true(lambda: len(watcher.await_paths("stop")) == 2, "the second stop")
        self.assertEqual(watcher.events("left"), [])
        self.assertEqual(self.stop_all_and_check_recordings(), 1)

    def test_a_character_stops_steering_when_its_clients_node_fails(self):
        west, _, east = self.add_nodes(3)
        watcher = Watcher(self, east)
        self.assert_steers_on(self.steer_remotely(west, east)[0])
        self.kill_node(west)
        watcher.await_paths("stop")
        self.assertEqual(watcher.events("left"), [])

    def test_a_failed_over_character_stops_steering_if_its_client_stays_away(self):
        west, _, east = self.add_nodes(3)
        watcher = Watcher(self, west)
        self.assert_steers_on(self.steer_remotely(east, east)[0])
        self.kill_node(east)
        watcher.await_paths("stop")
        self.assertEqual(watcher.events("left"), [])

    def test_a_session_keeps_to_its_rights_at_every_node(self):
        self.run_program("key", "k")
        west, east = self.add_nodes(2, "--key", "k")
        for right, answer in ("edit", ERROR), ("edit,spectate", DONE):
            token = self.run_program("token", "--key", "k", "--may", right).stdout.strip()
            peer, ticket = self.log_in(west, HOST, token)
            peer.close(MOVING)
            peer = Peer(east.port)
            self.assertEqual(peer.hello(None, ticket=ticket)[5], ticket)
            self.assertEqual(peer.ask(VIEW, 0, [5000, 0, 5000])[0], answer)

    def test_sessions_that_the_first_release_stored_resume(self):
        """Never remake the fixture. Its tickets are those of a cluster that no longer exists."""
        stored = json.loads(Path(__file__).with_name("sessions-version-1.json").read_text())
        self.run_program("key", "k")
        node = self.add_node("--key", "k")
        for role, answer in ("player", ERROR), ("spectator", DONE):
            key, record, ticket = (stored[role][name] for name in ("key", "record", "ticket"))
            with socket.create_connection(("127.0.0.1", self.nats.port)) as nats:
                nats.sendall(f'CONNECT {{"verbose":false}}\r\nSUB stored 1\r\n'
                             f'PUB $KV.wend-live.{key} stored {len(record) // 2}\r\n'.encode()
                             + bytes.fromhex(record) + b"\r\n")
                with nats.makefile("rb") as replies:
                    next(line for line in replies if b'"seq"' in line)
            peer = Peer(node.port)
            self.assertEqual(peer.hello(None, ticket=ticket)[5], ticket)
            self.assertEqual(peer.ask(VIEW, 0, [5000, 0, 5000])[0], answer)
            if role == "player":
                character = peer.ask(JOIN)[2]
                token = self.run_program("token", "--key", "k", "--id", "ada").stdout.strip()
                self.assertEqual(self.log_in(node, token=token)[0].ask(JOIN)[2], character)

    def test_an_identity_has_one_session_in_the_whole_cluster(self):
        key = bytes.fromhex(self.json_lines("key", "k", "--json")[0]["public_key"])
        west, middle, east = self.add_nodes(3, "--key", "k")

        def token(*options):
            return self.run_program("token", "--key", "k", "--id", "ada", *options).stdout.strip()
        first, ticket = self.log_in(west, token=token("--may", "place"), key=key)
        character = first.ask(JOIN, metres(5, 5))[2]
        self.assert_error(Peer(east.port).hello(None, ticket=ticket), UNAUTHENTICATED, "encrypted")
        second, _ = self.log_in(east, token=token("--may", "place"))
        self.assert_error(first.last_words(), FORBIDDEN, "taken this one's place")
        self.assertEqual(second.read(HANDOFF)[2], west.port)
        self.assertEqual(second.ask(JOIN)[2], character)

        # The old character may not suit another token, so it leaves and comes back under that one.
        watcher, _ = self.log_in(middle, SPECTATOR, token("--may", "see_all"))
        third, _ = self.log_in(middle, token=token("--speed", 1))
        self.assertEqual(watcher.read(GONE), [GONE, character])
        self.assertEqual(third.ask(JOIN)[2], character)
        second.read(CLOSED)
        self.assert_error(Peer(west.port).hello(None), UNAUTHENTICATED, "needs a token")

    def test_a_client_that_cannot_reach_the_next_node_plays_on_at_the_last(self):
        west = self.add_node()
        # The port is this test's own, and nothing answers on it.
        silent = Peer(west.port).host
        self.add_node("--advertise", f"127.0.0.1:{silent.address.port}")
        self.await_shares()
        events = self.at(west).run_client("walk", "--from", "110,4", "--to", "170,4", "--speed", 20)
        self.assertEqual(events[-1]["at"], [170, 0, 4])
        self.assertEqual(of_kind(events, "handoff"), [])
        self.assertGreater(west.metric("wend_cluster_handed_out_total"), 0)
        self.assertIn("its --advertise wrong?", west.log())

    def test_a_full_node_takes_nothing_from_a_session_that_it_refuses(self):
        self.run_program("key", "k")
        west = self.add_node("--key", "k")
        _, east = self.add_nodes(1, "--key", "k", "--max-clients", 1)

        def token(name):
            issue = self.run_program("token", "--key", "k", "--id", name, "--may", "place")
            return issue.stdout.strip()
        self.log_in(east, token=token("bob"))
        peer, ticket = self.log_in(west, token=token("ada"))
        character = peer.ask(JOIN, metres(170, 4))[2]
        once = peer.read(HANDOFF)[4]
        self.assert_error(Peer(east.port).hello(token("ada"), ticket=once), LIMIT, "full")
        self.assert_error(Peer(east.port).hello(token("ada")), LIMIT, "full")
        self.assertEqual(peer.ask(MOVE, character, metres(160, 4))[0], DONE)

        # A client that has returned is not redirected to the full node again.
        peer.close(MOVING)
        peer = Peer(west.port)
        self.assertEqual(peer.hello(None, ticket=ticket)[5], ticket)
        peer.send([MOVE, 1, character, metres(150, 4)])
        self.assertEqual(peer.read(HANDOFF, DONE), [DONE, 1])


class Hosts(ClusterTest):
    def test_a_host_need_not_wait_for_welcome_or_number_its_requests_apart(self):
        # Under ASan, planning 500 solid characters to one point can outlast a command's timeout.
        self.write("world.json", {**FIELD, "solid": False})
        west, _, east = self.add_nodes(3)
        host = Peer(west.port)
        host.send([HELLO, 1, HOST])
        for _ in range(10):
            host.send(*[[JOIN, 1, metres(170, 4), 0, 0, bytes(1000)]] * 50)
        ids = [host.read(JOINED)[2] for _ in range(500)]
        await_true(lambda: east.held() == 500, "the hand-offs")
        host.send(*([MOVE, 2, each, metres(160, 4)] for each in ids))
        self.assertEqual([host.read(DONE, ERROR) for _ in ids], [[DONE, 2]] * 500)

    def test_a_host_commands_its_characters_wherever_they_are(self):
        west, middle, east = self.add_nodes(3)
        watcher = Watcher(self, middle)
        host, _ = self.log_in(west, HOST)
        # More than one block of ids.
        host.send(*([JOIN, 1000 + i, metres(i % 180, 2 + i // 180), 0, FAST] for i in range(720)))
        ids = dict(host.read(JOINED)[1:] for _ in range(720))
        self.assertEqual(len(set(ids.values())), 720)
        await_true(lambda: [node.held() for node in (west, middle, east)] == [240] * 3, "shares")

        far = ids[1170]
        self.assertEqual(host.ask(SET_DATA, far, b"far")[0], DONE)
        spectator, _ = self.log_in(east, SPECTATOR)
        self.assert_error(spectator.ask(LEAVE, far), FORBIDDEN, "someone else's")
        self.assertEqual(host.ask(LEAVE, far)[0], DONE)
        self.assert_error(host.ask(LEAVE, far), NOT_FOUND, "no character")

        # Each jump changes its node, and the commands keep their order all the same.
        jumper = ids[1000]
        goals = [metres(10 + step % 3 * 60, 8 + step) for step in range(30)]
        host.send(*([TELEPORT, 2000 + step, jumper, goal] for step, goal in enumerate(goals)))
        self.assertEqual([host.read(DONE)[1] for _ in goals], list(range(2000, 2030)))
        await_true(lambda: (jumper, 31) in watcher.paths(), "the last jump")
        self.assertEqual([metres(*watcher.paths()[jumper, seq]["points"][0][::2])
                          for seq in range(2, 32)], goals)
        self.assertEqual(west.metric("wend_peers"), 1)
        host.close()
        await_true(lambda: len(watcher.events("left")) == 720, "all to leave with their host")

    def test_a_follower_keeps_up_with_a_target_on_another_node(self):
        west, middle, east = self.add_nodes(3)
        watcher = Watcher(self, middle)
        host, _ = self.log_in(middle, HOST)
        follower = host.ask(JOIN, metres(2, 4), 0, 2 * FAST)[2]
        target = host.ask(JOIN, metres(175, 4), 0, FAST)[2]
        await_true(lambda: west.held() == east.held() == 1, "both to be placed")

        def await_it_at(x):
            def is_there():
                paths = [path for path in watcher.events("path") if path["character"] == follower]
                return paths and abs(abs(paths[-1]["points"][-1][0] - x) - 2) < 0.2
            await_true(is_there, "the follower")
        self.assertEqual(host.ask(FOLLOW, follower, target, 2000)[0], DONE)
        await_it_at(175)
        await_true(lambda: east.held() == 2, "it to cross")
        host.ask(TELEPORT, target, metres(10, 4))
        await_it_at(10)

    def test_a_relayed_collision_report_names_the_same_object(self):
        west = self.add_node()
        self.at(west).edit(put("gone", 5, 58), put("kept", 9, 58), {"remove": "gone"})
        # A node that joins now numbers the objects otherwise.
        _, east = self.add_nodes(1)
        walker, _ = self.log_in(west, PLAYER)
        character = walker.ask(JOIN, metres(150, 4), 0, 1000)[2]
        await_true(east.held, "the hand-off")
        walker.send([MOVE, 0, character, metres(160, 4)])
        while (path := walker.read(PATH))[3] != 1:
            pass
        start_ms, = [event["start_ms"] for event in Watcher(self, east).await_paths()]
        self.edit(put("kept", 153.9, 4))
        while (crate := walker.read(OBJECT))[2] != "kept":
            pass
        report = walker.ask(COLLISION, character, path[2], start_ms + 2504, crate[1])
        self.assertEqual(report[0], DONE)
        self.assertEqual(Watcher(self, east).await_paths("collision")[0]["character"], character)


class Views(ClusterTest):
    columns = 2

    def test_only_paths_near_a_border_reach_the_neighbour_until_someone_looks(self):
        west, east = self.add_nodes(2)
        self.at(west)
        near = self.client("walk", "--from", "80,4", "--to", "80,50", "--speed", 0.1)
        far = self.client("walk", "--from", "5,4", "--to", "5,50", "--speed", 0.1)
        near_id, far_id = (read_until(each, bool)[0]["character"] for each in (near, far))
        await_true(lambda: east.metric("wend_characters") == 1, "the near one")
        across = Watcher(self, east, "--at", "100,4", "--range", 30)
        self.assertEqual([path["character"] for path in across.await_paths()], [near_id])
        await_true(lambda: east.metric("wend_characters") == 1, "the far one to be dropped")

        distant = Watcher(self, east, "--at", "5,4", "--range", 10)
        self.assertEqual([path["character"] for path in distant.await_paths()], [far_id])
        distant.process.terminate()
        await_true(lambda: east.metric("wend_characters") == 1, "it to be dropped again")

        # A client that sees everything gets every character in its first view.
        host = Peer(east.port)
        self.assertEqual(host.hello(None, HOST)[0], WELCOME)
        seen = set()
        while (message := host.read(PATH, READY))[0] == PATH:
            seen.add(message[1])
        self.assertEqual(seen, {near_id, far_id})

    def test_lost_node_messages_are_detected_and_resent(self):
        west = self.add_node()
        east, proxy = self.add_proxied_node()
        self.await_shares()
        watcher = Watcher(self, east)
        host, _ = self.log_in(west, HOST)
        stayer, leaver = (host.ask(JOIN, metres(x, 4))[2] for x in (10, 20))
        await_true(lambda: len(watcher.paths()) == 2, "both")

        proxy.loses_node_messages = True
        host.ask(MOVE, stayer, metres(10, 5))
        host.ask(LEAVE, leaver)
        newcomer = host.ask(JOIN, metres(30, 4))[2]
        # An offer is lost too, so it is claimed back and offered again.
        crosser = host.ask(JOIN, metres(150, 4))[2]
        lost = proxy.lost
        await_true(lambda: proxy.lost > lost + 1, "node messages to be lost")
        proxy.loses_node_messages = False

        await_true(lambda: watcher.events("left"), "the leaver to leave")
        await_true(lambda: (west.held(), east.held()) == (2, 1), "the crosser to cross")
        self.assertEqual(watcher.events("left"), [{"event": "left", "character": leaver}])
        self.assertEqual(set(watcher.paths()),
                         {(stayer, 1), (stayer, 2), (leaver, 1), (newcomer, 1), (crosser, 1)})
        self.assertEqual(east.metric("wend_cluster_gaps_total"), 1)
        self.assertEqual(self.stop_all_and_check_recordings(), 4)


if __name__ == "__main__":
    unittest.main()
