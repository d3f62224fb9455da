"""A player cannot grow the journal faster than its budgets allow, and can still play."""

import math
import os
import time
import unittest

from peers import (CAST, DONE, ERROR, FORBIDDEN, HIT, JOIN, JOINED, LEAVE, LIMIT, MOVE, PATH, PUT,
                   SET_DATA, STEER, STOP, Peer)
from players import PlayerTest
from running import of_kind

FIND_ROUTE, ROUTE = 19, 80
# These are the budgets in bytes a second, as docs/replay.md gives them.
MOVEMENT, DATA = 4096, 2048
BURST_S = 8
# The request that ends a budget may overdraw it, and each entry has a frame.
SLACK_BYTES = 4096
# This is under the server's limit on messages.
PAUSE_S = 1 / 200


def direction(number):
    return [round(1000 * math.cos(number / 9)), round(1000 * math.sin(number / 9))]


class Throttle(PlayerTest):
    def setUp(self):
        super().setUp()
        self.serve(world={"ground": [{"rect": [0, 0, 900, 900]}], "spawns": [[450, 0, 450]],
                          "objects": [{"id": "rock", "box": [2, 2, 2], "at": [460, 0, 450]}]})
        self.began = time.monotonic()
        self.alice = self.enter()
        self.character = self.alice.ask(JOIN)[2]

    def flood(self, requests, pause_s=PAUSE_S):
        """Sends requests, each a type and its fields, and returns their answers in that order."""
        for number, (kind, *fields) in enumerate(requests, 1000):
            self.alice.send([kind, number, *fields])
            self.alice.host.flush()
            time.sleep(pause_s)
        answers = sorted((self.alice.read(DONE, ERROR, JOINED, HIT, ROUTE) for _ in requests),
                         key=lambda answer: answer[1])
        self.assertEqual([answer[1] - 1000 for answer in answers], list(range(len(requests))))
        return answers

    def allowed(self, budget):
        return budget * (BURST_S + time.monotonic() - self.began)

    def assert_within(self, budget, overdraft_s=0):
        (kept,), = self.sql("SELECT sum(length(data)) FROM journal WHERE kind = 0")
        self.assertLess(kept, self.allowed(budget) + overdraft_s * budget + SLACK_BYTES)
        self.assert_verifies()

    def listed_paths(self):
        self.stop()
        return of_kind(self.json_lines("replay", "w.db", "--json"), "path")

    def test_flood_of_data_is_all_answered_and_the_last_is_stored(self):
        data = [os.urandom(1024) for _ in range(200)]
        answers = self.flood([[SET_DATA, self.character, each] for each in data], pause_s=0.01)
        self.assertEqual({answer[0] for answer in answers}, {DONE})
        self.crash()
        self.assert_within(DATA)
        self.serve(world="world.json")
        self.assertEqual(self.join(self.enter()), (self.character, data[-1]))

    def test_data_that_waits_is_kept_when_its_player_disconnects(self):
        data = [os.urandom(1024) for _ in range(20)]
        self.alice.send(*([SET_DATA, 0, self.character, each] for each in data))
        self.alice.ask(STOP, self.character)
        self.alice.close()
        self.assertEqual(self.join(self.enter()), (self.character, data[-1]))

    def test_steering_at_any_rate_is_obeyed_and_ends_on_the_last_heading(self):
        steers = [[STEER, self.character, direction(number)] for number in range(900)]
        answers = self.flood([*steers, [STEER, self.character, [0, 1]]], pause_s=0)
        self.assertEqual({answer[0] for answer in answers}, {DONE})
        paths = [path for path in self.listed_paths() if path["reason"] == "steer"]
        first, last = paths[-1]["points"]
        self.assertEqual(first[0], last[0])
        self.assertGreater(last[2], first[2])
        # No steer takes under 48 bytes, with its path and its answer.
        self.assertLess(len(paths) * 48, self.allowed(MOVEMENT))
        self.assert_within(MOVEMENT)

    def test_steering_within_the_budget_gets_a_path_for_each_command(self):
        # No heading leads to the rock, along which a slide would be a further path.
        self.flood([[STEER, self.character, [-100, number - 100]] for number in range(200)])
        self.assertEqual(sum(path["reason"] == "steer" for path in self.listed_paths()), 200)

    def test_stop_does_not_wait_for_the_budget(self):
        moves = [[MOVE, 0, self.character, [400000 + number, 400000]] for number in range(950)]
        self.alice.send(*moves, [STOP, 7, self.character],
                        [CAST, 8, 0, [449000, 449000], [450000, 449000]])
        self.assertEqual([self.alice.read(DONE, HIT)[1] for _ in range(2)], [7, 8])
        self.assertEqual(self.listed_paths()[-1]["reason"], "stop")

    def test_queries_and_refusals_are_answered_and_take_no_room(self):
        def place():
            return [440000 + int.from_bytes(os.urandom(2), "big") % 30000 for _ in range(2)]

        requests = []
        for _ in range(100):
            requests += [[FIND_ROUTE, 0, place(), place()], [CAST, 0, place(), place()],
                         [PUT, "crate", None, None, None, None, None, None, os.urandom(1024)]]
        answers = self.flood(requests)
        self.assertEqual([answer[0] for answer in answers], [ROUTE, HIT, ERROR] * 100)
        self.assertEqual(answers[-1][2], FORBIDDEN)
        self.alice.send([MOVE, 0, self.character, [470000, 450000]])
        self.alice.read(PATH)
        self.stop()
        self.assert_within(0)

    def test_coming_back_does_not_refill_a_budget(self):
        refusals = []
        for _ in range(4):
            for _ in range(20):
                self.alice.ask(LEAVE, self.character)
                answer = self.alice.ask(JOIN, None, None, None, os.urandom(1024))
                if answer[0] == JOINED:
                    self.character = answer[2]
                else:
                    refusals.append(answer)
            self.alice.close()
            self.alice = self.enter()
        self.stop()
        self.assert_within(DATA, overdraft_s=2)
        for refusal in refusals:
            self.assertEqual(refusal[2], LIMIT)
            self.assertIn("recording", refusal[3])

    def test_client_with_no_identity_gets_no_full_budget_by_coming_again(self):
        self.stop()
        (self.folder / "w.db").unlink()
        self.listen("serve", "world.json", "--db", "w.db", "--key", "server.key", "--guests")
        self.began = time.monotonic()
        for _ in range(4):
            guest = Peer(self.port)
            guest.hello(None)
            character = guest.ask(JOIN)[2]
            guest.send(*([SET_DATA, 0, character, os.urandom(1024)] for _ in range(20)))
            guest.ask(STOP, character)
            guest.close()
        self.stop()
        self.assert_within(DATA)


if __name__ == "__main__":
    unittest.main()
