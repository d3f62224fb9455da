"""The Debian package, unpacked but not installed, since the tests must leave the system alone."""

import shlex

from packages import BUILD, DETOUR, VERSION, YARD, PackageTest


class Deb(PackageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        (cls.deb,) = BUILD.glob(f"wend_{VERSION}_*.deb")
        cls.execute("dpkg-deb", "--raw-extract", cls.deb, "root")
        cls.root = cls.folder / "root"

    def test_it_depends_on_what_is_linked_and_on_what_is_loaded_later(self):
        depends = self.execute("dpkg-deb", "--field", self.deb, "Depends")
        for package in ("libenet", "libgeos-c", "libassimp", "libwebsockets-evlib-uv"):
            self.assertIn(package, depends)
        self.assertNotIn("-dev", depends)

    def test_its_files_are_whole_and_its_server_runs(self):
        self.execute("md5sum", "--check", "DEBIAN/md5sums", cwd=self.root)
        self.assert_demo_runs(self.root / "usr/bin/wend", 3)

    def test_its_libraries_need_no_other_packages_headers(self):
        (folder,) = self.root.glob("usr/lib/*/pkgconfig")
        flags = self.execute("pkg-config", f"--define-variable=prefix={self.root}/usr", "--cflags",
                             "--libs", "wend-nav", "wend-client", PKG_CONFIG_LIBDIR=str(folder))
        self.execute("cc", DETOUR, "-o", "detour", *shlex.split(flags))
        self.assert_detour(self.execute("./detour", YARD, LD_LIBRARY_PATH=str(folder.parent)))
