"""Runs all the tests of a build, in an order that keeps the cores busy and starves no server.

Usage: run_all.py FOLDER TIMEOUT_MULTIPLIER

First come the tests that must run alone. Then two groups run side by side. Those that use real time
spend most of it waiting for a server. Those that only compute take the time that is left over, at a
lower priority. Each of the three has a log of its own in FOLDER/meson-logs.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

# No test in these suites may depend on the clock.
COMPUTING_SUITES = ["abi", "cli", "embed", "fuzz", "ground", "load", "mesh", "nav", "proto",
                    "shared", "sim"]
LOW_PRIORITY = Path(__file__).resolve().with_name("low-priority.sh")
# At a low priority, a test may take this many times as long.
SLOWDOWN = 4


def main() -> int:
    folder, multiplier = sys.argv[1], int(sys.argv[2])
    tests = json.loads(subprocess.check_output(["meson", "introspect", "--tests", folder]))
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    meson = ["meson", "test", "-C", folder, "--no-rebuild", "--print-errorlogs"]

    def run_in_real_time(log: str, is_parallel: bool) -> int:
        names = {test["name"] for test in tests if test["is_parallel"] == is_parallel}
        return 0 if not names else subprocess.call([
            *meson, f"--logbase=testlog-{log}", f"--num-processes={cores + 2}",
            f"--timeout-multiplier={multiplier}",
            *(f"--no-suite={suite}" for suite in COMPUTING_SUITES), *sorted(names)])

    statuses = [run_in_real_time("alone", False)]
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        with subprocess.Popen([
            *meson, f"--wrapper=sh '{LOW_PRIORITY}'", "--logbase=testlog-computing",
            f"--num-processes={cores}", f"--timeout-multiplier={multiplier * SLOWDOWN}",
            *(f"--suite={suite}" for suite in COMPUTING_SUITES),
        ], stdout=output) as computing:
            statuses.append(run_in_real_time("real-time", True))
            print("Waiting for the tests that only compute.", flush=True)
        statuses.append(computing.returncode)
        output.seek(0)
        print(output.read())
    print("Some tests failed." if any(statuses) else "All three groups of tests passed.")
    return int(any(statuses))


if __name__ == "__main__":
    sys.exit(main())
