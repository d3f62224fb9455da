"""A real client predicts its character through a hand-off, and the nodes' recordings verify."""

import json
import os
import subprocess
import unittest

from nodes import ClusterTest

PLAYER = os.environ["WEND_LIVE_PLAYER"]
# These are as in tests/prediction/levels.h and player.h. The tour's seventh point is in the last
# room, well beyond the border.
ROOMS, STICK, POINTS = "0", "1", "7"


class Prediction(ClusterTest):
    columns, rows = 2, 1

    def test_prediction_goes_on_through_a_hand_off(self):
        subprocess.run([PLAYER, "level", ROOMS, self.folder], check=True)
        west, _ = self.add_nodes(2)
        score = json.loads(subprocess.run([PLAYER, "c", ROOMS, STICK, POINTS, west.address],
                                          check=True, stdout=subprocess.PIPE).stdout)
        print(score)
        self.assertGreaterEqual(score["handoffs"], 1)
        self.assertEqual(score["unpredicted_frames"], 0)
        self.assertLess(score["top_speed"], 1.2)
        self.assertLess(score["overlap"], 0.007)
        self.assertEqual(self.stop_all_and_check_recordings(), 1)


unittest.main()
