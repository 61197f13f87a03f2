"""isitl simulate --physics fluid: test_cli_fluid.py PROGRAM."""

import json
import subprocess
import time
import unittest
from pathlib import Path

from program import PROGRAM, ProgramTest

FLUID = "simulate --physics fluid --material 316L --speed 0.8 --cell 12um"
SWEEP = f"{FLUID} --spot 70um --power 140:220:5 --duration 240us --snapshots 3 --powder 30um"


class Fluid(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.summary = json.loads(cls.run_ok(f"{SWEEP} -o runs --json").stdout)

    def names(self, folder):
        return sorted(path.name for path in (self.folder / folder).iterdir())

    def test_snapshots_serve_both_kinds_of_model(self):
        self.assertEqual(
            [float(row["time (s)"]) for row in self.rows("runs/runs.csv")[:3]],
            [8e-5, 1.6e-4, 2.4e-4],
        )
        self.assertLess(max(abs(run["mass_error"]) for run in self.summary["snapshots"]), 0.005)
        measured = self.result("measure runs/run0004-003.h5")
        self.assertGreater(measured["keyhole_depth_m"], 25e-6)
        self.run_ok("train runs/runs.csv -o m.h5 --effort 0.02")
        predicted = self.result("predict m.h5 --power 200 --time 240us --powder 30um")
        self.assertAlmostEqual(predicted["depth_m"] / measured["depth_m"], 1, delta=0.15)
        frames = self.result("depth frames runs/runs.csv -o f.h5")
        self.assertEqual((frames["frames"], frames["keyhole_depth"]), (15, True))
        trained = self.result("depth train f.h5 -o d.h5 --effort 0.01")
        self.assertAlmostEqual(trained["melting_point_K"], 1658, delta=30)  # despite hot powder

    def test_a_model_has_a_network_only_if_its_modes_are_too_few(self):
        for option, expected in (("", False), ("--modes 1", True)):
            self.run_ok(f"train runs/runs.csv -o m.h5 --effort 0.02 {option}")
            self.run_ok("export m.h5 -o m.bin")
            section_table = (self.folder / "m.bin").read_bytes()[:512]
            self.assertIn(b"modes\0", section_table)
            self.assertEqual(b"weights\0" in section_table, expected)

    def test_the_three_kinds_of_absorption(self):
        line, shares = f"{FLUID} --spot 70um --power 220 --duration 150us", []
        for index, option in enumerate(("--absorptivity 0.3", "--absorption scaling", "")):
            shares.append(
                self.result(f"{line} {option} -o light{index}")["snapshots"][0]["absorptivity"]
            )
        law = self.result("simulate --material 316L --speed 0.8 --spot 70um --power 220 -o law")
        self.assertAlmostEqual(shares[0], 0.3, delta=0.002)
        self.assertAlmostEqual(shares[1], law["snapshots"][0]["absorptivity"], delta=0.002)
        self.assertGreater(shares[2], 0.42)  # a flat melt takes 0.37

    def test_a_steady_run_reports_its_section(self):
        line = "simulate --physics fluid --material 316L --power 150 --speed 1 --spot 80um"
        (run,) = self.result(f"{line} --cell coarse -o steady")["snapshots"]
        measured = self.result("measure steady/run0001.h5")
        for size in ("length_m", "width_m", "depth_m"):
            self.assertAlmostEqual(measured[size] / run[size], 1, delta=0.1)
        self.assertGreater(run["net_absorptance"], run["optical_absorptivity"])
        self.assertIn("net absorptance", self.run_ok(f"{line} --cell coarse -o shown").stdout)

    def test_a_rings_core_share_is_swept_and_learnt(self):
        line = "simulate --material 316L --speed 0.8 --spot 120um --power 150:250:3 --beam ring"
        self.run_ok(f"{line} --core-share 0:0.6:4 --absorptivity 0.4 --cell 8um -o rings")
        self.assertIn("beam=ring", self.rows("rings/runs.csv")[0]["solver"])
        self.run_ok("train rings/runs.csv --effort 0.02 -o rings.h5")
        hollow, cored = (
            self.result(f"predict rings.h5 --power 200 --core-share {share}") for share in (0, 0.5)
        )
        self.assertGreater(cored["depth_m"], 1.05 * hollow["depth_m"])
        self.assertLess(cored["width_m"], hollow["width_m"])

    def test_a_measured_profile_gives_the_spot(self):
        self.write("beam.csv", "radius (um),intensity\n0,1\n50,1\n")
        line = "simulate --material 316L --speed 0.8 --power 150 --absorptivity 0.4"
        self.run_ok(f"{line} --beam beam.csv -o table")
        self.run_ok(f"{line} --beam top-hat --spot 100um -o hat")
        table, hat = (self.result(f"measure {name}/run0001.h5") for name in ("table", "hat"))
        self.assertAlmostEqual(table["depth_m"] / hat["depth_m"], 1, delta=0.005)
        self.refused(f"{line} --spot 100um --core-share 0.3 -o none", 2, "is for a ring")
        self.refused(f"{line} --spot 100um --wavelength 515nm -o none", 2, "no effect")

    def test_an_interrupted_sweep_resumes(self):
        command = [PROGRAM, *f"{SWEEP} -o again --threads 1".split()]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL) as child:
            while child.poll() is None and not (self.folder / "again/run0002-001.h5.part").exists():
                time.sleep(0.002)
            child.kill()
        self.assertNotIn("runs.csv", self.names("again"))
        self.refused(f"{SWEEP} --seed 2 -o again", 1, "another sweep")
        self.assertIn(self.result(f"{SWEEP} -o again")["resumed_runs"], range(1, 5))
        for name in self.names("runs"):
            self.assertEqual(
                *((self.folder / folder / name).read_bytes() for folder in ("again", "runs"))
            )

    def test_a_run_that_diverges_leaves_nothing(self):
        line = f"{FLUID} --spot 50um --duration 20us --snapshots 40"
        self.refused(f"{line} --power 100000 -o blown", 1, "diverged at", " us: ")
        self.assertEqual(self.names("blown"), [])
        self.refused(f"{line} --power 100000,100 -o half", 1, "run 1, at 100000 W", "1 of the 2")
        self.assertEqual({row["run"] for row in self.rows("half/runs.csv")}, {"2"})
        self.assertFalse([name for name in self.names("half") if name.startswith("run0001")])

    def test_mistakes_are_named(self):
        plain = "simulate --material 316L --power 100 --speed 1 --spot 70um -o none"
        self.refused(f"{plain} --powder 30um", 2, "--physics fluid")
        self.refused(f"{plain} --physics fluid --absorption rays --absorptivity 0.3", 2, "not both")
        self.refused(f"{plain} --physics fluid --cell 60um", 1, "cannot resolve")
        self.refused(f"{plain} --physics fluid --duration 100", 1, "steps")
        material = json.loads((Path(__file__).parents[2] / "data/materials/316l.json").read_text())
        del material["viscosity"]
        self.write("dry.json", json.dumps(material))
        self.refused(f"{plain.replace('316L', 'dry.json')} --physics fluid", 1, "viscosity")


if __name__ == "__main__":
    unittest.main(verbosity=2)
