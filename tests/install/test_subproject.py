"""A game gets Wend from a git URL through a wrap file, with the manual's own lines."""

import re
import shutil

from packages import BUILD, DETOUR, QUICK, ROOT, STROLL, YARD, PackageTest

MANUAL = (ROOT / "docs/install.md").read_text()
CLIENT_NEEDS = ["cglm", "libenet", "libsodium", "msgpack", "msgpack-c"]


class Subproject(PackageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.source = cls.unpack_source()
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@wend.invalid"]
        for command in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Release"]):
            cls.execute(*git, *command, cwd=cls.source)

    def build_game(self, package, source, *options, **variables):
        game = self.folder / package
        (game / "subprojects").mkdir(parents=True)
        wrap = re.search(r"```ini\n(.*?)```", MANUAL, re.S)[1]
        (game / "subprojects/wend.wrap").write_text(wrap.replace("URL", self.source.as_uri()))
        dependency = re.search(rf"^\w+ = (dependency\('{package}'.*)$", MANUAL, re.M)[1]
        shutil.copy(source, game / "game.c")
        (game / "meson.build").write_text(
            f"project('game', 'c')\nexecutable('game', 'game.c', dependencies: {dependency})\n")
        self.execute("meson", "setup", "build", "--force-fallback-for=wend", *QUICK, *options,
                     cwd=game, **variables)
        self.execute("ninja", "-C", "build", "game", cwd=game)
        return game / "build/game"

    def test_the_client_needs_only_its_four_libraries(self):
        visible = self.folder / "pkgconfig"
        visible.mkdir()
        known = self.execute("pkg-config", "--list-all")
        for name in CLIENT_NEEDS:
            if re.search(rf"^{name} ", known, re.M):
                folder = self.execute("pkg-config", "--variable=pcfiledir", name).strip()
                shutil.copy(f"{folder}/{name}.pc", visible)
        game = self.build_game("wend-client", STROLL, PKG_CONFIG_LIBDIR=str(visible),
                               PKG_CONFIG_PATH="", CMAKE="false")
        port = self.serve(BUILD / "server/wend")["port"]
        self.assertIn("facing", self.execute(game, f"127.0.0.1:{port}"))

    def test_the_planner_links_statically_into_a_game_in_c(self):
        game = self.build_game("wend-nav", DETOUR, "--default-library=static")
        self.assertNotIn("libwend", self.execute("readelf", "-d", game))
        self.assert_detour(self.execute(game, YARD))
