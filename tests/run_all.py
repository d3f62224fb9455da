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
from typing import Any

# No test in these suites may depend on the clock.
COMPUTING_SUITES = ["abi", "cli", "embed", "fuzz", "ground", "load", "mesh", "nav", "proto",
                    "shared", "sim"]
# A sanitized build leaves these out. The first three run no C. The rest test the pages' own code in
# a browser, and other tests make the same requests of the server.
PLAIN_ONLY = ["includes", "links", "publish", "editor-tools", "viewer-host", "viewer-player",
              "viewer-replay"]
LOW_PRIORITY = Path(__file__).resolve().with_name("low-priority.sh")
# At a low priority, a test may take this many times as long.
SLOWDOWN = 4


def group_of(test: dict[str, Any]) -> str:
    if not test["is_parallel"]:
        return "alone"
    is_computing = any(suite.partition(":")[2] in COMPUTING_SUITES for suite in test["suite"])
    return "computing" if is_computing else "real-time"


def introspect(folder: str, subject: str) -> list[dict[str, Any]]:
    items: list[dict[str, Any]] = json.loads(
        subprocess.check_output(["meson", "introspect", f"--{subject}", folder]))
    return items


def list_tests(folder: str) -> list[dict[str, Any]]:
    is_sanitized = any(option["name"] == "b_sanitize" and option["value"] not in ("none", [])
                       for option in introspect(folder, "buildoptions"))
    # A test that computes may have the same name as one of these.
    return [test for test in introspect(folder, "tests")
            if not (is_sanitized and test["name"] in PLAIN_ONLY and group_of(test) != "computing")]


def main() -> int:
    folder, multiplier = sys.argv[1], int(sys.argv[2])
    tests = list_tests(folder)
    # meson starts the tests in the order given, and a time limit stands for a test's length.
    tests.sort(key=lambda test: (-test["timeout"], test["name"]))
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1

    def command(group: str, processes: int, slowdown: int, *options: str) -> list[str]:
        names = dict.fromkeys(test["name"] for test in tests if group_of(test) == group)
        return ["true"] if not names else [
            "meson", "test", "-C", folder, "--no-rebuild", "--print-errorlogs",
            f"--logbase=testlog-{group}", f"--num-processes={processes}",
            f"--timeout-multiplier={multiplier * slowdown}", *options, *names]

    # A name may stand in several suites.
    computing = command("computing", cores, SLOWDOWN, f"--wrapper=sh '{LOW_PRIORITY}' 10",
                        *(f"--suite={suite}" for suite in COMPUTING_SUITES))
    real_time = command("real-time", cores + 2, 1,
                        *(f"--no-suite={suite}" for suite in COMPUTING_SUITES))
    statuses = [subprocess.call(command("alone", 1, 1))]
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        with subprocess.Popen(computing, stdout=output) as background:
            statuses.append(subprocess.call(real_time))
            print("Waiting for the tests that only compute.", flush=True)
        statuses.append(background.returncode)
        output.seek(0)
        print(output.read())
    print("Some tests failed." if any(statuses) else "Every group of tests passed.")
    return int(any(statuses))


if __name__ == "__main__":
    sys.exit(main())
