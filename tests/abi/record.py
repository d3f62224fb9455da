"""Compares the public headers and libraries with record.txt, a fact a line.

A recorded fact that no longer holds is a break. One that is not yet recorded fails too, until
--extend adds it. Nothing here ever takes a line out of the record.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RECORD = Path(__file__).with_name("record.txt")
INCLUDES = [ROOT / part / "include" for part in ("client", "server/embed", "shared")]
HEADERS = sorted(path for folder in INCLUDES for path in folder.glob("wend/*.h"))


def code_of(header):
    return re.sub(r"//.*", "", header.read_text())


def split_declaration(text):
    """From "const char *name" to its type and its name."""
    kind, name, extent = re.fullmatch(r"(.*?)(\w+)(\[.*\])?", " ".join(text.split())).groups("")
    return kind.strip() + extent, name


def function_facts(code):
    for head, parameters in re.findall(r"^(\w[^;{}()#]*\bwend_\w+)\(([^;]*)\);", code, re.M):
        result, name = split_declaration(head)
        kinds = [split_declaration(each)[0] or "void" for each in parameters.split(",")]
        yield f"function {name}({', '.join(kinds)}) returns {result}"


def macro_facts(code):
    for name, value in re.findall(r"^#define (WEND_\w+) +(.+)$", code, re.M):
        yield f"macro {name} is {value.strip()}"


def layout_statements(code):
    """C statements that print what only a compiler knows."""
    for enum, body in re.findall(r"^enum (\w*) ?\{(.*?)\};", code, re.M | re.S):
        for name in re.findall(r"^\s*(WEND_\w+)", body, re.M):
            yield f'printf("enum {enum}.{name} is %d\\n", (int){name});'
    for struct, body in re.findall(r"^struct (\w+) \{(.*?)^\};", code, re.M | re.S):
        fields = [split_declaration(text) for text in body.split(";")[:-1]]
        for kind, name in fields:
            offset = f"offsetof(struct {struct}, {name})"
            yield f'printf("struct {struct}.{name} is {kind} at %zu\\n", {offset});'
        # Only a struct that begins with its size may grow, and each new field must change that.
        if fields[0] == ("size_t", "size"):
            last = fields[-1][1]
            end = f"offsetof(struct {struct}, {last}) + sizeof((struct {struct}){{0}}.{last})"
            fault = f"struct {struct} ends in padding, where a later field would go unnoticed"
            yield f'_Static_assert({end} == sizeof(struct {struct}), "{fault}");'
        else:
            yield f'printf("struct {struct} has %zu bytes\\n", sizeof(struct {struct}));'


def layout_facts(code, compiler):
    source = "\n".join([
        "#include <stdio.h>",
        *(f'#include "{header}"' for header in HEADERS),
        "int main(void) {", *layout_statements(code), "}\n",
    ])
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "layouts"
        includes = [f"-I{path}" for path in INCLUDES]
        subprocess.run([*compiler, *includes, "-x", "c", "-", "-o", program],
                       input=source, text=True, check=True)
        return subprocess.check_output([program], text=True).splitlines()


def symbol_facts(library):
    is_static = library.suffix == ".a"
    name = library.name.split(".")[0]
    listing = subprocess.check_output(
        ["nm", "--defined-only", "--extern-only" if is_static else "--dynamic", library], text=True)
    symbols = set(re.findall(r"^\w+ \w (\S+)$", listing, re.M))
    if not is_static:
        # The linker's own marks, which show once a sanitizer refers to them.
        symbols = {each for each in symbols if not each.startswith(("__start_", "__stop_"))}
    strays = sorted(symbol for symbol in symbols if not symbol.startswith("wend_"))
    if strays:
        sys.exit(f"{library.name} exports names that are not Wend's to take: {' '.join(strays)}")
    facts = {f"symbol {symbol} is in {name}" for symbol in symbols}
    if not is_static:
        headers = subprocess.check_output(["objdump", "-p", library], text=True)
        facts.add("soname " + re.search(r"SONAME +(\S+)", headers)[1])
    return facts


def find_facts(libraries, compiler):
    code = "\n".join(map(code_of, HEADERS))
    functions = set(function_facts(code))
    facts = {*functions, *macro_facts(code), *layout_facts(code, compiler)}
    # A library's two forms are made from one object, so they have the same symbols.
    symbols = set().union(*map(symbol_facts, libraries))
    declared = sorted(re.match(r"function (\w+)", fact)[1] for fact in functions)
    exported = sorted(fact.split()[1] for fact in symbols if fact.startswith("symbol"))
    if declared != exported:
        sys.exit("each declared function must be in exactly one library, and no other: "
                 + " ".join(name for name in {*declared, *exported}
                            if declared.count(name) != exported.count(name)))
    return facts | symbols


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--extend", action="store_true")
    parser.add_argument("--libraries", nargs="+", type=Path, required=True)
    parser.add_argument("compiler", nargs="+")
    given = parser.parse_args()
    facts = find_facts(given.libraries, given.compiler)
    recorded = set(RECORD.read_text().splitlines()) if RECORD.exists() else set()
    if given.extend:
        recorded |= facts
        RECORD.write_text("".join(f"{fact}\n" for fact in sorted(recorded)))
    for fact in sorted(recorded - facts):
        print(f"no longer true, which breaks programs that were built earlier: {fact}")
    for fact in sorted(facts - recorded):
        print(f"new; record it with `ninja -C build extend-abi`: {fact}")
    sys.exit(facts != recorded)


main()
