"""A typed value is never another value: test_cli_options.py PROGRAM."""

import subprocess
import unittest
from pathlib import Path

from program import ProgramTest

STORED = Path(__file__).resolve().parents[1] / "stored"
SIMULATE = "simulate --material 316L"
TRACK = {"power": "100", "speed": "0.8", "spot": "70um", "cell": "15um"}
PREDICT = "predict 316L --power 200 --speed 0.8 --spot 80um"
DEPTH = f"{STORED}/depth-model-1.h5 {STORED}/frames.h5"


def simulate(folder="none", **changes):
    options = " ".join(f"--{name} {value}" for name, value in (TRACK | changes).items())
    return f"{SIMULATE} {options} -o {folder}"


class Options(ProgramTest):
    def test_a_comma_that_may_be_part_of_a_number_is_refused(self):
        for name, value in (
            ("speed", "1,200mm/s"),
            ("power", "1,000"),
            ("power", "500,1,200W"),
            ("power", "10,000"),
            ("source-depth", "0,05mm"),
        ):
            self.refused(simulate(**{name: value}), 2, "could be one number or two")
        self.refused("measure none.h5 --levels 1,658", 2, "could be one number or two")

    def test_a_bare_number_beside_one_with_a_unit_is_refused(self):
        self.refused(simulate(preheat="300,500C"), 2, "300C or 300K")
        self.refused(simulate(power="0.2:0.4kW:3"), 2, "0.2kW or 0.2W")
        self.refused(simulate(power="0.2kW,0.4"), 2, "0.4kW or 0.4W")
        self.refused(simulate(absorptivity="1,35%"), 2, "its own unit")
        self.refused("map 316L --spot 80um --speed 1:1600mm/s", 2, "1mm/s or 1m/s")
        self.refused("solve 316L --spot 80um --power 0.1:0.3kW", 2, "0.1kW or 0.1W")
        self.refused("measure none.h5 --levels 1400,1500C", 2, "1400C or 1400K")

    def test_lists_with_one_meaning_are_taken(self):
        for index, (name, value, column, expected) in enumerate(
            (
                ("power", "50,100", "power (W)", [50, 100]),
                ("power", "100,150W", "power (W)", [100, 150]),
                ("power", "0.1kW:0.2kW:3", "power (W)", [100, 150, 200]),
                ("speed", "1m/s,200mm/s", "speed (m/s)", [1, 0.2]),
                ("preheat", "300K,500C", "preheat (K)", [300, 773.15]),
                ("source-depth", "0,30um", "source_depth (m)", [0, 30e-6]),
            )
        ):
            self.run_ok(simulate(f"list{index}", **{name: value}))
            values = [float(row[column]) for row in self.rows(f"list{index}/runs.csv")]
            self.assertEqual(values, expected)

    def test_a_cell_larger_than_the_pool_is_refused(self):
        for cell in ("0.005", "0.5mm"):
            self.refused(simulate(cell=cell), 1, "cannot resolve", "as in 5um")
            self.refused(f"{PREDICT} --cell {cell} -o field.h5", 1, "wider than the whole field")

    def test_an_option_with_no_effect_is_an_error(self):
        for line in (
            f"{PREDICT} --cell 2um",
            f"{PREDICT} --cell 2um -o pool.obj",
            f"{PREDICT} --clamp",
            "predict 316L --table none.csv --clamp",
            "measure none.h5 --backend reference",
            "info 316L --backend reference",
            simulate(seed=2),
            simulate(seed=2, physics="fluid"),
            f"depth predict {DEPTH} --grid window",
            f"depth predict {DEPTH} --frame 1",
            f"depth evaluate {DEPTH} --frame 1",
            "train none.csv -o m.h5 --recipe paper --modes 3",
        ):
            self.refused(line, 2, "would have no effect")
        self.refused("export 316L -o m.bin --name mine", 2, "is a blob")

    def test_an_option_in_place_of_a_files_value_gets_a_note(self):
        self.run_ok(simulate("one"))
        self.run_ok("depth frames one/runs.csv -o own.h5")
        line = "depth predict 316L own.h5"
        self.assertIn("pixels of 5 um", self.run_ok(f"{line} --pixel 5.5um").stderr)
        self.assertEqual(
            self.run_ok(f"{line} --heading 3").stderr.count("given heading is used"), 1
        )
        self.assertNotIn("note", self.run_ok(f"{line} --pixel 5um --heading 0").stderr)

    def test_an_exported_array_compiles_or_is_refused(self):
        for name in ("int", "class", "bool", "size_t", "NULL", "main", "exp", "y1", "printf"):
            self.refused(f"export 316L -o m.c --name {name}", 2, "reserved")
        for name in ("linux", "_Bool", "__x", "isitl_version"):
            self.refused(f"export 316L -o m.c --name {name}", 2, "reserved")
        for name in ("316L", "my-model", "mod\u00e8le"):
            self.refused(f"export 316L -o m.c --name {name}", 2, "not a C identifier")
        for name in ("model", "steel316L", "integer"):
            self.run_ok(f"export {STORED}/model-1.h5 -o m.c --name {name}")
            subprocess.run(["cc", "-Werror", "-fsyntax-only", "m.c"], cwd=self.folder, check=True)


if __name__ == "__main__":
    unittest.main(verbosity=2)
