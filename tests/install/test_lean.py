"""The source tarball builds a server with every optional feature off, which says what it lacks."""

import urllib.error
import urllib.request

from packages import QUICK, ROOT, PackageTest

SAMPLES = {"floor.obj": "meshes", "floor.glb": "meshes", "room.png": "images", "room.yaml": "ros",
           "shapes.tmx": "tiled"}


class Lean(PackageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        source = cls.unpack_source()
        # It needs no C++ compiler.
        cls.execute("meson", "setup", "build", source, "--auto-features=disabled", "--werror",
                    *QUICK, CXX="false")
        cls.execute("ninja", "-C", "build")
        cls.wend = cls.folder / "build/server/wend"

    def test_the_demo_runs(self):
        self.assert_demo_runs(self.wend, 3)

    def test_it_links_no_library_of_a_feature(self):
        self.assertNotRegex(self.execute("readelf", "-d", self.wend),
                            r"assimp|draco|meshopt|stdc\+\+|png|yaml|xml|nats")

    def test_a_level_that_it_cannot_read_names_the_option(self):
        for name, feature in SAMPLES.items():
            message = self.execute(self.wend, "check", ROOT / "tests/fuzz/seeds" / name, status=2)
            self.assertIn(f"-D{feature}=enabled", message)

    def test_a_cluster_names_the_option(self):
        message = self.execute(self.wend, "serve", ROOT / "docs/examples/yard.json", "--port", 0,
                               "--nats", "nats://127.0.0.1:1", status=2)
        self.assertIn("-Dcluster=enabled", message)

    def test_the_viewers_address_says_that_there_is_none(self):
        address = f"http://127.0.0.1:{self.serve(self.wend)['http_port']}/"
        with self.assertRaises(urllib.error.HTTPError) as refusal:
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address, timeout=60)
        self.assertIn(b"-Dviewer=enabled", refusal.exception.read())
