"""Describes the C header in the form in which dotnet/checks/Interop.cs describes the assembly."""

import re

from engines import ENGINES, execute, header_code

# A pointer stands for itself, so nothing here needs marshalling: no bool, string or delegate.
PLAIN_TYPES = {
    "void": "Void", "bool": "Byte", "char": "Byte", "int": "Int32", "double": "Double",
    "size_t": "UIntPtr", "uint16_t": "UInt16", "int32_t": "Int32", "uint32_t": "UInt32",
    "int64_t": "Int64", "uint64_t": "UInt64",
}
# The other structs' names begin with Native.
NAMES = {
    "point": "Point", "pose": "DrawnPose", "sample": "Sample", "waypoint": "Waypoint",
    "role": "Role", "state": "ClientState", "status": "PathStatus", "reason": "PathReason",
    "leg_kind": "LegKind", "shape_kind": "ShapeKind", "hit": "HitKind", "refusal": "RefusalCode",
    "event_type": "EventType", "client_flag": "ClientFlags",
}


def pascal_case(name):
    return name.title().replace("_", "")


def name_of(name):
    return NAMES.get(name, f"Native{pascal_case(name)}")


def type_of(declared):
    name = re.sub(r"\b(const|struct|enum)\b|[\s*]", "", declared)
    if name == "wend_client":
        return "ClientHandle"
    pointee = PLAIN_TYPES.get(name) or name_of(name.removeprefix("wend_"))
    return pointee + "*" * declared.count("*")


def declarations(text, separator):
    """Each declaration's type and name."""
    return [re.fullmatch(r"(.*[ *])(\w+)", part.strip()).groups()
            for part in text.split(separator) if part.strip()]


def functions():
    prototypes = re.findall(r"^([\w ]+[ *])(wend_\w+)\((.*?)\);", header_code(), re.S | re.M)
    found = {name: [type_of(result), *(type_of(kind) for kind, _ in declarations(parameters, ","))]
             for result, name, parameters in prototypes}
    # ClientHandle itself is made from the one and released by the other.
    found["wend_client_create"][0] = found["wend_client_destroy"][1] = "IntPtr"
    return found


def enums():
    found = {}
    for name, body in re.findall(r"enum wend_(\w+) \{(.*?)\};", header_code(), re.S):
        found[name_of(name)] = {pascal_case(member): int(value) for member, value
                                in re.findall(r"WEND_[A-Z]+_(\w+) = (\d+)", body)}
    # Object is a type's name in .NET.
    found["HitKind"]["WorldObject"] = found["HitKind"].pop("Object")
    return found


def structs(folder):
    """The sizes and offsets are the C compiler's."""
    fields = {name: declarations(body, ";")
              for name, body in re.findall(r"struct wend_(\w+) \{(.*?)\};", header_code(), re.S)}
    values = []
    for name in fields:
        values.append(f"sizeof(struct wend_{name})")
        values += [f"offsetof(struct wend_{name}, {field})" for _, field in fields[name]]
    prints = "".join(f'printf("%zu ", {value});\n' for value in values)
    (folder / "layout.c").write_text(
        f"#include <stdio.h>\n#include <wend/client.h>\nint main(void) {{\n{prints}}}\n")
    execute("gcc", "-I", ENGINES / "linux/sdk/include", "layout.c", "-o", "layout", cwd=folder)
    numbers = map(int, execute(folder / "layout").split())
    return {name_of(name): {
        "size": next(numbers),
        "fields": [[pascal_case(field), type_of(kind), next(numbers)] for kind, field in members],
    } for name, members in fields.items()}
