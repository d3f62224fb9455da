"""docs/tutorial.md works as it is written, against the installed files.

The files, the commands and what they print all come from the page. Only the ports are changed. In
what a command prints, `...` stands for any lines.
"""

import math
import queue
import re
import signal
import subprocess
import threading
import time

from packages import ROOT, PackageTest

PAGE = (ROOT / "docs/tutorial.md").read_text()
FILES = re.findall(r"as `([\w.]+)`:\n\n```\w+\n(.*?)^```", PAGE, re.S | re.M)
COMMANDS = [(command, shown.splitlines())
            for block in re.findall(r"^```console\n(.*?)^```", PAGE, re.S | re.M)
            for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.M)]
AT_SOUTH_DOOR = r"1[0-3]\.\d,[89]\.\d"

PATIENCE_S = 90
SPEED = 4
# The distance that the tutorial promises, plus 0.2 m for rounding and clock error.
AGREEMENT_M = 0.6


def with_any_decimals(shown):
    return re.sub(r"\d+\\\.\d+", r"[\\d.]+", re.escape(shown))


def frames(lines):
    """For each second in which a game shows two characters: the time, and their places by name."""
    seconds = {}
    for line in lines:
        places = re.findall(r" \| (\w+) at ([\d.]+),([\d.]+)", line)
        if len(places) == 2:
            at = float(line.split()[0])
            seconds[int(at)] = at, {name: (float(x), float(z)) for name, x, z in places}
    return seconds


class Terminal:
    """A command that keeps running. `lines` has what has been read of its output."""

    def __init__(self, test, command):
        self.process = test.enterContext(subprocess.Popen(
            ["bash", "-c", f"exec stdbuf -oL {command}"], cwd=test.folder, env=test.environment,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True))
        self.lines = []
        self.unread = queue.Queue()
        reader = threading.Thread(target=self.listen)
        reader.start()
        test.addCleanup(reader.join)
        test.addCleanup(self.process.kill)

    def listen(self):
        for line in self.process.stdout:
            self.unread.put(line.rstrip("\n"))

    def expect(self, pattern):
        """Reads up to the next line that matches the pattern."""
        deadline = time.monotonic() + PATIENCE_S
        while True:
            try:
                self.lines.append(self.unread.get(timeout=max(0, deadline - time.monotonic())))
            except queue.Empty:
                raise AssertionError(f"no {pattern} in:\n" + "\n".join(self.lines)) from None
            if match := re.fullmatch(pattern, self.lines[-1]):
                return match

    def skip_to_the_present(self):
        while not self.unread.empty():
            self.lines.append(self.unread.get())

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(PATIENCE_S)


class Tutorial(PackageTest):
    def setUp(self):
        self.install()
        self.environment["LD_LIBRARY_PATH"] = self.libraries
        for name, text in FILES:
            (self.folder / name).write_text(text)
        self.commands = list(COMMANDS)
        self.ports = {}

    def with_real_ports(self, text):
        return re.sub(r"\b745[01]\b", lambda match: self.ports[match[0]], text)

    def take(self, part):
        """Returns the tutorial's next command, which must contain `part`, and its output."""
        command, shown = self.commands.pop(0)
        self.assertIn(part, command)
        return self.with_real_ports(command), shown

    def run_next(self, part):
        command, shown = self.take(part)
        pattern = "".join(r"(.*\n)*" if line == "..." else re.escape(line) + "\n" for line in shown)
        self.assertRegex(self.execute("bash", "-c", command), rf"\A{pattern}\Z")

    def start_server(self):
        command, shown = self.take("wend serve")
        server = Terminal(self, command + " --port 0")
        ports = server.expect(r"\D*127\.0\.0\.1:(\d+) .*:(\d+)/ws").groups()
        self.ports = dict(zip(("7450", "7451"), ports))
        server.expect(".*")
        self.assertEqual(server.lines, list(map(self.with_real_ports, shown)))
        return server

    def start_game(self, name):
        command, shown = self.take(name)
        game = Terminal(self, command)
        for line in shown:
            if line != "...":
                game.expect(re.escape(line) if "has a path" in line else with_any_decimals(line))
        return game

    def assert_synced(self, *games):
        first, second = (frames(game.lines) for game in games)
        seconds = sorted(first.keys() & second.keys())
        self.assertGreaterEqual(len(seconds), 3)
        for name in "Ada", "Ben":
            for seen in first, second:
                self.assertGreater(len({seen[at][1][name] for at in seconds}), 2, f"{name} stands")
            gaps = sorted(math.dist(first[at][1][name], second[at][1][name]) -
                          SPEED * abs(first[at][0] - second[at][0]) for at in seconds)
            # The median, since a busy machine may make one path late.
            self.assertLess(gaps[len(gaps) // 2], AGREEMENT_M, (first, second))

    def test_two_games_see_each_other_walk_and_go_round_the_crate(self):
        self.run_next("wend check")
        self.run_next("wend path")
        self.assertIn("middle-wall", (self.folder / "rooms.svg").read_text())
        server = self.start_server()
        self.run_next("cc game.c")
        ada = self.start_game("Ada")
        ben = self.start_game("Ben")

        # The crate falls as she turns round. Her way through the south door depends on Ben's.
        ada.skip_to_the_present()
        goal = ada.expect(r"Ada has a path \(move\): \S+ (\S+)")[1]
        self.run_next('"put"')
        detour = ada.expect(rf"Ada has a path \(\w+\):.* {AT_SOUTH_DOOR}\b.*")
        ada.expect(rf"Ada has a path \(\w+\): {re.escape(goal)} .*")
        ben.expect(re.escape(detour[0]))

        self.run_next('"remove"')
        for game in ada, ben:
            game.expect(r"Ben has a path \(move\): \S+ \S+")
        self.assert_synced(ada, ben)
        self.assertEqual([terminal.interrupt() for terminal in (ada, ben, server)], [0, 0, 0])
        self.assertEqual(self.commands, [], "the page has commands that were not run")
