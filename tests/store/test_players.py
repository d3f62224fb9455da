"""What a server has acknowledged about a stored player is on disk."""

import resource
import unittest

from peers import (CHARACTER, DONE, ERROR, JOIN, JOINED, LEAVE, NOT_STORED, PATH, SET_DATA,
                   TELEPORT)
from players import PlayerTest


class Players(PlayerTest):
    def setUp(self):
        super().setUp()
        self.serve()
        self.alice = self.enter("alice", "--may", "place")

    def join_with(self, data):
        return self.alice.ask(JOIN, None, None, None, data)

    def assert_not_stored(self, answer):
        self.assertEqual((answer[0], answer[2]), (ERROR, NOT_STORED), answer)
        self.assertIn("cannot store", answer[3])

    def allow_writes(self):
        self.limit_files(resource.RLIM_INFINITY)
        while "written again" not in self.server.stderr.readline():
            self.assertIsNone(self.server.poll())

    def test_data_that_is_acknowledged_survives_a_kill(self):
        character = self.join_with(b"0")[2]
        for number in range(4):
            self.restart()
            self.alice = self.enter()
            self.assertEqual(self.join(self.alice), (character, b"%d" % number))
            self.assertEqual(self.alice.ask(SET_DATA, character, b"%d" % (number + 1))[0], DONE)
        self.assert_verifies()

    def test_leave_that_is_acknowledged_survives_a_kill(self):
        character = self.join_with(b"sword")[2]
        self.stop()
        self.serve()
        self.alice = self.enter()
        self.join(self.alice)
        self.assertEqual(self.alice.ask(LEAVE, character)[0], DONE)
        self.restart()
        again, data = self.join(self.enter())
        self.assertNotEqual(again, character)
        self.assertEqual(data, b"")

    def test_teleport_that_is_acknowledged_survives_a_kill(self):
        character = self.join_with(None)[2]
        self.assertEqual(self.alice.ask(TELEPORT, character, [30000, 20000])[0], DONE)
        self.restart()
        walk = self.run_client("walk", "--token", self.token("alice"), "--to", "30,21")
        self.assertEqual(next(event for event in walk if "points" in event)["points"],
                         [[30, 0, 20]])

    def test_data_that_cannot_be_stored_is_taken_back_and_refused(self):
        character = self.join_with(b"old")[2]
        self.limit_files(1)
        self.alice.send([SET_DATA, 50, character, b"new"], [SET_DATA, 51, character, b"newer"])
        shown = []
        while (message := self.alice.read(CHARACTER, DONE, ERROR))[0] == CHARACTER:
            shown.append(message[3])
        self.assertEqual((shown[0], shown[-1]), (b"new", b"old"))
        self.assert_not_stored(message)
        self.assert_not_stored(self.alice.read(DONE, ERROR))
        self.assert_not_stored(self.alice.ask(SET_DATA, character, b"later"))
        self.assert_not_stored(self.alice.ask(LEAVE, character))
        self.allow_writes()
        self.restart()
        self.assertEqual(self.join(self.enter()), (character, b"old"))
        self.assert_verifies()

    def test_teleport_that_cannot_be_stored_is_taken_back_and_refused(self):
        character = self.join_with(None)[2]
        self.assertEqual(self.alice.ask(TELEPORT, character, [30000, 20000])[0], DONE)
        self.limit_files(1)
        self.assert_not_stored(self.alice.ask(TELEPORT, character, [5000, 5000]))
        self.allow_writes()
        self.restart()
        walk = self.run_client("walk", "--token", self.token("alice"), "--to", "30,21")
        self.assertEqual(next(event for event in walk if "points" in event)["points"],
                         [[30, 0, 20]])
        self.assert_verifies()

    def test_leave_that_cannot_be_stored_keeps_the_character(self):
        character = self.join_with(b"sword")[2]
        self.limit_files(1)
        self.alice.send([LEAVE, 50, character], [JOIN, 51])
        self.assert_not_stored(self.alice.read(DONE, ERROR, JOINED))
        # The `join` is taken back too, unless the server has noticed the failure before it.
        self.alice.read(ERROR, JOINED)
        self.assertEqual(self.alice.ask(JOIN)[::2], [JOINED, character])
        self.allow_writes()
        self.restart()
        self.assertEqual(self.join(self.enter()), (character, b"sword"))
        self.assert_verifies()

    def test_join_whose_data_cannot_be_stored_is_taken_back(self):
        character = self.join_with(b"old")[2]
        self.alice.close()
        self.alice = self.enter()
        self.limit_files(1)
        self.alice.send([JOIN, 50, None, None, None, b"new"])
        first_seq = self.alice.read(PATH)[2]
        self.assert_not_stored(self.alice.read(JOINED, ERROR))
        self.assert_not_stored(self.join_with(b"new"))
        self.alice.send([JOIN, 51, None, None, None, b"old"])
        self.assertGreater(self.alice.read(PATH)[2], first_seq)
        self.assertEqual(self.alice.read(JOINED, ERROR), [JOINED, 51, character])

    def test_players_with_no_data_come_in_while_nothing_can_be_stored(self):
        self.limit_files(1)
        self.assertEqual(self.alice.ask(JOIN)[0], JOINED)
        self.assertEqual(self.health()[0], 503)
        self.assertEqual(self.enter("bob").ask(JOIN)[0], JOINED)


if __name__ == "__main__":
    unittest.main()
