"""Writes a program's man page and shell completions from its --help.

Usage: manual.py MAN_PAGE BASH ZSH FISH PROGRAM
"""

import sys
from pathlib import Path

import completion
from help_text import Help, Program, read_program

# What no --help says.
ENVIRONMENT = {
    "wend": {
        "WEND_CACHE": "The folder in which bakes are kept, or \"off\". The default is wend in "
                      "$XDG_CACHE_HOME, or else in ~/.cache.",
    },
}
EXIT_STATUSES = {"0": "Success.", "1": "A negative answer, such as a goal that was not reached.",
                 "2": "An error."}
RELATED = {"wend": "wend-client", "wend-client": "wend"}


def roff(text: str) -> str:
    """A line of text that roff prints as it is."""
    escapes = {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti", "^": r"\(ha"}
    plain = "".join(escapes.get(letter, letter if letter.isascii() else rf"\[u{ord(letter):04X}]")
                    for letter in text)
    return r"\&" + plain if plain.startswith(".") else plain


def definitions(terms: dict[str, str]) -> list[str]:
    return [line for term, text in terms.items()
            for line in (".TP", rf"\fB{roff(term)}\fR", roff(text))]


def prose(found: Help) -> list[str]:
    lines = [line for paragraph in found.paragraphs for line in (".PP", roff(paragraph))]
    for example in found.examples:
        lines += [".IP", rf"\fB{roff(example)}\fR"]
    return lines


def command_section(name: str, command: Help) -> list[str]:
    lines = [f".SS {roff(name)}", rf"\fB{roff(command.usage)}\fR", *prose(command)]
    for row in command.rows:
        value = rf" \fI{roff(row.value)}\fR" if row.value else ""
        lines += [".TP", rf"\fB{roff(row.name)}\fR{value}", roff(row.text)]
    return lines


def man_page(program: Program) -> str:
    about = program.help.paragraphs[0].split(". ")[0].rstrip(".")
    lines = [
        f'.TH {roff(program.name.upper())} 1 "" "Wend {program.version}" "User Commands"',
        # Options and examples must not be broken or spread out.
        ".nh",
        ".ad l",
        ".SH NAME",
        rf"{program.name} \- {roff(about[0].lower() + about[1:])}",
        ".SH SYNOPSIS",
        rf"\fB{roff(program.help.usage)}\fR",
        ".SH DESCRIPTION",
        roff(program.help.paragraphs[0]),
        *definitions({row.name: row.text for row in program.help.rows}),
        ".SH COMMANDS",
    ]
    for name, command in program.commands.items():
        lines += command_section(name, command)
    if program.name in ENVIRONMENT:
        lines += [".SH ENVIRONMENT", *definitions(ENVIRONMENT[program.name])]
    lines += [".SH EXIT STATUS", *definitions(EXIT_STATUSES)]
    lines += [".SH SEE ALSO", f".BR {roff(RELATED[program.name])} (1)"]
    lines += [".PP", "The whole manual is in share/doc/wend, under the installation's prefix."]
    return "\n".join(lines) + "\n"


def main() -> None:
    *outputs, path = sys.argv[1:]
    program = read_program(path)
    writers = [man_page, completion.bash, completion.zsh, completion.fish]
    for output, write in zip(outputs, writers, strict=True):
        Path(output).write_text(write(program), encoding="utf-8")


if __name__ == "__main__":
    main()
