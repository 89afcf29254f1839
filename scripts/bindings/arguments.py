"""How Fortran declares each of C's parameters and results."""

import re
from dataclasses import dataclass

from bindings.headers import Function, Parameter

ANY = "type(*), dimension(..)"
ADDRESS = "type(c_ptr), value"

# What C passes by value. Enumerations are `int`.
VALUES = {
    "int": "integer(c_int)",
    "int64_t": "integer(c_int64_t)",
    "size_t": "integer(c_size_t)",
    "double": "real(c_double)",
}
HANDLES = ("halo_context", "halo_grid", "halo_plan", "halo_field", "halo_request", "halo_update")

# The types of src/fortran/types.f90, by the shim's pointers to them.
STRUCTURES = {
    "halo_context *const *": "type(halo_context), intent(in)",
    "halo_grid *const *": "type(halo_grid), intent(in)",
    "const halo_f08_plan *": "type(halo_plan), intent(in)",
    "const halo_f08_field *": "type(halo_field), intent(in)",
    "const halo_f08_view *": "type(halo_view), intent(in)",
    "halo_f08_plan *": "type(halo_plan), intent({written})",
    "halo_f08_field *": "type(halo_field), intent({written})",
    "halo_f08_view *": "type(halo_view), intent({written})",
    "halo_request **": "type(halo_request), intent({written})",
    "halo_f08_pending_request *": "type(halo_request), intent(inout)",
    "halo_update **": "type(halo_update), intent({written})",
    "halo_f08_pending_update *": "type(halo_update), intent(inout)",
    "halo_stale *": "type(halo_stale), intent({written})",
    "const halo_f08_int *": "type(*), intent(in)",
}

# Arrays for which NULL means something that Fortran needs to say. They are passed by c_loc().
NULLABLE = {("halo_field_add_direction", "components")}


@dataclass(frozen=True)
class Argument:
    declaration: str
    shape: str = ""
    on_device: bool = False


# See src/fortran/shim/parameters.h.
DESCRIPTORS = {
    "const halo_f08_descriptor *": Argument(f"{ANY}, intent(in)"),
    "const halo_f08_variable *": Argument(f"{ANY}, intent(inout)"),
    "const halo_f08_read_array *": Argument(f"{ANY}, intent(in)", on_device=True),
    "const halo_f08_written_array *": Argument(f"{ANY}, intent(inout)", on_device=True),
    "const halo_f08_kept_array *": Argument(f"{ANY}, intent(inout), target", on_device=True),
    "const halo_f08_text *": Argument("character(kind=c_char, len=*), intent(inout)"),
    "const halo_f08_name *": Argument("character(kind=c_char, len=*), intent(in)"),
    "const halo_f08_field_list *": Argument("type(halo_field), dimension(..), intent(in)"),
    "const halo_f08_request_list *": Argument("type(halo_request), intent(inout)", "(:)"),
}


def takes_descriptors(function: Function) -> bool:
    return any(parameter.type in DESCRIPTORS for parameter in function.parameters)


def needs_shim(function: Function) -> bool:
    """Fortran cannot make C's views or MPI's handles, nor call a function that is variadic."""
    types = [function.result, *(parameter.type for parameter in function.parameters)]
    return function.variadic or any(re.search(r"\b(halo_view|MPI_\w+)\b", c_type) for c_type in types)


@dataclass(frozen=True)
class Rules:
    enumerations: frozenset[str]
    public: bool = False  # programs see the interface
    plain: bool = False  # for a compiler with neither descriptors nor optional arguments to C

    def value(self, c_type: str) -> str | None:
        """The Fortran type that holds a number, a handle or an address; None for any other."""
        c_type = c_type.removeprefix("const ").removesuffix("const")
        if c_type in ("void *", "char *", *(f"{handle} *" for handle in HANDLES)):
            return "type(c_ptr)"
        return VALUES.get("int" if c_type in self.enumerations else c_type)

    def result(self, function: Function) -> str:
        """Empty for a subroutine."""
        if function.result == "void":
            return ""
        if found := "type(halo_view)" if function.result == "halo_f08_view" else self.value(function.result):
            return found
        raise ValueError(f"{function.name} returns {function.result}, for which {__file__} has no rule")

    def argument(self, function: Function, parameter: Parameter) -> Argument:
        if self.plain and parameter.type in DESCRIPTORS:
            return Argument("type(descriptor), intent(in)")
        by_address = parameter.optional or parameter.type == "const halo_f08_int *"
        if (self.plain and by_address) or (function.name, parameter.name) in NULLABLE:
            return Argument(ADDRESS)
        found = self.required_argument(parameter.type)
        if not found:
            raise ValueError(f"{function.name} takes {parameter.type}, for which {__file__} has no rule")
        return Argument(found.declaration + ", optional" * parameter.optional, found.shape, found.on_device)

    def required_argument(self, c_type: str) -> Argument | None:
        # C leaves its outputs alone when it fails, and the module's procedures rely on that.
        written = "out" if self.public else "inout"
        if c_type in DESCRIPTORS:
            return DESCRIPTORS[c_type]
        if c_type in STRUCTURES:
            return Argument(STRUCTURES[c_type].format(written=written))
        if c_type == "const char *":
            return Argument("character(kind=c_char), intent(in)", "(*)")
        if c_type == "const void *":  # the module holds indices, and the bits of an element, in these
            return Argument("integer(c_int64_t), intent(in)", "(*)")
        if value := self.value(c_type):
            return Argument(f"{value}, value")
        pointee, _, brackets = c_type.rpartition("*")
        pointee = pointee.strip()
        if not (element := self.value(pointee)):
            return None
        only_read = pointee.endswith("const") if "*" in pointee else pointee.startswith("const")
        return Argument(f"{element}, intent({'in' if only_read else written})", "(*)" if brackets else "")
