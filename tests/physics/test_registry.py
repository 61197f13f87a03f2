"""Every setting of the registry works everywhere, so that a new entry is covered at once."""

import math
import unittest

from program import ProgramTest

import isitl

PARAMETERS = isitl.simulation_parameters()
SWEPT = [name for name, p in PARAMETERS.items() if isitl.ParameterFlag.SWEPT in p.flags]


class Registry(ProgramTest):
    def test_the_public_enumeration_is_the_registry(self):
        self.assertEqual(list(PARAMETERS), [which.name.lower() for which in isitl.Parameter])
        self.assertIsNone(isitl.c.isitl_parameter_name(len(PARAMETERS)))
        self.assertLessEqual(set(SWEPT), set(isitl.known_settings()))

    def test_a_simulation_starts_from_the_defaults(self):
        simulation = isitl.Simulation("316L")
        for name, parameter in PARAMETERS.items():
            if not math.isnan(parameter.default):
                self.assertEqual(simulation.get(name), parameter.default)
            self.assertRaisesRegex(isitl.DataError, name, simulation.set, **{name: -1e30})

    def test_every_command_takes_every_setting(self):
        for command in ("predict", "map", "solve", "train", "evaluate", "calibrate", "simulate"):
            lines = self.run_ok(f"{command} --help").stdout.splitlines()
            options = [line.split()[0] for line in lines if line.startswith("  --")]
            self.assertEqual(len(options), len(set(options)), command)
            for name in SWEPT if command == "simulate" else isitl.known_settings():
                self.assertIn("--" + name.replace("_", "-"), options, command)

    def test_a_table_knows_every_settings_heading(self):
        settings = isitl.known_settings()
        headings = [f"{name} ({unit})" if unit else name for name, unit in settings.items()]
        self.write("all.csv", ",".join(headings) + "\n" + ",".join("1" * len(settings)) + "\n")
        columns = self.result("info all.csv")["columns"]
        self.assertEqual([column["meaning"] for column in columns], list(settings))

    def test_a_swept_setting_is_learnt_and_is_an_option(self):
        track = "--material 316L --speed 0.8 --spot 70um --cell 10um"
        self.run_ok(f"simulate {track} --power 100:140:3 --source-depth 0:40um:3 -o runs")
        self.run_ok("train runs/runs.csv --effort 0.02 -o m.h5")
        shallow, deep = (
            self.result(f"predict m.h5 --power 120 --source-depth {depth}")["depth_m"]
            for depth in ("0", "40um")
        )
        self.assertGreater(deep, shallow)


if __name__ == "__main__":
    unittest.main(verbosity=2)
