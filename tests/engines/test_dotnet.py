"""The NuGet package and the Unity package, as they are packed, against a real server."""

import json
import os
import re
import shutil
import tarfile
import tempfile
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import header
import peers
from engines import ENGINES, ROOT, execute
from running import TIMEOUT_S, ServerTest

VERSION = execute(os.environ["WEND_PROGRAM"], "--version").split()[1]
NUGET_PACKAGE = ENGINES / f"Wend.Client.{VERSION}.nupkg"
UNITY_PACKAGE = ENGINES / f"wend-unity-{VERSION}.tgz"
DOTNET = ROOT / "client/dotnet/dotnet.sh"
GUIDE = (ROOT / "docs/dotnet.md").read_text()
LIBRARIES = {"linux-x64": ENGINES / "linux/sdk/lib/libwend-client.so",
             "win-x64": ENGINES / "windows/sdk/lib/wend-client.dll"}
BRIDGE = {"nodes": [[0, 0, 0], [1, 1, 0], [2, 0, 0]],
          "edges": [{"from": 0, "to": 1}, {"from": 1, "to": 2}]}
WORLD = {
    "radii": [0.5], "ground": [{"rect": [0, 0, 20, 10]}], "spawns": [[2, 0, 2]],
    "models": {"bridge": {"graph": BRIDGE}},
    "objects": [{"id": "pillar", "box": [2, 3, 2], "at": [10, 0, 5], "dynamic": True},
                {"id": "bridge", "model": "bridge", "at": [12, 0, 9]}],
}


def guide_blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", GUIDE, re.S | re.M)


def libraries():
    """The one for Windows is absent where mingw-w64 cannot be installed."""
    return {platform: path for platform, path in LIBRARIES.items() if path.exists()}


class Dotnet(ServerTest):
    @classmethod
    def setUpClass(cls):
        cls.work = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        # With a cache of its own, NuGet cannot take an older package of the same version.
        cls.variables = os.environ | {"NUGET_PACKAGES": f"{cls.work}/packages"}
        shutil.copy(ROOT / "client/dotnet/nuget.config", cls.work)
        with tarfile.open(UNITY_PACKAGE) as archive:
            archive.extractall(cls.work)
        (cls.work / "Assets").mkdir()
        # The guide's script is written as Unity's own are.
        (cls.work / "Assets/Keys.cs").write_text(
            "#nullable disable\n#pragma warning disable CA1050, CA1051\n"
            + guide_blocks("csharp")[-1])
        with ThreadPoolExecutor(2) as pool:
            steps = [pool.submit(cls.follow_the_guide),
                     pool.submit(cls.build, "checks", f"-p:WendVersion={VERSION}"),
                     pool.submit(cls.build, "unity", f"-p:UnityPackage={cls.work}/package")]
        for step in steps:
            step.result()

    @classmethod
    def build(cls, project, *options):
        execute(DOTNET, "build", ROOT / "tests/engines/dotnet" / project, "--artifacts-path",
                cls.work / "artifacts", "--output", cls.work / project, "--source", ENGINES,
                *options, env=cls.variables)

    @classmethod
    def follow_the_guide(cls):
        (commands,) = [block for block in guide_blocks("sh") if "dotnet new" in block]
        (cls.work / "build-engines").symlink_to(ENGINES)
        execute("bash", "-ec", f'dotnet() {{ "{DOTNET}" "$@"; }}\n{commands}', cwd=cls.work,
                env=cls.variables)
        (cls.work / "game/Program.cs").write_text(guide_blocks("csharp")[0])
        execute(DOTNET, "build", "game", "--no-restore", "-warnaserror", cwd=cls.work,
                env=cls.variables)

    def check(self, *arguments):
        return execute(DOTNET, self.work / "checks/Checks.dll", *arguments)

    def check_on_a_server(self, name, world=WORLD, options=()):
        self.run_program("key", "server.key")
        self.listen("serve", self.write("world.json", world), "--key", "server.key",
                    "--log-level", "error", *options)
        tokens = [self.run_program("token", "--key", "server.key", *claims).stdout.strip()
                  for claims in (["--role", "host"], ["--id", "åsa", "--speed", 10])]
        relay = peers.Relay(self.port)
        self.addCleanup(relay.close)
        self.check(name, relay.address, *tokens)
        self.assertTrue(relay.seen)
        self.assertEqual([token for token in tokens if token.encode() in relay.seen], [])

    def test_functions_enums_and_struct_layouts_are_those_of_the_c_header(self):
        described = json.loads(self.check("interop"))
        self.assertEqual(described["functions"], header.functions())
        self.assertEqual(described["enums"], header.enums())
        self.assertEqual(described["structs"], header.structs(self.folder))

    def test_each_function_and_event_of_the_c_header_is_offered(self):
        sources = "".join(path.read_text() for path in ROOT.glob("client/dotnet/src/**/*.cs")
                          if path.name != "Functions.cs")
        self.assertEqual(set(re.findall(r"(wend_\w+)\(", sources)), set(header.functions()))
        self.assertEqual(set(re.findall(r"case EventType\.(\w+)", sources)),
                         set(header.enums()["EventType"]))

    def test_character_moves_as_the_other_client_sees(self):
        self.check_on_a_server("moves")

    def test_host_applies_a_game_s_rules(self):
        self.check_on_a_server("rules")

    def test_host_edits_objects(self):
        self.check_on_a_server("objects")

    def test_queries_are_answered(self):
        self.check_on_a_server("queries")

    def test_host_paints_cells(self):
        self.write("field.map", "type octile\nheight 8\nwidth 8\nmap\n" + "........\n" * 8)
        world = {"ground": [{"grid": "field.map"}], "spawns": [[2, 0, 2]]}
        self.check_on_a_server("cells", world, ["--planner", "zones"])

    def test_frames_allocate_nothing(self):
        self.check_on_a_server("allocation")

    def test_misuse_throws_and_harms_nothing(self):
        self.check_on_a_server("misuse")

    def test_failure_to_connect_is_an_event_with_its_cause(self):
        self.check_on_a_server("failures")

    def test_recording_is_controlled(self):
        (recording,) = ROOT.glob("tests/store/version-1/*.db")
        self.listen("replay", shutil.copy(recording, self.folder), "--serve")
        self.check("recording", self.address)

    def test_guide_s_two_players_see_each_other_arrive(self):
        self.listen("serve", ROOT / "docs/examples/yard.json")
        (game,) = self.work.glob("game/bin/*/*/game.dll")
        players = [self.spawn(DOTNET, game, self.address, x, z) for x, z in ((3, 9), (11, 9))]
        for player in players:
            deadline = threading.Timer(TIMEOUT_S, player.kill)
            deadline.start()
            self.addCleanup(deadline.cancel)
            next(line for line in player.stdout if "(3, 0, 9)" in line and "(11, 0, 9)" in line)

    def test_unity_component_syncs_two_players_through_a_dropped_connection(self):
        self.listen("serve", self.write("world.json", WORLD), "--log-level", "error")
        relay = peers.Relay(self.port)
        self.addCleanup(relay.close)
        self.environment["LD_LIBRARY_PATH"] = f"{self.work}/package/Plugins/linux-x64"
        game = self.spawn(DOTNET, "exec", "--runtimeconfig",
                          self.work / "checks/Checks.runtimeconfig.json",
                          self.work / "unity/Unity.dll", relay.address)
        self.assertEqual(game.stdout.readline(), "cut\n")
        relay.cut = set(relay.backs)
        self.assertEqual(game.wait(4 * TIMEOUT_S), 0)

    def test_nuget_package_holds_the_libraries_and_their_licences(self):
        with zipfile.ZipFile(NUGET_PACKAGE) as package:
            for platform, path in libraries().items():
                self.assertTrue(package.read(f"runtimes/{platform}/native/{path.name}")
                                == path.read_bytes())
                for name in ("LICENSE", "THIRD-PARTY.txt"):
                    self.assertTrue((path.parents[1] / name).read_bytes() in package.read(name))

    def test_unity_package_has_a_meta_file_with_its_own_guid_for_everything(self):
        package = self.work / "package"
        metas = set(package.rglob("*.meta"))
        self.assertEqual(metas, {Path(f"{path}.meta") for path in set(package.rglob("*")) - metas})
        guids = {re.search(r"^guid: ([0-9a-f]{32})$", meta.read_text(), re.M)[1] for meta in metas}
        self.assertEqual(len(guids), len(metas))
        # Users' scenes hold this one.
        self.assertIn("guid: 0a1f371afcf55760adf16374a3bf42cb",
                      (package / "Runtime/WendWorld.cs.meta").read_text())
        self.assertEqual(json.loads((package / "package.json").read_text())["version"], VERSION)
        self.assertIn("Frank Denis", (package / "Third Party Notices.md").read_text())

    def test_unity_loads_each_library_only_on_its_platform(self):
        names = {"linux-x64": ("Linux", "Linux64"), "win-x64": ("Windows", "Win64")}
        for platform, path in libraries().items():
            meta = (self.work / "package/Plugins" / platform / f"{path.name}.meta").read_text()
            system, player = names[platform]
            self.assertEqual(re.findall(r"(\w+: \w*)\n +second:\n +enabled: 1", meta),
                             ["Editor: Editor", f"Standalone: {player}"])
            self.assertIn(f"OS: {system}\n", meta)
