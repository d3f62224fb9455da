"""What the engines' tests share. `./dev test-engines` makes the packages, then runs the tests."""

import os
import re
import shlex
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ENGINES = Path(os.environ["WEND_ENGINES"])
HEADERS = [ROOT / "client/include/wend/client.h", ROOT / "shared/include/wend/types.h"]


def execute(*command, status=0, **options):
    """Returns the command's standard output."""
    words = list(map(str, command))
    result = subprocess.run(words, capture_output=True, stdin=subprocess.DEVNULL, encoding="utf-8",
                            timeout=600, **options)
    if result.returncode != status:
        raise AssertionError(f"{shlex.join(words)} ended with {result.returncode}:\n"
                             f"{result.stdout[-4000:]}{result.stderr[-4000:]}")
    return result.stdout


def header_code():
    return re.sub(r"//.*", "", "".join(header.read_text() for header in HEADERS))


def header_functions():
    return set(re.findall(r"\b(wend_\w+)\(", header_code()))
