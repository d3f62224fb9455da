"""Runs Windows programs under Debian's Wine."""

import contextlib
import os
import subprocess
import tempfile

WINE = "/usr/lib/wine/wine64"
WINE_SERVER = "/usr/lib/wine/wineserver"


@contextlib.contextmanager
def wine_environment():
    """The environment for WINE, with a prefix of its own. All of Wine's processes end with it."""
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {
            "WINEPREFIX": f"{folder}/prefix",
            "TMPDIR": folder,
            "WINEDEBUG": "-all",
            # Or Wine would offer to download Mono and Gecko, and add to the user's menus.
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
            "DISPLAY": "",
        }
        quiet = {"env": environment, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        try:
            # Wine's services keep the first program's output open, so that must not be a pipe.
            subprocess.run([WINE, "wineboot"], check=True, timeout=600, **quiet)
            yield environment
        finally:
            subprocess.run([WINE_SERVER, "--kill"], **quiet)
            subprocess.run([WINE_SERVER, "--wait"], **quiet)
