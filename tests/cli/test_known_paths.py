"""Small worlds with known answers: paths.json."""

import json
import unittest
from pathlib import Path

from known_paths import KnownPathsTest

CASES = json.loads(Path(__file__).with_name("paths.json").read_text())


class KnownPaths(KnownPathsTest):
    def test_exact_paths_are_as_expected(self):
        self.check_cases(CASES, "--exact")

    def test_default_paths_are_as_expected(self):
        self.check_cases(CASES)


unittest.main()
