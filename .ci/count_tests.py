"""Prints how many of the tests in a folder of meson's logs passed and failed.

A skipped test counts as failed, and so does a cmocka or unittest case that is skipped inside a
program that passes. The only skips that are excused are those that a Debian 12 machine may be
unable to avoid.
"""

import json
import os
import re
import sys
from pathlib import Path
from typing import Any

# By test file: how many of its cases may be skipped, and why.
EXCUSES = {
    "test_nats.py": (1, "Debian 12's NATS cannot sync every write"),
    "test_full_disk.py": (5, "a container may not mount a file system"),
}
SANITIZER_EXCUSES = {"test_costs.py": (1, "AddressSanitizer needs more memory than the limit")}
NO_DATA = (1, "WEND_DATA is not set")


def count_skips(test: dict[str, Any], output: str) -> int:
    counts = re.findall(r"^\[  SKIPPED \] (?:\w+: )?(\d+) test|^OK \(.*skipped=(\d+)", output, re.M)
    return int(test["result"] == "SKIP") + sum(int(c or python) for c, python in counts)


def find_excuse(test: dict[str, Any], output: str, is_sanitized: bool) -> tuple[int, str]:
    names = [Path(word).name for word in test["command"]]
    if not os.environ.get("WEND_DATA") and ("WEND_DATA" in output or "test_serve.py" in names):
        return NO_DATA
    excuses = EXCUSES | (SANITIZER_EXCUSES if is_sanitized else {})
    return next((excuses[name] for name in names if name in excuses), (0, ""))


def has_passed(test: dict[str, Any], is_sanitized: bool) -> bool:
    output = f"{test.get('stdout', '')}\n{test.get('stderr', '')}"
    skips = count_skips(test, output)
    allowed, reason = find_excuse(test, output, is_sanitized)
    if skips > 0:
        verdict = f"since {reason}" if skips <= allowed else "which counts as a failure"
        print(f"{test['name']}: {skips} skipped, {verdict}", file=sys.stderr)
    return test["result"] in ("OK", "SKIP") and skips <= allowed


def main() -> None:
    logs = Path(sys.argv[1])
    tests = [json.loads(line) for log in sorted(logs.glob("testlog*.json"))
             for line in log.read_text(encoding="utf-8").splitlines()]
    results = [(test["result"], has_passed(test, "build-sanitize" in logs.parts)) for test in tests]
    print(results.count(("OK", True)), sum(not passed for _, passed in results))


if __name__ == "__main__":
    main()
