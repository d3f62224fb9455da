"""Reads a program's commands and options from its own --help, so that they are written once."""

import re
import subprocess
from dataclasses import dataclass, field

FILE_VALUES = {"DB", "FILE", "WORLD"}


@dataclass
class Row:
    """An option, a positional argument or a command, with what the help says of it."""

    name: str
    value: str
    text: str

    @property
    def is_option(self) -> bool:
        return self.name.startswith("-")

    @property
    def is_file(self) -> bool:
        return (self.value if self.is_option else self.name) in FILE_VALUES

    @property
    def choices(self) -> list[str]:
        """From a value such as "a|b", or from a text that ends in a list such as ": a, b or c"."""
        if "|" in self.value:
            return self.value.split("|")
        ending = re.sub(r" \(.*?\)", "", self.text).split(": ")[-1]
        is_list = re.fullmatch(r"\w+(, \w+)* or \w+", ending)
        return re.split(", | or ", ending) if self.value and is_list else []


@dataclass
class Help:
    usage: str
    paragraphs: list[str] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)

    @property
    def options(self) -> list[Row]:
        return [row for row in self.rows if row.is_option]

    @property
    def takes_file(self) -> bool:
        return any(row.is_file for row in self.rows if not row.is_option)


@dataclass
class Program:
    name: str
    version: str
    help: Help
    commands: dict[str, Help]


def read_rows(lines: list[str]) -> list[Row]:
    rows: list[Row] = []
    for line in lines:
        if rows and line.startswith("   "):
            rows[-1].text = f"{rows[-1].text} {line.strip()}".strip()
        elif match := re.fullmatch(r"  (\S+)(?: (\S+))?(?: +(.*))?", line):
            rows.append(Row(*match.groups("")))
        else:
            raise ValueError(f"expected a name and its help: {line!r}")
    return rows


def read_commands(lines: list[str]) -> list[Row]:
    """A command has no value, so the word after it begins its summary."""
    return [Row(row.name, "", f"{row.value} {row.text}".strip()) for row in read_rows(lines)]


def read_help(text: str, lists_commands: bool) -> Help:
    usage, *blocks = text.strip("\n").split("\n\n")
    if not usage.startswith("Usage: "):
        raise ValueError(f"expected a usage line: {usage!r}")
    found = Help(usage.removeprefix("Usage: "))
    for block in blocks:
        lines = block.split("\n")
        if heading := re.match(r"Examples?:", block):
            examples = block[heading.end():].split("\n")
            found.examples += [line.strip() for line in examples if line.strip()]
        elif block.startswith("  ") or (lines[0].endswith(":") and len(lines) > 1):
            table = lines if block.startswith("  ") else lines[1:]
            found.rows += (read_commands if lists_commands else read_rows)(table)
        else:
            found.paragraphs.append(" ".join(lines))
    if not found.rows:
        raise ValueError(f"found no commands or options under {usage!r}")
    return found


def read_program(path: str) -> Program:
    def ask(*arguments: str) -> str:
        return subprocess.check_output([path, *arguments], encoding="utf-8")

    name, version = ask("--version").split()[:2]
    top = read_help(ask("--help"), lists_commands=True)
    commands = {row.name: read_help(ask(row.name, "--help"), lists_commands=False)
                for row in top.rows if not row.is_option}
    return Program(name, version, top, commands)
