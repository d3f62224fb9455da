"""client/web/src/schema.ts is what proto/schema.c generates.

Usage: test_typescript.py GENERATOR [--remake]
"""

import difflib
import subprocess
import sys
from pathlib import Path

SCHEMA = Path(__file__).resolve().parents[2] / "client/web/src/schema.ts"

generated = subprocess.run([sys.argv[1]], check=True, stdout=subprocess.PIPE, text=True).stdout
if "--remake" in sys.argv:
    SCHEMA.write_text(generated)
stored = SCHEMA.read_text()
if stored != generated:
    sys.stdout.writelines(difflib.unified_diff(stored.splitlines(True), generated.splitlines(True)))
    sys.exit(f"{SCHEMA} is stale: run `ninja -C build remake-typescript`")
