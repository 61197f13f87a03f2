"""Checks the public constants against a frozen list: constants.py [--update] INCLUDE_FOLDER LIST.

A program compiles in every enumerator and numeric macro that it uses, and sizes its buffers by
some. The library's debug information shows few of them, so the C compiler is asked for them here.
A changed or removed one fails. --update only adds new ones to the list.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def compiler(include: Path, source: str, *flags: str) -> str:
    command = ["cc", f"-I{include}", "-xc", "-", *flags]
    return subprocess.check_output(command, input=source, text=True)


def constants(include: Path) -> dict[str, int]:
    headers = "".join(f"#include <isitl/{h.name}>\n" for h in sorted(include.glob("isitl/*.h")))
    # After preprocessing, the only names in capitals that are left are enumerators.
    names = set(re.findall(r"\bISITL_\w+", compiler(include, headers, "-E", "-P")))
    macros = compiler(include, headers, "-E", "-dM")
    names |= set(re.findall(r"^#define (ISITL_\w+) (?:[-(\d]|ISITL_)", macros, re.MULTILINE))
    lines = "".join(f'printf("{name} %lld\\n", (long long)({name}));' for name in names)
    with tempfile.TemporaryDirectory() as folder:
        program = f"{folder}/constants"
        source = f"{headers}#include <stdio.h>\nint main(void) {{ {lines} }}"
        compiler(include, source, "-o", program)
        return parse(subprocess.check_output([program], text=True))


def parse(text: str) -> dict[str, int]:
    return {name: int(value) for name, value in map(str.split, text.splitlines())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true")
    parser.add_argument("include", type=Path)
    parser.add_argument("list", type=Path)
    arguments = parser.parse_args()
    frozen, now = parse(arguments.list.read_text()), constants(arguments.include)
    changes = [
        f"{name} was {value}, and is now {now.get(name, 'removed')}"
        for name, value in frozen.items()
        if now.get(name) != value
    ]
    if changes:
        sys.exit("\n".join([*changes, "The ABI has changed: see the policy in docs/embedding.md"]))
    if arguments.update:
        arguments.list.write_text("".join(f"{name} {now[name]}\n" for name in sorted(now)))
    elif added := sorted(now.keys() - frozen.keys()):
        print(f"Not frozen until .ci/abi --update is run: {', '.join(added)}")
    print(f"The {len(frozen)} constants of {arguments.list} are unchanged")


if __name__ == "__main__":
    main()
