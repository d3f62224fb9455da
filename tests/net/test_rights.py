"""What each kind of client may do and see, under --key, --guests and --open."""

import json
import unittest

from keyed import CRATE, Keyed
from peers import (CHARACTER, DONE, FORBIDDEN, HOST, JOIN, JOINED, MOVE, OBJECT, PLAYER, PUT,
                   SPECTATOR, SPEED, TELEPORT, UNAUTHENTICATED, VIEW, WELCOME)
from running import put

ROAD = {"radii": [0.4, 0.1, 1], "ground": [{"rect": [0, 0, 300, 10]}], "spawns": [[2, 0, 2]]}
FAR = [250000, 0, 5000]
BOX = [1, 500, 500, 500]


class Rights(Keyed):
    def setUp(self):
        super().setUp()
        self.write("room.json", ROAD)

    def guest(self, role=PLAYER):
        peer = self.connect()
        welcome = peer.hello(None, role)
        self.assertEqual(welcome[:3], [WELCOME, 1, role], welcome)
        return peer

    def assert_sees_only_round_itself(self, peer):
        self.assert_error(peer.ask(VIEW, 0, FAR), FORBIDDEN, "may not spectate")
        self.assert_error(peer.ask(VIEW, 0, None, True), FORBIDDEN, "see everything")

    def assert_is_plain_player(self, peer):
        self.assert_error(peer.ask(JOIN, [5000, 5000]), FORBIDDEN, "where to start")
        self.assert_error(peer.ask(PUT, *CRATE), FORBIDDEN, "edit")
        self.assert_sees_only_round_itself(peer)
        self.assertEqual(peer.ask(JOIN)[0], JOINED)
        self.assert_error(peer.ask(JOIN), FORBIDDEN, "1 character")

    def test_spectating_is_a_right(self):
        self.serve()
        host = self.enter(HOST, role="host")
        hidden = host.ask(JOIN, FAR)[2]
        for claims in {}, {"may": ["place", "edit"]}, {"role": "spectator", "may": []}:
            self.assert_rejected(self.token(**claims), '"spectate"', FORBIDDEN, SPECTATOR)
        for claims in {"may": ["spectate"]}, {"role": "spectator"}:
            watcher = self.enter(SPECTATOR, **claims)
            watcher.send([VIEW, 0, 0, FAR])
            while watcher.read(CHARACTER)[1] != hidden:
                pass

    def test_right_to_edit_is_no_right_to_look(self):
        self.serve()
        editor = self.enter(HOST, may=["edit"])
        self.assertEqual([message for message in editor.idle(0.5) if message[0] == CHARACTER], [])
        self.assert_sees_only_round_itself(editor)
        self.run_client("edit", "--token", self.token(may=["edit"]),
                        stdin=json.dumps(put("crate", 250, 5)))

    def test_may_is_the_whole_list_of_a_hosts_rights(self):
        self.serve()
        for right in "place", "edit", "see_all", "spectate", "unknown":
            host = self.enter(HOST, role="host", may=[right])
            character = host.ask(JOIN)[2]
            self.assertEqual(host.ask(JOIN)[0], JOINED)
            answers = {"place": host.ask(TELEPORT, character, FAR), "edit": host.ask(PUT, *CRATE),
                       "see_all": host.ask(VIEW, 0, None, True), "spectate": host.ask(VIEW, 0, FAR)}
            allowed = {name for name, answer in answers.items() if answer[0] == DONE}
            self.assertEqual(allowed, {"see_all": {"see_all", "spectate"}, "unknown": set()}
                             .get(right, {right}))

    def test_long_walk_shows_no_object_beyond_the_range(self):
        # At 1 mm/s, a step round the player who shares the spawn would take minutes.
        self.write("room.json", {**ROAD, "solid": False})
        self.serve("--view-range", "20")
        host = self.enter(HOST, role="host")
        host.ask(PUT, "near", None, BOX, [15000, 0, 2000])
        host.ask(PUT, "far", None, BOX, [60000, 0, 2000])
        player = self.enter(speed=30)
        player.ask(VIEW, 1000)
        character = player.ask(JOIN, None, 0, 1)[2]
        player.send([MOVE, 0, character, [290000, 2000]])
        self.assertEqual(player.read(OBJECT)[2], "near")
        host.ask(PUT, "later", None, BOX, [200000, 0, 2000])
        self.assertEqual([message for message in player.idle(1) if message[0] == OBJECT], [])
        player.send([SPEED, 0, character, 30000])
        while player.read(OBJECT)[2] != "far":
            pass

    def test_open_server_has_no_host_and_no_spectator_even_on_loopback(self):
        self.start_server("--open")
        self.assert_rejected(None, "a host needs a token", FORBIDDEN, HOST)
        self.assert_rejected(None, "--allow-spectators", FORBIDDEN, SPECTATOR)
        self.assert_is_plain_player(self.guest())

    def test_refused_watcher_is_told_only_the_cause(self):
        self.start_server("--open")
        self.run_client("watch", "--seconds", 5, status=2)
        self.assertIn("--allow-spectators", self.errors)
        self.assertNotIn("--at", self.errors)

    def test_guests_play_beside_those_with_tokens(self):
        self.serve("--guests")
        self.assert_is_plain_player(self.guest())
        self.assert_rejected(None, "a host needs a token", FORBIDDEN, HOST)
        self.assert_rejected(None, "--allow-spectators", FORBIDDEN, SPECTATOR)
        self.assert_rejected(self.token(exp=1), "expired", UNAUTHENTICATED)
        self.assertEqual(self.enter(HOST, role="host").ask(PUT, *CRATE)[0], DONE)

    def test_operator_can_let_guests_spectate(self):
        for options in ["--open"], ["--key", self.key, "--guests"]:
            self.start_server(*options, "--allow-spectators")
            watcher = self.guest(SPECTATOR)
            self.assertEqual(watcher.ask(VIEW, 0, FAR)[0], DONE)
            self.assert_error(watcher.ask(VIEW, 0, None, True), FORBIDDEN, "see everything")
            self.assert_error(watcher.ask(PUT, *CRATE), FORBIDDEN, "edit")

    def test_open_demo_keeps_its_own_host_and_admits_no_other(self):
        self.listen("demo", "--open", "--seconds", 60, "--log-level", "off")
        self.assert_rejected(None, "a host needs a token", FORBIDDEN, HOST)
        self.assert_is_plain_player(self.guest())
        for line in self.server.stdout:
            if json.loads(line).get("reason") in ("collision", "blocked"):
                break
        self.assertEqual(self.stop()[-1]["dropped"], 0)


if __name__ == "__main__":
    unittest.main()
