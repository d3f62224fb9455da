"""Recast's libraries, compiled with Wend's flags, and the meshes that are kept between runs."""

import hashlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Optional

HERE = Path(__file__).resolve().parent
# Each library, and those that it calls.
LIBRARIES: dict[str, list[str]] = {
    "Recast": [], "Detour": [], "DetourTileCache": ["Detour"], "DetourCrowd": ["Detour"]}
# A change to one of these files may change a mesh.
BUILDERS = ["detour_mesh.cpp", "detour_tiles.cpp", "mesh_detour.cpp", "mesh_areas.c"]


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]


def planner_flags(build: Path) -> list[str]:
    """The flags that decide the machine code of Wend's planner."""
    entries = json.loads((build / "compile_commands.json").read_text())
    command = next(entry["command"] for entry in entries if entry["file"].endswith("nav/nav.c"))
    return [word for word in shlex.split(command)
            if word.startswith(("-O", "-f", "-m")) and not word.startswith("-fdiagnostics")]


def compile_library(name: str, source: Path, flags: list[str], folder: Path) -> None:
    """As one unit with no assertions, so that any call within it may be inlined."""
    files = sorted(str(path) for path in source.glob(f"{name}/Source/*.cpp"))
    unit = "".join(f'#include "{file}"\n' for file in files)
    # Recast's files reuse the names of their static functions, so they are compiled apart.
    inputs = files if name == "Recast" else ["-xc++", "-"]
    includes = [f"-I{source / part / 'Include'}" for part in [name, *LIBRARIES[name]]]
    soname = f"lib{name}.so.1"
    compiler = shlex.split(os.environ.get("CXX", "c++"))
    subprocess.run([*compiler, *flags, "-DNDEBUG", "-w", "-fPIC",
                    "-shared", f"-Wl,-Bsymbolic,-soname,{soname}", *includes, *inputs,
                    "-o", str(folder / soname)], input=unit, text=True, check=True)


def find_libraries(build: Path, kept: Path) -> Optional[Path]:
    """Returns their folder, or None if Recast's source cannot be fetched."""
    flags = planner_flags(build)
    folder = kept / f"lib-{digest(' '.join(flags).encode())}"
    if folder.exists():
        return folder
    source = kept / "source"
    if subprocess.run([HERE / "fetch-recast.sh", source], stdout=sys.stderr).returncode != 0:
        return None
    print(f"bench: compiling Recast with {' '.join(flags)}", file=sys.stderr, flush=True)
    with tempfile.TemporaryDirectory(dir=kept) as parent:
        draft = Path(parent) / "lib"
        draft.mkdir()
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(lambda name: compile_library(name, source, flags, draft), LIBRARIES))
        if not folder.exists():
            draft.rename(folder)
    return folder


def mesh_file(kept: Path, level: Path, settings: object = None) -> Path:
    """The name depends on all that decides the mesh, so a stale file is never read."""
    builders = [(HERE / name).read_bytes() for name in BUILDERS]
    return kept / f"{level.stem}-{digest(level.read_bytes(), repr(settings).encode(), *builders)}"
