"""The client library for Windows, under Wine."""

import re
import shutil

from engines import execute, header_functions
from library import LibraryChecks
from running import ServerTest
from wine import WINE, wine_environment


class Windows(LibraryChecks, ServerTest):
    platform = "windows"
    tool_prefix = "x86_64-w64-mingw32-"
    system_libraries = ["-lws2_32", "-lwinmm"]

    @classmethod
    def setUpClass(cls):
        cls.wine = cls.enterClassContext(wine_environment())

    def link_shared(self):
        shutil.copy(self.sdk / "lib/wend-client.dll", self.folder)
        return self.build("-L", self.sdk / "lib", self.sdk / "lib/wend-client.dll.a")

    def play(self, *command, status=0):
        return execute(WINE, *command, status=status, env=self.wine)

    def describe_dll(self):
        return execute(f"{self.tool_prefix}objdump", "-p", self.sdk / "lib/wend-client.dll")

    def test_dll_exports_only_the_header_s_functions(self):
        table = self.describe_dll().split("[Ordinal/Name Pointer] Table")[1].split("\n\n")[0]
        self.assertEqual(set(re.findall(r"(\S+)$", table, re.M)), header_functions())

    def test_dll_needs_only_those_of_windows(self):
        self.assertEqual(set(re.findall(r"DLL Name: (\S+)", self.describe_dll())),
                         {"ADVAPI32.dll", "KERNEL32.dll", "msvcrt.dll", "WINMM.dll", "WS2_32.dll"})
