"""header_assertions.py HEADER...: prints C that compiles only beside headers that keep these.

Constants keep their values, members their offsets and types, and functions their prototypes.
Structures and enums may have grown at their ends.
"""
import re
import sys
from pathlib import Path


def require(condition, name):
    print(f'_Static_assert({condition}, "{name} has changed");')


def check_enum(body):
    print("enum {" + body.replace("RSAUTL_", "OLD_RSAUTL_") + "};")
    for name in re.findall(r"RSAUTL_\w+", body):
        require(f"(int){name} == (int)OLD_{name}", name)


def check_structure(name, body):
    print(f"typedef struct {{{body}}} old_{name};")
    for declaration in body.split(";")[:-1]:
        member = re.search(r"(\w+)(\)\(|\[|$)", declaration).group(1)
        types = ", ".join(f"__typeof__(&(({t} *)0)->{member})" for t in (name, "old_" + name))
        require(f"offsetof({name}, {member}) == offsetof(old_{name}, {member}) && "
                f"__builtin_types_compatible_p({types})", f"{name}.{member}")


print("#include <stddef.h>")
for path in map(Path, sys.argv[1:]):
    print(f"#include <rsautl/{path.name}>")
    text = re.sub(r"/\*.*?\*/|#ifdef __cplusplus.*?#endif", "", path.read_text(), flags=re.S)
    for name, value in re.findall(r"#define (\w+) +([(\dU].*)", text):
        require(f"{name} == {value}", name)
    text = re.sub(r"^#.*", "", text, flags=re.M)
    definition = re.compile(r"typedef (enum|struct) (\w+) \{(.*?)\} \w+;", re.S)
    for kind, name, body in definition.findall(text):
        if kind == "enum":
            check_enum(body)
        else:
            check_structure(name, body)
    # C allows a declaration to be repeated only with the same type.
    print(definition.sub("", text))
