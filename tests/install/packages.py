"""What the tests of the packages share. `./dev test-install` makes the packages, then runs them."""

import json
import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["WEND_BUILD"]).resolve()
VERSION = subprocess.check_output([BUILD / "server/wend", "--version"], text=True).split()[1]
TARBALL = BUILD / f"wend-{VERSION}.tar.gz"
YARD = ROOT / "docs/examples/yard.json"
STROLL = ROOT / "client/examples/stroll.c"
DETOUR = ROOT / "server/embed/examples/detour.c"
QUICK = ["-Doptimization=0", "-Ddebug=false"]


class PackageTest(unittest.TestCase):
    """The tests of one class share a folder outside the checkout."""

    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.environment = {**os.environ, "WEND_CACHE": "off"}

    @classmethod
    def execute(cls, *command, status=0, cwd=None, **variables):
        """Returns standard output, or after a failure that was expected, standard error."""
        words = list(map(str, command))
        result = subprocess.run(
            words, cwd=cwd or cls.folder, env=cls.environment | variables, capture_output=True,
            stdin=subprocess.DEVNULL, text=True, timeout=900)
        if result.returncode != status:
            raise AssertionError(f"{shlex.join(words)} ended with {result.returncode}:\n"
                                 f"{result.stdout[-4000:]}{result.stderr[-4000:]}")
        return result.stderr if status else result.stdout

    @classmethod
    def unpack_source(cls):
        cls.execute("tar", "-xf", TARBALL)
        return cls.folder / f"wend-{VERSION}"

    @classmethod
    def install(cls):
        """Installs under the folder, where PATH and pkg-config then find it."""
        cls.execute("meson", "install", "-C", BUILD, "--no-rebuild", "--destdir", cls.folder)
        cls.prefix = cls.folder / "usr"
        (libraries,) = [path.parent for path in cls.prefix.glob("lib*/**/pkgconfig")]
        for path in libraries.glob("pkgconfig/*.pc"):
            path.write_text(path.read_text().replace("prefix=/usr\n", f"prefix={cls.prefix}\n"))
        cls.environment["PKG_CONFIG_PATH"] = str(libraries / "pkgconfig")
        cls.environment["PATH"] = f"{cls.prefix}/bin:{cls.environment['PATH']}"
        cls.libraries = str(libraries)

    @classmethod
    def serve(cls, program):
        """Serves the yard until the class ends, and returns the `ready` event."""
        command = [program, "serve", YARD, "--port", "0", "--http-port", "0", "--json"]
        server = cls.enterClassContext(subprocess.Popen(
            command, cwd=cls.folder, env=cls.environment, stdout=subprocess.PIPE, text=True))
        cls.addClassCleanup(server.terminate)
        return json.loads(server.stdout.readline())

    def assert_demo_runs(self, program, seconds):
        output = self.execute(program, "demo", "--seconds", seconds, "--port", 0, "--json")
        summary = json.loads(output.splitlines()[-1])
        self.assertEqual((summary["event"], summary["dropped"]), ("summary", 0))
        self.assertGreater(summary["paths"], 0)

    def assert_detour(self, output):
        """What the planner's example prints for the yard: the crate makes the way longer."""
        before, after = map(float, re.findall(r"^reached, ([\d.]+) m", output, re.M))
        self.assertTrue(26 < before < after < 30, output)
