"""Materials as the program and Python show them."""

import json
import unittest

from program import ProgramTest

import isitl


class Materials(ProgramTest):
    def test_the_program_and_python_give_the_same_properties(self):
        for name in isitl.built_in_materials():
            shown = self.result(f"info --material {name.replace(' ', '-')}")["properties"]
            properties = isitl.Material(name).properties
            self.assertEqual(list(shown), list(properties))
            for key, (value, unit, estimate, source) in properties.items():
                value = value if isinstance(value, float) else value.tolist()
                expected = {"value": value, "unit": unit, "estimate": estimate, "source": source}
                self.assertEqual(shown[key], expected)

    def test_what_info_shows_is_a_material_file(self):
        shown = self.result("info --material CuCrZr")["properties"]
        copy = isitl.Material.parse(json.dumps({"name": "copy", **shown}))
        self.assertAlmostEqual(copy.melt_absorptivity("515nm"), 0.412)
        self.assertEqual(copy.value("conductivity", at="20C"), 320)
        self.assertRaisesRegex(ValueError, "is a table", copy.value, "conductivity")
        self.assertRaisesRegex(ValueError, "100 nm", copy.melt_absorptivity, 1070)

    def test_a_file_is_not_hidden_by_a_newer_name(self):
        shown = self.result("info --material IN718")["properties"]
        self.write("H13", json.dumps({"name": "mine", **shown}))
        self.addCleanup((self.folder / "H13").unlink)
        self.assertEqual(self.result("info --material H13")["name"], "mine")

    def test_every_material_melts(self):
        for name in isitl.built_in_materials():
            run = isitl.Simulation(name, power=300, speed=0.5, spot=8e-5, absorptivity=0.6)
            self.assertGreater(run.run().measure().sizes[0].depth, 1e-5, name)


if __name__ == "__main__":
    unittest.main(verbosity=2)
