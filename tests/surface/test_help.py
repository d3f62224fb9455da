"""Each command's help has an example that works, and a slip gets a suggestion."""

import re
import shlex
import unittest

from town import HAS_VIEWER, TownTest

FREE_PORTS = ["--port", "0", "--http-port", "0"]


def mistype(word):
    return word[:-2] + word[-1] + word[-2] if word[-1] != word[-2] else word[:-1]


class Help(TownTest):
    def take_example(self, *command):
        """Its words, shortened and aimed at the test's own server, and its standard input."""
        line = self.examples.pop(command)
        line = re.sub(r"127\.0\.0\.1:7450|localhost", lambda _: self.address, line)
        words = shlex.split(re.sub(r"--seconds \d+", "--seconds 2", line))
        stdin, words = (words[1], words[3:]) if words[0] == "echo" else ("", words)
        self.assertEqual(tuple(words[:2]), command)
        return words, stdin

    def run_example(self, *command, more=()):
        words, stdin = self.take_example(*command)
        result = self.run_line(*words, *more, input=stdin)
        self.assertEqual(result.returncode, 0, f"{words}: {result.stderr}")

    def test_every_example_runs(self):
        self.examples = {}
        for command, text in self.helps().items():
            [self.examples[command]] = re.findall(r"^Example: (.+)$", text, re.M)
        for command in "key", "token", "check", "path":
            self.run_example("wend", command)
        self.run_example("wend", "demo", more=FREE_PORTS)

        self.listen(*self.take_example("wend", "serve")[0][1:])
        self.collide()
        for command in "walk", "watch", "edit", "script", "bots":
            self.run_example("wend-client", command)
        self.stop()

        self.run_example("wend", "replay")
        self.listen("replay", "town.db", "--serve", "--paused")
        self.run_example("wend-client", "replay")

        words, _ = self.take_example("wend", "edit")
        if HAS_VIEWER:
            editor = self.start(self.program, *words[1:], "--http-port", 0)
            self.assertIn("ready", editor.stdout.readline())
        self.assertEqual(self.examples, {})

    def test_a_mistyped_command_or_flag_gets_a_suggestion(self):
        slips = [([program], "--version") for program in self.programs]
        for (program, command), text in self.helps().items():
            longest = max(re.findall(r"^  (--\S+)", text, re.M), key=len)
            slips += [([program], command), ([program, command], longest)]
        for before, word in slips:
            with self.subTest(before=before, word=word):
                result = self.run_line(*before, mistype(word))
                self.assertEqual((result.returncode, result.stdout), (2, ""))
                self.assertIn(f'did you mean "{word}"?', result.stderr)


unittest.main()
