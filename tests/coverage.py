"""Prints the share of lines that the tests ran in the core's folders, and fails if one is too low.

Usage: coverage.py BUILD_FOLDER, after the tests have run there with gcc's --coverage.
"""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FOLDERS = ["shared", "proto", "server/nav", "server/sim"]
LEAST_PERCENT = 90
LISTED_FILE_COUNT = 15


def read_lines(build):
    """For each source file, whether each of its lines ran. A header's may run in any object."""
    ran = defaultdict(lambda: defaultdict(bool))
    for notes in build.rglob("*.gcno"):
        if "meson-private" in notes.parts:
            continue
        report = subprocess.run(["gcov", "--json-format", "--stdout", notes], cwd=build,
                                capture_output=True, text=True, check=True)
        for source in json.loads(report.stdout)["files"]:
            lines = ran[(build / source["file"]).resolve()]
            for line in source["lines"]:
                lines[line["line_number"]] |= line["count"] > 0
    return ran


def missed_in(lines):
    return [number for number in sorted(lines) if not lines[number]]


def main():
    build = Path(sys.argv[1]).resolve()
    ran = read_lines(build)
    files = {path.relative_to(ROOT): lines for path, lines in ran.items() if lines
             and any(path.is_relative_to(ROOT / folder) for folder in FOLDERS)}
    worst_first = sorted(files, key=lambda path: (-len(missed_in(files[path])), path))
    listing = build / "missed-lines.txt"
    listing.write_text("".join(f"{path}: {' '.join(map(str, missed_in(files[path])))}\n"
                               for path in worst_first if missed_in(files[path])))
    print(f"The most missed lines (all are in {listing}):")
    for path in worst_first[:LISTED_FILE_COUNT]:
        print(f"  {len(missed_in(files[path])):4} of {len(files[path]):4}  {path}")

    too_low = []
    for folder in FOLDERS:
        flags = [flag for path, lines in files.items() if path.is_relative_to(folder)
                 for flag in lines.values()]
        percent = 100 * sum(flags) / max(len(flags), 1)
        print(f"{folder + '/':12} {percent:5.1f}% of {len(flags)} lines")
        if percent < LEAST_PERCENT:
            too_low.append(folder)
    if too_low:
        sys.exit(f"under {LEAST_PERCENT}%: {', '.join(too_low)}")


main()
