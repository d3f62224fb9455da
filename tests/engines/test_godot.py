"""The Godot add-on, unpacked from its zip and run in the real Godot."""

import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
import zipfile
from pathlib import Path

from engines import ENGINES, ROOT, execute, header_code
from running import ServerTest

GODOT = Path(os.environ["WEND_TOOLS"]) / "godot/godot"
TIMEOUT_S = 600
FAULT = re.compile("ERROR|WARNING|handle_crash")
# Godot leaves add-ons out of its warnings unless it is told otherwise.
STRICT = """
[debug]
gdscript/warnings/directory_rules={}
gdscript/warnings/untyped_declaration=2
gdscript/warnings/shadowed_variable=2
gdscript/warnings/shadowed_variable_base_class=2
gdscript/warnings/shadowed_global_identifier=2
gdscript/warnings/unused_variable=2
gdscript/warnings/unused_parameter=2
"""
YARD = {
    "ground": [{"rect": [0, 0, 20, 20]}, {"rect": [24, 0, 30, 20]}],
    "spawns": [[2, 0, 2]],
    "objects": [
        {"id": "pillar", "box": [2, 2, 2], "at": [10, 0, 5]},
        {"id": "bridge", "at": [22, 0, 10],
         "graph": {"nodes": [[-3, 0, 0], [3, 0, 0]], "edges": [{"from": 0, "to": 1}]}},
    ],
}
# Each enum of the add-on, and the prefix of its values in the C header.
ENUMS = {"Role": "ROLE", "State": "STATE", "Status": "STATUS", "_Flag": "CLIENT", "Type": "EVENT",
         "Kind": "LEG", "Shape": "SHAPE", "Refusal": "REFUSAL", "Hit": "HIT"}


class Godot(ServerTest):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.home = Path(scratch.name)
        archive = max(ENGINES.glob("wend-godot-*.zip"), key=os.path.getmtime)
        with zipfile.ZipFile(archive) as packed:
            packed.extractall(cls.home)
        cls.project = cls.home / archive.stem
        cls.addon = cls.project / "addons/wend"
        # As for a new user, the editor has never seen this project.
        cls.editor_output = cls.run_godot(
            "--editor", "--", "--wend-export", "demo/level.tscn", "level.json")
        shutil.copytree(ROOT / "tests/engines/godot", cls.project / "tests")
        (cls.project / "override.cfg").write_text(STRICT)

    @classmethod
    def start_godot(cls, *arguments):
        folders = {f"XDG_{kind}_HOME": str(cls.home) for kind in ("CACHE", "CONFIG", "DATA")}
        return subprocess.Popen(
            [GODOT, "--headless", "--path", cls.project, *arguments], env=os.environ | folders,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            encoding="utf-8")

    @classmethod
    def run_godot(cls, *arguments, on_line=lambda line: None):
        """Returns the output. Godot goes on after an error, so the first one ends the run."""
        with cls.start_godot(*arguments) as process:
            timer = threading.Timer(TIMEOUT_S, process.kill)
            timer.start()
            output = ""
            for line in process.stdout:
                if FAULT.search(line) and not FAULT.search(output):
                    # A moment is left for the backtrace.
                    timer.cancel()
                    timer = threading.Timer(0.5, process.kill)
                    timer.start()
                output += line
                on_line(line.strip())
            timer.cancel()
        if process.returncode != 0 or FAULT.search(output):
            raise AssertionError(f"Godot ended with {process.returncode}:\n{output[:6000]}")
        return output

    def check(self, script, *arguments, **options):
        output = self.run_godot("--script", f"tests/{script}.gd", "--", *arguments, **options)
        self.assertIn("passed", output.splitlines())

    def test_demo_exports_joins_steers_clicks_meets_a_crate_and_is_rooted(self):
        self.assertIn("Wend: exported level.json", self.editor_output)
        objects = json.loads((self.project / "level.json").read_text())["objects"]
        edges = [item["graph"]["edges"][0] for item in objects if "graph" in item]
        self.assertEqual([(edge["kind"], edge["one_way"]) for edge in edges],
                         [("jump", False), ("drop", True)])
        self.listen("serve", self.project / "level.json")
        address = f"--address={self.address}"
        with self.start_godot("demo/host.tscn", "--", address) as host:
            try:
                self.check("demo", address, "--name=Zoë")
            finally:
                host.kill()
            self.assertNotRegex(host.stdout.read(), FAULT)

    def test_nodes_have_the_commands_queries_and_events_of_a_game(self):
        self.run_program("key", "server.key")
        self.listen("serve", self.write("yard.json", YARD), "--key", "server.key")
        player, host = (self.run_program("token", "--key", "server.key", *options).stdout.strip()
                        for options in (["--id", "ada"], ["--role", "host"]))
        signals = {"pause the server": signal.SIGSTOP, "resume the server": signal.SIGCONT}
        self.check("client", f"--address={self.address}", f"--token={player}",
                   f"--host-token={host}",
                   on_line=lambda line: line in signals and self.server.send_signal(signals[line]))

    def test_export_matches_godot_s_physics(self):
        self.check("export")
        world = self.project / "objects.json"
        door, barrel, plate = json.loads(world.read_text())["objects"]
        self.assertEqual((door["id"], door["lock"]), ('door "é"', 3))
        self.assertEqual(barrel, {"id": "barrel", "cylinder": {"radius": 1, "height": 4},
                                  "at": [10, 0, 0], "yaw": 0, "layer": 2, "dynamic": True})
        self.assertEqual(plate, {"id": "plate", "box": [4, 2, 0.2], "at": [20, 0, 0], "yaw": 0,
                                 "dynamic": False, "sensor": True})
        for z, is_blocked in ((1, False), (-1, True), (-3.9, True), (-4.5, False)):
            way = self.json_lines("path", world, "--from", f"-2,{z}", "--to", f"2,{z}", "--json")[0]
            self.assertEqual(way["length"] > 4.01, is_blocked, z)

    def test_scripts_and_the_manual_s_examples_have_types_throughout(self):
        manual = (ROOT / "docs/godot.md").read_text()
        for number, example in enumerate(re.findall(r"```gdscript\n(.*?)```", manual, re.S)):
            (self.project / f"demo/example_{number}.gd").write_text(example)
        self.check("types")
        untyped = self.addon / "untyped.gd"
        untyped.write_text("extends Node\nvar loose = 1\n")
        self.addCleanup(untyped.unlink)
        with self.assertRaisesRegex(AssertionError, '"loose" has no static type'):
            self.check("types")

    def test_enums_have_the_values_of_the_c_header(self):
        scripts = "".join(path.read_text() for path in self.addon.glob("*.gd"))
        for name, prefix in ENUMS.items():
            body = re.search(rf"enum {name} {{(.*?)}}", scripts, re.S)[1]
            found = set(re.findall(r"(\w+) = (\d+)", body))
            wanted = set(re.findall(rf"WEND_{prefix}_(\w+) = (\d+)", header_code()))
            self.assertEqual(found - ({("NONE", "0")} - wanted), wanted)

    def test_every_command_of_the_c_header_has_a_method(self):
        commands = set(re.findall(r"uint32_t wend_client_(\w+)\(", header_code())) - {"move_with"}
        script = (self.addon / "wend_commands.gd").read_text()
        self.assertEqual(set(re.findall(r'_request\("(\w+)"', script)), commands)
        binding = (ROOT / "client/godot/src/commands.c").read_text()
        self.assertEqual(set(re.findall(r'{"(\w+)", send_\1}', binding)), commands)

    def test_libraries_export_only_the_entry_and_need_only_the_system(self):
        library = self.addon / "bin/libwend-godot.so"
        self.assertEqual(execute("nm", "--dynamic", "--defined-only", "-j", library),
                         "wend_godot_init\n")
        needed = re.findall(r"NEEDED +(\S+)", execute("objdump", "-p", library))
        self.assertEqual(set(needed), {"libc.so.6", "libm.so.6"})
        self.assertIn("Frank Denis", (self.addon / "THIRD-PARTY.txt").read_text())
        if (ENGINES / "windows/sdk").exists():
            listing = execute("x86_64-w64-mingw32-objdump", "-p", self.addon / "bin/wend-godot.dll")
            self.assertEqual(re.findall(r"^\t\[ *\d+\] (\w+)$", listing, re.M), ["wend_godot_init"])
            self.assertLessEqual(
                set(re.findall(r"DLL Name: (\S+)\.dll", listing)),
                {"ADVAPI32", "KERNEL32", "msvcrt", "WINMM", "WS2_32"})
