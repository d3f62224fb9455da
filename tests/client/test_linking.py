"""The command that docs/client.md gives for linking a game outside meson."""

import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ARCHIVE, MSGPACK, SANITIZER, *COMPILER = sys.argv[1:]
ROOT = Path(__file__).resolve().parents[2]


class Linking(unittest.TestCase):
    def test_the_header_and_one_archive_are_enough(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(ROOT / "client/include", folder / "client/include")
        shutil.copytree(ROOT / "shared/include", folder / "shared/include")
        shutil.copy(ROOT / "client/examples/stroll.c", folder / "game.c")
        (folder / "build/client").mkdir(parents=True)
        shutil.copy(ARCHIVE, folder / "build/client")
        (arguments,) = re.findall(r"^cc (.*)$", (ROOT / "docs/client.md").read_text(), re.M)
        compiler = COMPILER + ([] if SANITIZER == "none" else [f"-fsanitize={SANITIZER}"])
        command = f"{shlex.join(compiler)} {arguments.replace('msgpack', MSGPACK)}"
        subprocess.run(command, shell=True, cwd=folder, check=True)
        game = subprocess.run([folder / "game", ":0"], capture_output=True, text=True, timeout=60)
        self.assertEqual(game.returncode, 1)
        self.assertIn(":0", game.stderr)


unittest.main(argv=sys.argv[:1])
