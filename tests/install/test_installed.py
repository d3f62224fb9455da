"""What `meson install` gives, used from outside the checkout."""

import re
import shlex
import shutil

from packages import DETOUR, ROOT, STROLL, YARD, PackageTest

COMPILERS = {"C": ["cc", "-std=c11"], "C++": ["c++", "-std=c++20", "-x", "c++"]}
PROGRAMS = ["wend", "wend-client"]


class Installed(PackageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.install()
        cls.address = f"127.0.0.1:{cls.serve(cls.prefix / 'bin/wend')['port']}"

    def flags(self, *arguments):
        return shlex.split(self.execute("pkg-config", *arguments))

    def commands(self, program):
        """Each command, with its options."""
        names = re.findall(r"^  (\w+)", self.execute(program, "--help"), re.M)
        self.assertGreater(len(names), 3)
        return {name: re.findall(r"^  (--[\w-]+)", self.execute(program, name, "--help"), re.M)
                for name in names}

    def complete(self, *words):
        """What bash offers for the last word, where FILES stands for its own file names."""
        script = f"""
            compopt() {{ echo FILES; }}
            source "$0"
            COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
            $(complete -p {words[0]} | cut -d ' ' -f 3)
            echo "${{COMPREPLY[@]}}"
        """
        source = self.prefix / f"share/bash-completion/completions/{words[0]}.bash"
        return self.execute("bash", "-c", script, source, *words).split()

    def test_the_demo_runs(self):
        self.assert_demo_runs(self.prefix / "bin/wend", 3)

    def test_the_client_walks(self):
        self.execute(self.prefix / "bin/wend-client", "walk", self.address, "--from", "1,1",
                     "--to", "2,1")

    def test_the_examples_build_as_c_and_cpp_through_pkg_config(self):
        for language, compiler in COMPILERS.items():
            with self.subTest(language):
                for name, source in {"wend-client": STROLL, "wend-nav": DETOUR}.items():
                    self.execute(*compiler, "-Wall", "-Werror", source, "-o", name,
                                 *self.flags("--cflags", "--libs", name))
                    self.assertIn(f"[lib{name}.so.0]", self.execute("readelf", "-d", name))
                found = {"LD_LIBRARY_PATH": self.libraries}
                self.assertIn("facing", self.execute("./wend-client", self.address, **found))
                self.assert_detour(self.execute("./wend-nav", YARD, **found))

    def test_each_header_stands_alone_in_old_languages(self):
        headers = sorted(self.prefix.glob("include/wend/*.h"))
        self.assertEqual([path.name for path in headers], ["client.h", "nav.h", "types.h"])
        for language in (["cc", "-std=c99", "-x", "c"], ["c++", "-std=c++11", "-x", "c++"]):
            self.execute(*language, "-pedantic", "-Wall", "-Wextra", "-Wshadow", "-Werror",
                         "-fsyntax-only", *self.flags("--cflags", "wend-nav"), *headers)

    def test_both_libraries_link_statically_into_one_game_as_the_manual_says(self):
        shutil.copy(ROOT / "tests/install/both.c", self.folder / "game.c")
        manual = (ROOT / "docs/install.md").read_text()
        (command,) = re.findall(r"^cc .*--static.*$", manual, re.M)
        (self.folder / "floor.obj").write_text("v 0 0 0\nv 0 0 20\nv 20 0 0\nf 1 2 3\n")
        for compiler in map(shlex.join, COMPILERS.values()):
            with self.subTest(compiler):
                self.execute("bash", "-c", command.replace("cc", compiler, 1))
                self.assertNotIn("libwend", self.execute("readelf", "-d", "game"))
                self.assertRegex(self.execute("./game", "floor.obj"), "^reached 5\n.*sizeof")

    def test_the_man_pages_have_every_option_and_no_fault(self):
        for program in PROGRAMS:
            page = self.prefix / f"share/man/man1/{program}.1"
            text = self.execute("sh", "-c", 'groff -man -ww -Tascii -P-cbou "$0" 2>&1', page)
            self.assertNotRegex(text, "troff:|an.tmac:")
            for name, options in self.commands(program).items():
                section = re.search(rf"^   {name}\n((?: {{4}}.*\n|\n)*)", text, re.M)[1]
                self.assertEqual(re.findall(r"^\n {7}(--[\w-]+)", section, re.M), options)

    def test_the_links_of_the_installed_manual_resolve(self):
        self.execute("env", f"WEND_MANUAL={self.prefix / 'share/doc/wend'}", "python3",
                     ROOT / "tests/test_links.py")

    def test_bash_completes_commands_options_and_values(self):
        for program in PROGRAMS:
            commands = self.commands(program)
            self.assertEqual(self.complete(program, ""), [*commands, "--help", "--version"])
            for name, options in commands.items():
                self.assertEqual(self.complete(program, name, "--"), [*options, "--help"])
        self.assertEqual(self.complete("wend", "path", "--planner", "z"), ["zones"])
        self.assertEqual(self.complete("wend", "path", "--planner", "=", "w"), ["wave"])
        self.assertEqual(self.complete("wend", "path", "--exact", ""), ["FILES"])
        self.assertEqual(self.complete("wend", "path", "w.json", "--svg", ""), ["FILES"])
        self.assertEqual(self.complete("wend", "path", "--radius", ""), [])

    def test_the_command_in_the_systemd_unit_is_one_that_wend_takes(self):
        unit = (self.prefix / "lib/systemd/system/wend.service").read_text()
        program, *arguments = re.search(r"^ExecStart=(.*) \$\w+$", unit, re.M)[1].split()
        self.assertEqual(program, "/usr/bin/wend")
        self.assertEqual(arguments[-2:], ["--keep", "${WEND_KEEP}"])
        arguments[-1] = re.search(r"^Environment=.*WEND_KEEP=(\S+)", unit, re.M)[1]
        places = [re.sub("^/etc|^%S", str(self.folder), word) for word in arguments]
        self.assertIn("world.json: cannot open", self.execute("wend", *places, status=2))
