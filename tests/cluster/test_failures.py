"""What one client sees when a node or NATS fails. test_crowd.py has the same under load."""

import signal
import unittest

from nodes import ClusterTest, Watcher, await_true, metres
from peers import (DONE, FORBIDDEN, HANDOFF, HOST, JOIN, JOINED, MOVE, NODE, PUT, READY,
                   UNAVAILABLE, WELCOME, Peer)
from running import TIMEOUT_S, of_kind, put, read_until

CRATE = ["crate", None, [1, 500, 500, 500], metres(9, 9)]


class Failures(ClusterTest):
    columns = 2

    def test_a_walker_outlives_its_node_and_one_that_never_returns_is_removed(self):
        west, east = self.add_nodes(2, "--grace", 0)
        watcher = Watcher(self, west)
        lost = self.log_in(east)[0].ask(JOIN, metres(170, 20))[2]
        walker = self.at(east).client("walk", "--from", "100,4", "--to", "170,4", "--speed", 8)
        move = read_until(walker, lambda event: event.get("reason") == "move")[-1]
        watcher.await_paths()
        self.kill_node(east)

        events = read_until(walker, lambda event: event["event"] == "arrived")
        self.assertEqual(events[-1], {"event": "arrived", "character": move["character"],
                                      "at": [170, 0, 4], "status": "reached"})
        resumed, = of_kind(events, "path")
        self.assertEqual((resumed["reason"], resumed["points"][-1]), ("resumed", [170, 0, 4]))
        walked = (resumed["start_ms"] - move["start_ms"]) / 1000 * 8
        self.assertAlmostEqual(resumed["points"][0][0], 100 + walked, delta=0.01)
        self.assertEqual(walker.wait(TIMEOUT_S), 0)
        await_true(lambda: {"event": "left", "character": lost} in watcher.events(), "the grace")

    def test_a_host_resumes_characters_that_the_new_node_has_never_seen(self):
        west, east = self.add_nodes(2)
        host, ticket = self.log_in(east, HOST)
        ids = [host.ask(JOIN, metres(x, 4))[2] for x in (5, 175)]
        await_true(lambda: west.held() == 1, "a hand-off")
        self.kill_node(east)
        host = Peer(west.port)
        self.assertEqual(host.hello(None, HOST, ticket)[5], ticket)
        self.assertEqual([host.read(JOINED, READY)[2] for _ in ids], ids)
        # This waits for the failover.
        self.assertEqual(host.ask(MOVE, ids[1], metres(170, 4))[0], DONE)

    def test_a_node_that_is_cut_off_refuses_and_says_so_and_recovers(self):
        west = self.add_node()
        east, proxy = self.add_proxied_node()
        self.await_shares()
        host, _ = self.log_in(east, HOST)
        character = host.ask(JOIN, metres(170, 4))[2]
        self.assertEqual(east.get("/healthz"), (200, "ok\n"))

        proxy.is_cut = True
        await_true(lambda: east.get("/healthz")[0] == 503 and east.held() == 0, "it to let go")
        self.assertIn("NATS", east.get("/healthz")[1])
        self.assertEqual(east.metric("wend_cluster_regions"), 0)
        self.assert_error(host.ask(PUT, *CRATE), UNAVAILABLE, "NATS")
        self.assert_error(host.ask(JOIN), UNAVAILABLE, "NATS")
        self.assert_error(host.ask(MOVE, character, metres(160, 4)), UNAVAILABLE, "NATS")
        self.assert_error(Peer(east.port).hello(None), UNAVAILABLE, "NATS")
        await_true(lambda: west.held() == 1, "a failover")
        await_true(lambda: east.metric("wend_cluster_vacant_regions") == 2, "all to seem vacant")

        proxy.is_cut = False
        await_true(lambda: host.ask(PUT, *CRATE)[0] == DONE, "it to recover")
        self.await_shares()
        self.assertEqual(host.ask(MOVE, character, metres(160, 4))[0], DONE)
        self.assertEqual(east.get("/healthz")[0], 200)
        await_true(lambda: east.metric("wend_cluster_vacant_regions") == 0, "no vacancy")
        self.assertEqual(self.stop_all_and_check_recordings(), 1)

    def test_a_session_whose_move_was_never_confirmed_still_ends(self):
        west = self.add_node()
        east, proxy = self.add_proxied_node()
        self.await_shares()
        peer, ticket = self.log_in(west)
        peer.ask(JOIN, metres(5, 5))
        proxy.loses_replies_to_sessions = True
        self.assert_error(Peer(east.port).hello(None, ticket=ticket), UNAVAILABLE, "NATS")
        proxy.loses_replies_to_sessions = proxy.loses_replies = False
        self.assert_error(peer.last_words(), FORBIDDEN, "taken this one's place")
        await_true(lambda: west.held() == 0, "its character to go")

    def test_a_node_that_stops_redirects_its_hosts_and_watchers_too(self):
        west, east = self.add_nodes(2)
        watcher = Watcher(self, east)
        host, _ = self.log_in(east, HOST)
        self.assertEqual(host.read(NODE)[2], west.port)
        character = host.ask(JOIN, metres(170, 4))[2]
        east.process.terminate()
        _, _, port, _, once = host.read(HANDOFF)
        # This host does not follow in time, and is told to resume elsewhere.
        self.assert_error(host.last_words(), UNAVAILABLE, "stopping")
        self.assertEqual(east.process.wait(TIMEOUT_S), 0)
        self.assertEqual((port, west.held()), (west.port, 1))

        host = Peer(port)
        self.assertEqual(host.hello(None, HOST, once)[0], WELCOME)
        self.assertEqual(host.ask(MOVE, character, metres(160, 4))[0], DONE)
        self.assertEqual(watcher.await_paths()[0]["seq"], 2)
        self.assertEqual(watcher.events("reconnecting") + watcher.events("left"), [])

    def test_a_client_that_sleeps_through_the_stop_of_its_node_resumes_elsewhere(self):
        west, east = self.add_nodes(2)
        watcher = Watcher(self, east)
        await_true(watcher.objects, "its view")
        watcher.process.send_signal(signal.SIGSTOP)
        self.stop_node(east)
        watcher.process.send_signal(signal.SIGCONT)
        self.at(west).edit(put("crate", 5, 5))
        await_true(lambda: "crate" in watcher.objects(), "it to see the edit")

    def test_the_last_node_takes_its_characters_with_it(self):
        node = self.add_node()
        self.log_in(node)[0].ask(JOIN)
        self.stop_node(node)
        node = self.add_node()
        self.await_shares()
        self.assertEqual(of_kind(self.at(node).run_client("watch", "--seconds", 1), "path"), [])


if __name__ == "__main__":
    unittest.main()
