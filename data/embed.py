"""Writes text files as a list of C string literals: embed.py OUTPUT FILE..."""

import sys
from pathlib import Path


def literal(path: Path) -> str:
    """Octal escapes throughout, so that no character means anything to the compiler."""
    return '"' + "".join(f"\\{byte:03o}" for byte in path.read_bytes()) + '",\n'


if __name__ == "__main__":
    Path(sys.argv[1]).write_text("".join(literal(Path(name)) for name in sys.argv[2:]))
