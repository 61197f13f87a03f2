"""The shape of the tree and of the library: test_layout.py SHARED_LIBRARY RUNTIME_PROGRAM."""

import graphlib
import json
import re
import subprocess
import sys
import unittest
from collections import Counter, defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LIBRARY, RUNTIME = sys.argv.pop(1), sys.argv.pop(1)
BUILD = Path(LIBRARY).resolve().parent.parent
MOST_SOURCES = 16
LAYERS = [
    "runtime",
    "numerics",
    "formats",
    "field",
    "physics",
    "surrogate",
    "monitoring",
    "scan",
    "planning",
]
# Each library's header, and how many files may include it.
WRAPPERS = {
    **dict.fromkeys(("hdf5.h", "csv.h", "jansson.h", "fast_float/fast_float.h", "expat.h"), 1),
    **dict.fromkeys(("libqhull_r/libqhull_r.h", "zlib.h", "lz4.h", "lzma.h", "tiffio.h"), 1),
    "cuda_runtime.h": 1,
    "lapacke.h": 1,
    "zip.h": 1,
    "dlfcn.h": 2,
    "pthread.h": 3,
    "cblas.h": 3,
}


def includes(folder):
    for path in sorted((ROOT / folder).rglob("*.[ch]*")):
        for name in re.findall(r'^#include [<"](.+)[>"]', path.read_text(), re.MULTILINE):
            yield path.relative_to(ROOT / folder), name


def symbols(*arguments):
    text = subprocess.run(["nm", "-D", *arguments], capture_output=True, text=True, check=True)
    return {line.split()[-1].split("@")[0] for line in text.stdout.splitlines()}


def calls(folders):
    """For each source file, those whose functions or data it uses, by its objects' symbols."""
    defined, needed = {}, defaultdict(set)
    sources = {
        entry["output"]: name
        for entry in json.loads((BUILD / "compile_commands.json").read_text())
        if (source := (BUILD / entry["file"]).resolve()).is_relative_to(ROOT)
        and (name := source.relative_to(ROOT)).parts[0] in folders
    }
    built = [name for name in sources if (BUILD / name).exists()]
    text = subprocess.run(
        ["nm", "-gPA", *built], cwd=BUILD, capture_output=True, text=True, check=True
    )
    for name, symbol, kind, *_ in map(str.split, text.stdout.splitlines()):
        source = sources[name.removesuffix(":")]
        if kind == "U":
            needed[source].add(symbol)
        elif source.name != "without_hdf5.c":  # it stands in for later layers, in libisitl-runtime
            defined[symbol] = source
    return {
        source: {defined[symbol] for symbol in wanted if symbol in defined} - {source}
        for source, wanted in needed.items()
    }


class Layout(unittest.TestCase):
    def test_every_folder_is_a_known_layer(self):
        folders = {path.name for path in (ROOT / "lib").iterdir() if path.is_dir()}
        self.assertEqual(folders, set(LAYERS))

    def test_a_layer_includes_only_earlier_ones(self):
        for path, name in includes("lib"):
            self.assertNotIn("..", name, path)
            if name.split("/")[0] in LAYERS:
                own, other = LAYERS.index(path.parts[0]), LAYERS.index(name.split("/")[0])
                self.assertLessEqual(other, own, f"{path} includes {name}")

    def test_no_files_call_each_other_in_a_circle(self):
        graph = calls({"lib", "tools"})
        self.assertIn(Path("tools/options.c"), graph[Path("tools/main.c")])
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as cycle:
            self.fail(" is called by ".join(map(str, cycle.args[1])))

    def test_a_layer_calls_only_earlier_ones(self):
        for source, called in calls({"lib"}).items():
            for other in called:
                self.assertLessEqual(
                    LAYERS.index(other.parts[1]), LAYERS.index(source.parts[1]), (source, other)
                )

    def test_no_folder_is_crowded(self):
        counts = Counter(
            path.parent
            for folder in ("lib", "tools", "tests")
            for path in (ROOT / folder).rglob("*")
            if path.suffix in (".c", ".cpp", ".cu", ".py")
        )
        self.assertEqual({f: n for f, n in counts.items() if n > MOST_SOURCES}, {})

    def test_each_dependency_has_its_wrappers(self):
        found = {header: set() for header in WRAPPERS}
        for path, name in includes("lib"):
            found.get(name, set()).add(path.as_posix())
        for header, files in found.items():
            self.assertIn(len(files), range(1, WRAPPERS[header] + 1), f"{header}: {files}")

    def test_users_of_the_library_see_only_public_headers(self):
        for folder in ("tools", "examples", "include"):
            for path, name in includes(folder):
                self.assertNotIn(name.split("/")[0], [*LAYERS, ".."], path)

    def test_the_exports_are_the_public_functions(self):
        headers = "".join(path.read_text() for path in (ROOT / "include/isitl").iterdir())
        declared = set(re.findall(r"^ISITL_API [^(;]*?(isitl_\w+)\(", headers, re.MULTILINE))
        exported = {name for name in symbols("--defined-only", LIBRARY) if name[0] not in "_I"}
        self.assertEqual(exported, declared)

    def test_the_exports_and_the_library_have_versions(self):
        text = subprocess.run(
            ["objdump", "-pT", LIBRARY], capture_output=True, text=True, check=True
        )
        self.assertRegex(text.stdout, r"SONAME +libisitl\.so\.\d+\n")
        self.assertEqual(
            re.findall(r"(?<!ISITL_0\.\d) +isitl_\w+", re.sub(" +", " ", text.stdout)), []
        )

    def test_the_runtime_needs_no_files_threads_or_blas(self):
        needed = " ".join(symbols("--undefined-only", RUNTIME))
        self.assertIn("exp", needed)
        self.assertNotRegex(needed, r"H5|cblas|pthread_create|\bf?open")


if __name__ == "__main__":
    unittest.main(verbosity=2)
