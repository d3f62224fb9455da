"""A server starts on a full disk, and refuses edits until there is room."""

import errno
import resource
import subprocess
import sys
import unittest

from running import of_kind, put
from servers import ROOM, StoreTest

DB = "disk/w.db"
# This gives the tests a file system of their own, which goes when they end.
PRIVATE_MOUNTS = ["unshare", "--map-root-user", "--mount"]


class FullDiskCases:
    def serve_full(self, *arguments, **options):
        self.serve(*arguments, db=DB, stderr=subprocess.PIPE, **self.fill(), **options)

    def shown(self):
        events = self.run_client("watch", "--seconds", 1)
        return [event["id"] for event in of_kind(events, "object")]

    def assert_serves_and_recovers(self, names, *arguments, **options):
        self.serve_full(*arguments, **options)
        self.assertIn("edits are refused", self.server.stderr.readline())
        self.assertEqual(self.health()[0], 503)
        self.assertEqual(self.shown(), names)
        self.run_client("walk", "--from", "20,20", "--to", "21,20")
        self.edit(put("refused", 9, 9), status=2)
        self.assertIn("cannot store edits", self.errors)

        self.make_room()
        self.assertIn("written again", self.server.stderr.readline())
        self.edit(put("later", 15, 5))
        self.assert_verifies(db=DB)
        self.crash()
        self.serve(db=DB, **options)
        self.assertCountEqual(self.objects(), [*names, "later"])
        self.stop()

    def record(self):
        self.serve(db=DB)
        self.edit(put("stored", 5, 5))

    def test_new_file(self):
        self.assert_serves_and_recovers([])

    def test_file_of_a_server_that_stopped(self):
        self.record()
        self.stop()
        self.assert_serves_and_recovers(["stored"])

    def test_file_of_a_server_that_was_killed(self):
        self.record()
        self.crash()
        (self.folder / f"{DB}-shm").unlink()
        self.assert_serves_and_recovers(["stored"])

    def test_new_level(self):
        self.record()
        self.stop()
        self.assert_serves_and_recovers(["stored"], "--new-level", world={**ROOM, "height": 2})

    def test_run_that_never_finds_room_harms_nothing(self):
        self.record()
        self.crash()
        self.serve_full()
        self.stop(status=2)
        self.make_room()
        self.serve(db=DB)
        self.assertEqual(list(self.objects()), ["stored"])
        self.stop()


class LimitOnFileSize(FullDiskCases, StoreTest):
    def setUp(self):
        super().setUp()
        (self.folder / "disk").mkdir()

    def fill(self):
        return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE,
                                                         (0, resource.RLIM_INFINITY))}

    def make_room(self):
        if self.server.poll() is None:
            self.limit_files(resource.RLIM_INFINITY)


class SmallDisk(FullDiskCases, StoreTest):
    def setUp(self):
        super().setUp()
        disk = self.folder / "disk"
        disk.mkdir()
        mount = ["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", disk]
        if not has_private_mounts or subprocess.run(mount).returncode != 0:
            self.skipTest("this system lets the test mount no file system")
        self.addCleanup(subprocess.run, ["umount", "--lazy", disk], check=True)

    def fill(self):
        with self.assertRaises(OSError) as caught:
            self.write("disk/filler", bytes(2 << 20))
        self.assertEqual(caught.exception.errno, errno.ENOSPC)
        return {}

    def make_room(self):
        (self.folder / "disk/filler").unlink()


if __name__ == "__main__":
    has_private_mounts = sys.argv[-1] == "--unshared"
    if has_private_mounts:
        sys.argv.pop()
    elif subprocess.run([*PRIVATE_MOUNTS, "true"], capture_output=True).returncode == 0:
        sys.exit(subprocess.call([*PRIVATE_MOUNTS, sys.executable, *sys.argv, "--unshared"]))
    unittest.main()
