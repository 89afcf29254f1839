"""The text of Fortran modules."""

import re
import textwrap
from collections.abc import Iterable
from itertools import groupby

from bindings.arguments import Rules
from bindings.headers import Constants, Function

WIDTH = 120
INDENT = "    "
NOTICE = "! Generated from the C headers by scripts/fortran-interfaces. Do not edit."

# The module that each kind or type comes from.
ORIGINS = {
    r"c_\w+": ", intrinsic :: iso_c_binding",
    r"descriptor": " halo_f08_plain_descriptor",
    r"halo_\w+": " halo_f08_types",
}


def statement(depth: int, text: str) -> list[str]:
    """One statement, continued after a comma or before `bind` where it is too long."""
    first, *pieces = re.split(r"(?<!bind\(C,)(?<=,) | (?=bind\()", text)
    lines = [INDENT * depth + first]
    for piece in pieces:
        if len(f"{lines[-1]} {piece} &") <= WIDTH:
            lines[-1] += f" {piece}"
        else:
            lines[-1] += " &"
            lines.append(INDENT * (depth + 1) + piece)
    return lines


def documentation(depth: int, text: str) -> list[str]:
    """A comment for Doxygen. A paragraph of commands, such as @param, keeps its lines."""
    lines: list[str] = []
    for paragraph in text.split("\n\n"):
        filled = textwrap.wrap(paragraph, WIDTH - len(f"{INDENT * depth}!! "), break_on_hyphens=False)
        lines += ["", *(paragraph.splitlines() if paragraph.startswith("@") else filled)]
    return [f"{INDENT * depth}{'!!' if i else '!>'} {line}".rstrip() for i, line in enumerate(lines[1:])]


def kinds_and_types(declarations: Iterable[str]) -> list[str]:
    return sorted(set(re.findall(r"[(=](c_\w+|halo_\w+|descriptor)\b", " ".join(declarations))))


def fortran_name(function: Function, rules: Rules) -> str:
    if rules.public:
        return function.name.replace("halo_f08_", "halo_")
    return function.name.replace("halo_f08_", "shim_").replace("halo_", "c_")


def interface(function: Function, rules: Rules) -> list[str]:
    arguments = [(parameter.name, rules.argument(function, parameter)) for parameter in function.parameters]
    result = rules.result(function)
    procedure = f"{'function' if result else 'subroutine'} {fortran_name(function, rules)}"
    names = ", ".join(name for name, _ in arguments)

    lines = documentation(2, function.comment) if rules.public else []
    lines += statement(2, f'{result} {procedure}({names}) bind(C, name="{function.name}")'.strip())
    if imports := kinds_and_types([result, *(argument.declaration for _, argument in arguments)]):
        lines += statement(3, f"import :: {', '.join(imports)}")
    for declaration, alike in groupby(arguments, lambda named: named[1].declaration):
        lines += statement(3, f"{declaration} :: {', '.join(name + argument.shape for name, argument in alike)}")
    # Without the directive, nvfortran refuses an array that has the attribute `device`.
    if on_device := [f"(d) {name}" for name, argument in arguments if argument.on_device and rules.public]:
        lines.append("#ifdef __NVCOMPILER")
        lines += [f"{INDENT * 3}!dir$ ignore_tkr {', '.join(on_device[i:][:6])}" for i in range(0, len(on_device), 6)]
        lines.append("#endif")
    return [*lines, f"{INDENT * 2}end {procedure}"]


def named_constants(constants: Constants) -> list[str]:
    values = ", ".join(f"{name} = {value}" for name, value in constants.values.items())
    return documentation(1, constants.comment) + statement(1, f"integer, parameter :: {values}")


def module(name: str, comment: str, functions: list[Function], constants: list[Constants], rules: Rules) -> str:
    types = [rules.result(function) for function in functions]
    types += [rules.argument(function, each).declaration for function in functions for each in function.parameters]
    imported = kinds_and_types(types)

    lines = [NOTICE, "", *documentation(0, comment), f"module {name}"]
    for pattern, origin in ORIGINS.items():
        if used := [word for word in imported if re.fullmatch(pattern, word)]:
            lines += statement(1, f"use{origin}, only: {', '.join(used)}")
    # Doxygen leaves out the interfaces of a module that is private by default, even those that it makes public.
    lines += [f"{INDENT}implicit none", f"{INDENT}public"]
    if imported:
        lines += statement(1, f"private :: {', '.join(imported)}")
    for group in constants:
        lines += ["", *named_constants(group)]
    if functions:
        bodies = [line for function in functions for line in ["", *interface(function, rules)]]
        lines += ["", f"{INDENT}interface", *bodies[1:], f"{INDENT}end interface"]
    return "\n".join([*lines, f"end module {name}", ""])
