"""Writes a file's bytes as a C array: embed.py INPUT OUTPUT NAME."""

import sys
from pathlib import Path

BYTES_PER_LINE = 20


def main(source: str, target: str, name: str) -> None:
    data = Path(source).read_bytes()
    lines = [
        ", ".join(str(byte) for byte in data[at:at + BYTES_PER_LINE])
        for at in range(0, len(data), BYTES_PER_LINE)
    ]
    body = ",\n".join(lines)
    Path(target).write_text(
        '#include "worlds/bundled.h"\n'
        f"const unsigned char {name}[] = {{\n{body}}};\n"
        f"const size_t {name}_size = sizeof {name};\n"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
