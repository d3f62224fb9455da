"""The self-contained client library for Linux."""

import re

from engines import execute, header_functions
from library import LibraryChecks
from running import ServerTest


class Linux(LibraryChecks, ServerTest):
    platform = "linux"
    tool_prefix = ""
    system_libraries = ["-lm"]

    def link_shared(self):
        return self.build(self.sdk / "lib/libwend-client.so", f"-Wl,-rpath,{self.sdk}/lib", "-lm")

    def play(self, *command, status=0):
        return execute(*command, status=status)

    def test_library_exports_only_the_header_s_functions(self):
        listing = execute("nm", "--dynamic", "--defined-only", self.sdk / "lib/libwend-client.so")
        self.assertEqual(set(re.findall(r"^\w+ \w (\S+)", listing, re.M)), header_functions())

    def test_library_needs_only_the_c_library(self):
        listing = execute("objdump", "-p", self.sdk / "lib/libwend-client.so")
        self.assertEqual(set(re.findall(r"NEEDED +(\S+)", listing)), {"libc.so.6", "libm.so.6"})
