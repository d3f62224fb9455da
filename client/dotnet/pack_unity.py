"""Packs the tarball that Unity's Package Manager installs.

Usage: pack_unity.py VERSION CONTENTS ASSEMBLY_FOLDER TARBALL

Unity cannot write to such a package, and ignores each file and folder in it that has no .meta file.
"""

import io
import json
import sys
import tarfile
import time
import uuid
from pathlib import Path, PurePosixPath

SOURCE = Path(__file__).parent / "unity"
# Scenes refer to a script by its GUID. That comes from this value and the file's path, so neither
# may ever change.
GUID_NAMESPACE = uuid.UUID("5d0c3a52-8f0b-4f6e-9b63-2f1d7c9e4a18")

# By NuGet's name for a platform: Unity's names for the editor's system, and for the player.
PLATFORMS = {"linux-x64": ("Linux", "Linux64"), "win-x64": ("Windows", "Win64")}
PLAYERS = ["Linux64", "OSXUniversal", "Win", "Win64"]
IMPORTERS = {
    ".asmdef": "AssemblyDefinitionImporter",
    ".cs": "MonoImporter",
    ".json": "PackageManifestImporter",
    ".md": "TextScriptImporter",
    ".xml": "TextScriptImporter",
}


def platform_entry(name: str, is_enabled: bool, **settings: str) -> list[str]:
    lines = ["  - first:", f"      {name}", "    second:", f"      enabled: {int(is_enabled)}"]
    lines.append("      settings:" if settings else "      settings: {}")
    return lines + [f"        {key}: {value}" for key, value in settings.items()]


def plugin_importer(path: PurePosixPath) -> list[str]:
    """A native library is for one platform, which its folder names. The assembly is for any."""
    lines = ["PluginImporter:", "  serializedVersion: 2", "  isPreloaded: 0", "  isOverridable: 0",
             "  isExplicitlyReferenced: 0", "  validateReferences: 1", "  platformData:"]
    if path.parent.name not in PLATFORMS:
        return lines + platform_entry("Any: ", True)
    system, own_player = PLATFORMS[path.parent.name]
    lines += platform_entry("Any: ", False)
    lines += platform_entry("Editor: Editor", True, CPU="x86_64", DefaultValueInitialized="true",
                            OS=system)
    for player in PLAYERS:
        is_own = player == own_player
        lines += platform_entry(f"Standalone: {player}", is_own, CPU="x86_64" if is_own else "None")
    return lines


def meta_file(path: PurePosixPath, is_folder: bool) -> bytes:
    lines = ["fileFormatVersion: 2", f"guid: {uuid.uuid5(GUID_NAMESPACE, str(path)).hex}"]
    if is_folder:
        lines += ["folderAsset: yes", "DefaultImporter:"]
    elif path.suffix in (".dll", ".so"):
        lines += plugin_importer(path)
    else:
        lines.append(f"{IMPORTERS[path.suffix]}:")
    lines += ["  externalObjects: {}", "  userData: "]
    return "".join(f"{line}\n" for line in lines).encode()


def gather(version: str, contents: Path, assembly: Path) -> dict[PurePosixPath, bytes]:
    sources = {
        "README.md": contents / "README.md",
        "LICENSE.md": contents / "LICENSE",
        "Third Party Notices.md": contents / "THIRD-PARTY.txt",
        "Plugins/Wend.Client.dll": assembly / "Wend.Client.dll",
        "Plugins/Wend.Client.xml": assembly / "Wend.Client.xml",
    }
    for script in SOURCE.glob("Runtime/*"):
        sources[f"Runtime/{script.name}"] = script
    for library in contents.glob("runtimes/*/native/*"):
        sources[f"Plugins/{library.parents[1].name}/{library.name}"] = library
    files = {PurePosixPath(name): source.read_bytes() for name, source in sources.items()}
    manifest = json.loads((SOURCE / "package.json").read_text(encoding="utf-8"))
    files[PurePosixPath("package.json")] = json.dumps(
        manifest | {"version": version}, indent=2).encode()
    return files


def main() -> None:
    version, contents, assembly, tarball = sys.argv[1:]
    files = gather(version, Path(contents), Path(assembly))
    folders = {folder for path in files for folder in path.parents if folder.name}
    for path in [*files, *folders]:
        files[path.with_name(f"{path.name}.meta")] = meta_file(path, path in folders)
    with tarfile.open(tarball, "w:gz") as archive:
        for path, content in sorted(files.items()):
            entry = tarfile.TarInfo(f"package/{path}")
            entry.size = len(content)
            entry.mtime = int(time.time())
            archive.addfile(entry, io.BytesIO(content))


if __name__ == "__main__":
    main()
