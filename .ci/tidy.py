"""Runs clang-tidy once on every C file: tidy.py BUILD_FOLDER.

The build compiles a vector source once per variant. This keeps one command for each file.
"""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def main(build: Path) -> int:
    entries = json.loads((build / "compile_commands.json").read_text())
    first = {entry["file"]: entry for entry in reversed(entries) if entry["file"].endswith(".c")}
    folder = build / "tidy"
    folder.mkdir(exist_ok=True)
    (folder / "compile_commands.json").write_text(json.dumps(list(first.values())))

    def fails(name: str) -> bool:
        command = ["clang-tidy-22", "--quiet", "-p", str(folder), str((build / name).resolve())]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            print(done.stdout, done.stderr)
        return done.returncode != 0

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = sum(pool.map(fails, first))
    print(f"clang-tidy: {failures} of {len(first)} files have findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
