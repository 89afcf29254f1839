"""What halo's C headers declare, as clang parses them."""

import json
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Node = dict[str, Any]

# These stand for the headers of a build and of an MPI, so that the result depends on neither.
STAND_INS = {
    "halo/version.h": "",
    "mpi.h": "".join(f"typedef int MPI_{name};\n" for name in ("Comm", "Datatype", "Op", "Status")),
}


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str  # as clang prints it, but `int x[]` is "int *[]"
    optional: bool


@dataclass(frozen=True)
class Function:
    name: str
    header: str  # from the top of the repository
    comment: str
    result: str
    parameters: list[Parameter]
    exported: bool
    variadic: bool


@dataclass(frozen=True)
class Constants:
    """An enumeration, or one macro whose value is an integer."""

    name: str
    header: str
    comment: str
    values: dict[str, int]


@dataclass(frozen=True)
class Declarations:
    functions: list[Function]
    enumerations: list[Constants]
    macros: list[Constants]


def comment_text(body: str) -> str:
    """What lies between a comment's delimiters, without the margin."""
    return re.sub(r"^ \* ?", "", body, flags=re.MULTILINE).strip()


def file_comment(header: Path) -> str:
    """The text of a header's @file comment."""
    return comment_text(header.read_text().partition("@file")[2].partition("*/")[0])


def children(node: Node, kind: str) -> list[Node]:
    return [child for child in node.get("inner", []) if child.get("kind") == kind]


class Source:
    """Preprocessed C, with its comments and line markers. clang's tree holds offsets into it, in bytes."""

    def __init__(self, text: bytes) -> None:
        self.text = text
        markers = re.finditer(rb'^# \d+ "(.*)"', text, re.MULTILINE)
        self.markers: list[tuple[int, str]] = [(marker.start(), marker[1].decode()) for marker in markers]

    def header_at(self, offset: int) -> str:
        return next(name for start, name in reversed(self.markers) if start <= offset)

    def comment_before(self, offset: int) -> str:
        """The documentation comment that ends just before the offset, if there is one."""
        before = self.text[:offset].decode().rstrip()
        body = before[before.rfind("/*") :]
        return comment_text(body[3:-2]) if body.startswith("/**") and body[3] != "<" and body.endswith("*/") else ""

    def parameter(self, node: Node) -> Parameter:
        is_array = self.text.startswith(b"]", node["range"]["end"]["offset"])
        optional = bool(children(node, "AnnotateAttr"))
        return Parameter(node["name"], node["type"]["qualType"] + "[]" * is_array, optional)

    def function(self, node: Node) -> Function:
        begin = node["range"]["begin"]["offset"]
        return Function(
            name=node["name"],
            header=self.header_at(begin),
            comment=self.comment_before(begin),
            result=node["type"]["qualType"].partition("(")[0].strip(),
            parameters=[self.parameter(child) for child in children(node, "ParmVarDecl")],
            exported=bool(children(node, "VisibilityAttr")),
            variadic=node.get("variadic", False),
        )

    def enumeration(self, typedef: Node, enum: Node) -> Constants:
        values, value = {}, -1
        for member in children(enum, "EnumConstantDecl"):
            given = children(member, "ConstantExpr")
            value = int(given[0]["value"]) if given else value + 1
            values[member["name"]] = value
        begin = typedef["range"]["begin"]["offset"]
        return Constants(typedef["name"], self.header_at(begin), self.comment_before(begin), values)

    def macros(self) -> list[Constants]:
        return [
            Constants(name, self.header_at(line.start()), self.comment_before(line.start()), {name: int(line[2])})
            for line in re.finditer(rb"^#define (HALO_\w+) \(?(-?\d+)\)?$", self.text, re.MULTILINE)
            for name in [line[1].decode()]
        ]


def clang(root: Path, arguments: list[str], text: bytes) -> bytes:
    command = ["clang", "-std=c11", *arguments, "-"]
    return subprocess.run(command, cwd=root, input=text, stdout=subprocess.PIPE, check=True).stdout


def preprocess(root: Path, headers: list[str]) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        for name, text in STAND_INS.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(text)
        flags = ["-Iinclude", "-Isrc", f"-I{folder}", '-DHALO_F08_OPTIONAL=__attribute__((annotate("optional")))']
        includes = "".join(f"#include <{header}>\n" for header in headers)
        return clang(root, ["-E", "-C", "-dD", *flags, "-x", "c"], includes.encode())


def parse(root: Path, headers: list[str]) -> Declarations:
    """halo's declarations in these headers, and in those that they include, in their order."""
    source = Source(preprocess(root, headers))
    # Without its macros the text is plain C. Blanking them keeps the offsets.
    plain = re.sub(rb"^#(define|undef) .*", lambda line: b" " * len(line[0]), source.text, flags=re.MULTILINE)
    tree = json.loads(clang(root, ["-fsyntax-only", "-Xclang", "-ast-dump=json", "-x", "cpp-output"], plain))
    enums = {node["id"]: node for node in children(tree, "EnumDecl")}
    return Declarations(
        functions=[source.function(node) for node in children(tree, "FunctionDecl") if node["name"][:5] == "halo_"],
        enumerations=[
            source.enumeration(node, enums[tag])
            for node in children(tree, "TypedefDecl")
            if node["name"][:5] == "halo_" and (tag := node["inner"][0].get("ownedTagDecl", {}).get("id")) in enums
        ],
        macros=source.macros(),
    )
