"""Writes the public headers' declarations for another language: declare.py OUTPUT HEADER...

OUTPUT ends in .py or .f90. The headers are the one place where the API is written.
"""

import re
import sys
from pathlib import Path
from typing import NamedTuple

# C type: its ctypes name, and its Fortran type.
NUMBERS = {
    "double": ("c_double", "real(c_double)"),
    "float": ("c_float", "real(c_float)"),
    "int32_t": ("c_int32", "integer(c_int32_t)"),
    "int64_t": ("c_int64", "integer(c_int64_t)"),
    "uint8_t": ("c_uint8", "integer(c_int8_t)"),
    "uint64_t": ("c_uint64", "integer(c_int64_t)"),
    "size_t": ("c_size_t", "integer(c_size_t)"),
}

# Pointers to one number. Fortran tells them from arrays, and C does not.
SINGLES = {
    *("size", "peak", "volume", "value", "kind", "triangle_count"),
    *("isitl_field_measure keyhole_depth", "isitl_dataset_images channels"),
    *("isitl_pool_keyhole_interval low", "isitl_pool_keyhole_interval high"),
}


class Variable(NamedTuple):
    name: str
    base: str
    stars: int
    const: bool


class Api:
    def __init__(self, headers: list[Path]) -> None:
        text = re.sub(r"/\*.*?\*/", "", "".join(h.read_text() for h in headers), flags=re.DOTALL)
        self.enums = {
            name: {key: int(number) for key, number in re.findall(r"(ISITL_\w+) = (\d+)", body)}
            for name, body in re.findall(r"typedef enum (\w+) \{(.*?)\}", text, re.DOTALL)
        }
        self.enums["isitl_status"] = {
            key: int(number) for key, number in re.findall(r"X\((ISITL_\w+), (\d+),", text)
        }
        bodies = ",".join(re.findall(r"^enum \{(.*?)\}", text, re.DOTALL | re.MULTILINE))
        self.constants = dict(re.findall(r"(ISITL_\w+) = ([\d +*]*\d)", bodies))
        self.functions = [
            (self.variable(head), [self.variable(p) for p in tail.split(",") if p != "void"])
            for head, tail in re.findall(r"^ISITL_API ([^(;]+)\(([^;]*)\);", text, re.MULTILINE)
        ]

    def variable(self, text: str) -> Variable:
        words = [word for word in re.findall(r"\w+", text.split("[")[0]) if word != "const"]
        base = "int32_t" if words[0] in self.enums else words[0]
        return Variable(words[1], base, text.count("*") + text.count("["), "const " in text)


def python_type(variable: Variable) -> str:
    if variable.base == "char" and variable.stars == 1:
        return "ctypes.c_char_p"
    if variable.stars or variable.base.endswith("_fn"):
        return "ctypes.c_void_p"
    return "None" if variable.base == "void" else f"ctypes.{NUMBERS[variable.base][0]}"


def python(api: Api) -> list[str]:
    lines = ['"""Generated from the C headers."""', "", "import ctypes", "import enum", ""]
    lines += [f"{name.removeprefix('ISITL_')} = {value}" for name, value in api.constants.items()]
    for name, members in api.enums.items():
        title = name.removeprefix("isitl_").title().replace("_", "")
        lines += ["", "", f"class {title}(enum.{'IntFlag' if 'flag' in name else 'IntEnum'}):"]
        lines += [f'    """`{name}`, whose C header says what each member means."""', ""]
        prefix = f"ISITL_({name[6:].upper()}_|{name.split('_')[1].upper()}_|RESULT_|ERROR_)?"
        lines += [f"    {re.sub(prefix, '', key)} = {number}" for key, number in members.items()]
    lines += [
        "",
        "",
        "FUNCTIONS: dict[str, list[type | None]] = {  # the result, then the arguments",
    ]
    for result, parameters in api.functions:
        lines.append(
            f'    "{result.name}": [{", ".join(map(python_type, [result, *parameters]))}],'
        )
    return [*lines, "}"]


def fortran_type(function: str, variable: Variable) -> str:
    name, base, stars, const = variable
    if base.endswith("_fn"):
        return f"type(c_funptr), value :: {name}"
    if not stars:
        return f"{NUMBERS[base][1]}, value :: {name}"
    if base == "isitl_error":
        return f"type(isitl_error), optional :: {name}"
    if stars == 2:
        return f"type(c_ptr){', intent(in)' * const} :: {name}{'(*)' * const}"
    if base not in (*NUMBERS, "char"):
        return f"type(c_ptr), value :: {name}"
    kind = "character(kind=c_char)" if base == "char" else NUMBERS[base][1]
    single = name in SINGLES or f"{function} {name}" in SINGLES
    return f"{kind}{', intent(in)' * const}, optional :: {name}{'' if single else '(*)'}"


def fortran(api: Api) -> list[str]:
    numbers = {k: v for members in (api.constants, *api.enums.values()) for k, v in members.items()}
    # Fortran ignores case, so a constant that is spelled as a function or a type gets a suffix.
    taken = {result.name for result, _ in api.functions} | {"isitl_error"}
    lines = [
        f"  integer(c_int32_t), parameter :: {name}{'_ENUM' * (name.lower() in taken)} = {value}"
        for name, value in numbers.items()
    ]
    lines += ["", "  interface"]
    for result, parameters in api.functions:
        kind = "subroutine" if (result.base, result.stars) == ("void", 0) else "function"
        names = ", &\n        ".join(p.name for p in parameters)
        lines += [f"    {kind} {result.name}({names}) bind(C)", "      import"]
        lines += [f"      {fortran_type(result.name, p)}" for p in parameters]
        if kind == "function":
            returned = "type(c_ptr)" if result.stars else NUMBERS[result.base][1]
            lines.append(f"      {returned} :: {result.name}")
        lines.append(f"    end {kind}")
    frame = (Path(__file__).parent / "fortran" / "isitl.f90.in").read_text()
    return frame.replace("@DECLARATIONS@", "\n".join([*lines, "  end interface"])).splitlines()


if __name__ == "__main__":
    output = Path(sys.argv[1])
    write = python if output.suffix == ".py" else fortran
    output.write_text("\n".join(write(Api([Path(name) for name in sys.argv[2:]]))) + "\n")
