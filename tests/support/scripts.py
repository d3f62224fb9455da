"""Drives `wend-client script` a command at a time."""

import json
import subprocess

from running import TIMEOUT_S, ServerTest, read_until


class Script:
    """A running script, with all that it has printed."""

    def __init__(self, process):
        self.process = process
        self.events = []
        self.line = 0

    def ask(self, **command):
        self.line += 1
        print(json.dumps(command), file=self.process.stdin, flush=True)
        self.events += read_until(self.process, event="answer", line=self.line)
        return self.events[-1]

    def do(self, **command):
        answer = self.ask(**command)
        assert answer["ok"], (command, answer)
        return answer

    def join(self, **fields):
        return self.do(join=fields)["character"]

    def see(self, event, since=0, **fields):
        """The first such event from an index on, which may be yet to come."""
        fields["event"] = event
        if not any(fields.items() <= seen.items() for seen in self.events[since:]):
            self.events += read_until(self.process, **fields)
        return next(seen for seen in self.events[since:] if fields.items() <= seen.items())

    def walk(self, character, to, **fields):
        """Returns the arrival."""
        self.do(move={"character": character, "to": to, **fields})
        return self.see("arrived", len(self.events), character=character)

    def where(self, character):
        answer = self.do(where={"character": character})
        return answer["at"], answer["yaw"]


class ScriptTest(ServerTest):
    def script(self, *options):
        process = self.client("script", "--timeout", TIMEOUT_S, *options, stdin=subprocess.PIPE)
        return Script(process)
