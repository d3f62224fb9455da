"""Writes the completion of a program's commands, options and values for bash, zsh and fish."""

import re
from shlex import quote

from help_text import Help, Program, Row

TOP_OPTIONS = [Row("--help", "", "list the commands"), Row("--version", "", "print the version")]
HELP_OPTION = Row("--help", "", "list the options")


def options_of(command: Help) -> list[Row]:
    return [*command.options, HELP_OPTION]


def bash_words(words: list[str]) -> str:
    return f'COMPREPLY=($(compgen -W {quote(" ".join(words))} -- "$word"))'


def bash(program: Program) -> str:
    # `compopt -o default` leaves file names, and their quoting, to the shell.
    files = "compopt -o default"
    top_words = [*program.commands, *(row.name for row in TOP_OPTIONS)]
    cases = []
    for name, command in program.commands.items():
        for row in command.options:
            if row.value:
                action = files if row.is_file else bash_words(row.choices)
                cases.append(f"{name}/{row.name}/*) {action} ;;")
        flags = bash_words([row.name for row in options_of(command)])
        cases.append(f"{name}/*/-*) {flags} ;;")
        cases.append(f"{name}/*) {files if command.takes_file else ':'} ;;")
    function = "_" + program.name.replace("-", "_")
    return "\n".join([
        f"# bash completion for {program.name}",
        f"{function}() {{",
        "    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}",
        "    COMPREPLY=()",
        "    if ((COMP_CWORD == 1)); then",
        f"        {bash_words(top_words)}",
        "        return",
        "    fi",
        "    # The shell splits --name=value into three words.",
        "    if [[ $word == = ]]; then",
        "        word=",
        "    elif [[ $previous == = ]]; then",
        "        previous=${COMP_WORDS[COMP_CWORD - 2]}",
        "    fi",
        "    case ${COMP_WORDS[1]}/$previous/$word in",
        *(f"    {case}" for case in cases),
        "    esac",
        "}",
        f"complete -F {function} {program.name}\n",
    ])


def zsh_option(row: Row) -> str:
    text = re.sub(r"[\\\[\]]", r"\\\g<0>", row.text)
    if not row.value:
        return quote(f"{row.name}[{text}]")
    action = "_files" if row.is_file else f"({' '.join(row.choices)})" if row.choices else " "
    value = row.value.replace(":", r"\:")
    return quote(f"{row.name}=[{text}]:{value}:{action}")


def zsh(program: Program) -> str:
    summaries = [quote(f"{row.name}:{row.text}") for row in [*program.help.rows, *TOP_OPTIONS]]
    lines = [
        f"#compdef {program.name}",
        "if ((CURRENT == 2)); then",
        f"    local -a summaries=({' '.join(summaries)})",
        "    _describe command summaries",
        "    return",
        "fi",
        "shift words",
        "((CURRENT--))",
        "case $words[1] in",
    ]
    for name, command in program.commands.items():
        specs = [zsh_option(row) for row in options_of(command)]
        specs += ["'*:file:_files'" if command.takes_file else "'*: :()'"]
        lines.append(f"{name}) _arguments " + " \\\n    ".join(specs) + " ;;")
    return "\n".join([*lines, "esac\n"])


def fish_quote(text: str) -> str:
    return "'" + re.sub(r"[\\']", r"\\\g<0>", text) + "'"


def fish_option(row: Row) -> str:
    value = "-r -F " if row.is_file else "-x " if row.value else ""
    choices = f"-a {fish_quote(' '.join(row.choices))} " if row.choices else ""
    return f"-l {row.name.removeprefix('--')} {value}{choices}-d {fish_quote(row.text)}"


def fish(program: Program) -> str:
    rules = ["-f"]
    rules += [f"-n __fish_use_subcommand {fish_option(row)}" for row in TOP_OPTIONS]
    rules += [f"-n __fish_use_subcommand -a {row.name} -d {fish_quote(row.text)}"
              for row in program.help.rows if not row.is_option]
    for name, command in program.commands.items():
        condition = f"-n '__fish_seen_subcommand_from {name}'"
        rules += [f"{condition} {fish_option(row)}" for row in options_of(command)]
        rules += [f"{condition} -F"] if command.takes_file else []
    return "".join(f"complete -c {program.name} {rule}\n" for rule in rules)
