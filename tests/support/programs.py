"""What the tests that run a program share: a scratch folder, and ways to run and to check."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

MESON_SKIP = 77


def public_data() -> Path:
    """The folder of public levels. Without one, the whole test file is skipped."""
    if not os.environ.get("WEND_DATA"):
        print("skipped: WEND_DATA names no folder of public levels")
        sys.exit(MESON_SKIP)
    return Path(os.environ["WEND_DATA"])


class ProgramTest(unittest.TestCase):
    """Runs the program that WEND_PROGRAM names, in a folder of the test's own."""

    maxDiff = None

    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.program = os.path.abspath(os.environ["WEND_PROGRAM"])
        self.environment = {**os.environ, "WEND_CACHE": "off"}

    def write(self, name: str, content: Any) -> str:
        """Saves bytes or text as they are, and anything else as JSON. Returns the name."""
        if not isinstance(content, (bytes, str)):
            content = json.dumps(content, indent=1, ensure_ascii=False)
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def run_program(
        self, *arguments: Any, status: int = 0, stdin: str = ""
    ) -> subprocess.CompletedProcess[str]:
        result = subprocess.run(
            [self.program, *map(str, arguments)],
            input=stdin,
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=900,
        )
        self.assertEqual(result.returncode, status, result.stderr)
        # A sanitizer's exit status could pass for one of the program's own.
        self.assertNotRegex(result.stderr, "Sanitizer|runtime error")
        return result

    def json_lines(self, *arguments: Any, status: int = 0, stdin: str = "") -> list[Any]:
        result = self.run_program(*arguments, status=status, stdin=stdin)
        return [json.loads(line) for line in result.stdout.split("\n")[:-1]]

    def assert_mentions(self, text: str, *parts: str) -> None:
        for part in parts:
            self.assertIn(part, text)


class LoaderTest(ProgramTest):
    """For tests/load/describe.c."""

    def load(self, name: str, content: Any = None) -> Any:
        if content is not None:
            self.write(name, content)
        return self.json_lines(name)[0]

    def load_piece(self, name: str, **options: Any) -> Any:
        return self.load("world.json", {"ground": [{"grid": name, **options}]})

    def assert_refused(self, name: str, content: Any, *parts: str) -> None:
        """The error is one line that names the file and holds each of the parts."""
        if content is not None:
            self.write(name, content)
        message = self.run_program(name, status=2).stderr
        self.assertEqual(message.count("\n"), 1, message)
        self.assert_mentions(message, name, *parts)
