"""Writes the small images that the tests read."""

import struct
import zlib

GREY, COLOUR, PALETTE, GREY_ALPHA, COLOUR_ALPHA = 0, 2, 3, 4, 6


def chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def png(
    size: tuple[int, int],
    rows: list[bytes],
    colour: int = GREY,
    depth: int = 8,
    extra: bytes = b"",
    interlaced: bool = False,
) -> bytes:
    header = struct.pack(">IIBBBBB", *size, depth, colour, 0, 0, interlaced)
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows))
    chunks = chunk(b"IHDR", header) + extra + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + chunks


def pgm(rows: list[list[int]]) -> bytes:
    header = f"P5\n# a comment\n{len(rows[0])} {len(rows)}\n255\n"
    return header.encode() + b"".join(map(bytes, rows))
