"""Tables as laboratories write them: test_laboratory_tables.py PROGRAM."""

import unittest
from pathlib import Path

from program import SWEEP, ProgramTest

HEADER = "power (W),speed (mm/s),spot (um),width (um),depth (um)"
ROWS = ["200,800,80,130,56", "250,1000,80,128,58", "150,600,80,125,55"]
DEEP = "--power 400 --speed 0.4 --spot 60um"


def table(header=HEADER, rows=ROWS, column=None, cells=()):
    if column:
        header += f",{column}"
        rows = [f"{row},{cell}" for row, cell in zip(rows, cells, strict=True)]
    return "\n".join([header, *rows]) + "\n"


class TableTest(ProgramTest):
    def write(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")

    def calibrated(self, text, options="", model="316L", output="out.h5"):
        """The width and depth far from the tracks, and what the program said."""
        self.write("t.csv", text)
        said = self.run_ok(f"calibrate {model} t.csv -o {output} {options}").stderr
        return self.sizes(output), said

    def sizes(self, model):
        pool = self.result(f"predict {model} {DEEP}")
        return [pool[key] for key in ("length_m", "width_m", "depth_m")]

    def assert_near(self, sizes, expected, share=1e-7):
        for size, wanted in zip(sizes, expected, strict=True):
            self.assertAlmostEqual(size / wanted, 1, delta=share)

    def same(self, text, options="", *words, control=None):
        expected, _ = self.calibrated(control or table())
        sizes, said = self.calibrated(text, options)
        self.assert_near(sizes, expected)
        for word in words:
            self.assertIn(word, said)
        return said

    def rejected(self, text, options, status, *words):
        self.write("t.csv", text)
        self.refused(f"calibrate 316L t.csv -o out.h5 {options}", status, *words)


class Reading(TableTest):
    def test_ordinary_headings(self):
        expected, _ = self.calibrated(table())
        self.assertNotEqual(expected[2], self.sizes("316L")[2])
        for header in (
            "power (W),speed (mm/s),spot (um),width (um),depth of meltpool (um)",
            "laser_power_w,scan_speed_mm_s,spot_um,melt_pool_width_um,melt_pool_depth_um",
            "Power [W],Velocity [mm s-1],spot (um),width (um),melt depth (um)",
            "P (W),v (mm·s⁻¹),D4\u03c3 (µm),W (µm),Penetration depth (microns)",
            "Power in W,Speed / mm s-1,Spot (1/e2) (um),Width (um) mean,MeltPoolDepth [um]",
            'power_W,speed_mmps,beam_dia_um,"Track width, um","Avg. depth\n(um)"',
        ):
            with self.subTest(header):
                sizes, said = self.calibrated(table(header))
                self.assert_near(sizes, expected)
                self.assertNotIn("note:", said)

    def test_it_says_what_it_read_and_what_it_ignored(self):
        text = table(HEADER.replace("depth (um)", "melt_depth_um"), column="who", cells="abc")
        self.same(text, "", "speed in mm/s", "depth from 'melt_depth_um' in um", "ignored 'who'")

    def test_uncertainties_in_cells_and_in_columns(self):
        rows = ["200,800,80,130 ± 5,56+/-3", "250,1000,80,128 (4),(58 ± 2) um"]
        self.same(table(rows=[*rows, "150,600,80,0.125 ± 0.005 mm,55±5%"]))
        self.same(table(column="sd (um),sd (um),depth (sd),power (%)", cells=["4,2,1,50"] * 3))

    def test_a_radius_is_doubled(self):
        rows = [row.replace(",80,", ",40,") for row in ROWS]
        self.same(table(HEADER.replace("spot", "beam radius"), rows), "", "twice 'beam radius'")

    def test_it_never_guesses_between_two(self):
        self.rejected(table(column="melt depth (um)", cells="567"), "", 1, "'melt depth'", "both")
        for heading in ("total depth", "D"):
            _, said = self.calibrated(table(HEADER.replace("depth", heading)))
            self.assertIn(f"note: t.csv: '{heading}' is not read as the pool's depth", said)

    def test_the_reference_columns_of_ansys(self):
        header = HEADER.replace("width", "Melt Pool Ref Width").replace(
            "depth", "Melt Pool Ref Depth"
        )
        others = "Melt Pool Width (um),Melt Pool Depth (um)"
        self.same(table(header, column=others, cells=["150,96"] * 3))

    def test_the_scanned_line_is_not_the_pool(self):
        self.same(table(column="track length (mm)", cells="444"), "", "note: t.csv: 'track length'")
        self.same(table(column="length (mm)", cells="444"), "", "scanned line")

    def test_a_layer_is_the_powder_only_where_no_column_is(self):
        powder = table(column="powder (um)", cells=[30] * 3)
        self.same(table(column="layer (um)", cells=[30] * 3), control=powder)
        for other in ("layer (um)", "layer thickness (um)"):
            both = table(column=f"{other},powder (um)", cells=["60,30"] * 3)
            self.same(both, "", "ignored 'layer", control=powder)
        layer = table(column="layer (um)", cells=[60] * 3)
        self.same(layer, "--powder 30um", "not the column 'layer'", control=powder)
        self.same(table(column="layer", cells="123"), "", "'layer' is not read as the powder")

    def test_preheat(self):
        self.same(table(column="preheat (K)", cells=[300, "", "n/a"]), "", "room temperature")
        hot = table(column="preheat (K)", cells=[773.15] * 3)
        self.assertLess(self.calibrated(hot)[0][2], 0.9 * self.calibrated(table())[0][2])
        for heading in ("Baseplate Temperature (C)", "substrate_temp_degC", "T0 [°C]"):
            self.same(table(column=heading, cells=[500] * 3), control=hot)
        self.same("Preheat,500 C\nPower,200 W\n" + table(), "", "preheat above the header")

    def test_a_model_of_a_cold_plate_takes_only_room_temperature(self):
        model, header = (
            Path(__file__).parents[1] / "stored" / "model-1.h5",
            "power,speed,width (um)",
        )
        rows = ["75,1,70", "80,1,72", "85,1,74"]
        self.write("t.csv", table(header, rows, "preheat (C)", [25, 20, 27]))
        self.assertEqual(self.result(f"calibrate {model} t.csv -o out.h5")["tracks"], 3)
        self.write("t.csv", table(header, rows, "preheat (C)", [500] * 3))
        self.refused(f"calibrate {model} t.csv -o out.h5", 1, "preheat", "773.15 K")

    def test_a_blank_powder_is_unknown(self):
        blank = table(column="powder (um)", cells=[""] * 3)
        sizes, said = self.calibrated(blank)
        self.assertIn("unknown and not as 0", said)
        self.assertGreater(abs(sizes[2] / self.calibrated(table())[0][2] - 1), 0.01)
        self.same(blank, "--powder 0", "used only in the 3 of 3 rows")

    def test_alloys(self):
        rows = [*ROWS, "200,800,80,190,120", "150,600,80,150,140"]
        alloys = ["SS316L", "AISI 316L stainless steel", "1.4404", "AlSi10Mg", "Ti-6Al-4V"]
        mixed = table(rows=rows, column="Material", cells=alloys)
        self.same(mixed, "", "2 of the rows are left out", "AlSi10Mg")
        self.assertEqual(self.result("calibrate 316L t.csv -o out.h5 --alloy Ti64")["tracks"], 1)
        self.rejected(table(column="alloy", cells=["304L"] * 3), "", 1, "304L", "--alloy")

    def test_options(self):
        bare = table(HEADER.replace("spot (um),", ""), [r.replace(",80,", ",") for r in ROWS])
        self.same(bare, "--spot 80um", "spot as given (80um)")
        self.same(table(), "--spot 100um", "overrides the given spot")
        self.rejected(bare, "", 1, "no column named spot", "option")
        self.rejected(bare, "--spot 80um --set hatch=90um", 2, "hatch is given")
        self.rejected(bare, "--spot 80um --set spot=80um", 2, "twice")
        self.rejected(bare, "--spot 30um:60um", 2, "not a range")
        self.rejected(bare, "--spot 80", 1, "80 um")

    def test_advice_fits_how_the_unit_was_given(self):
        self.write("t.csv", table(HEADER.replace("width (um)", "width (mm)")))
        said = self.run_any("calibrate 316L t.csv -o out.h5").stderr
        self.assertIn("check that the cell is in mm", said)
        self.assertNotIn("bare number", said)

    def test_settings_and_points(self):
        self.write("s.csv", "alloy,P_W,speed (mm/s),layer (um)\n316L,200,800,60\nTi64,200,800,60\n")
        track = "predict 316L --power 200 --speed 0.8 --spot 80um --powder 60um"
        steel, titanium = self.result("predict 316L --table s.csv --spot 80um")
        self.assertEqual(steel["depth_m"], self.result(track)["depth_m"])
        self.assertIn("its alloy is Ti64", titanium["error"])
        self.refused("predict 316L --table s.csv --spot 80um --speed 1", 2, "both an option and")
        self.write("p.csv", "x_um,Y position [µm],z in mm\n-10,5,-0.04\n")
        (point,) = self.result(f"{track} --at p.csv")["points"]
        self.assertEqual([point[axis] for axis in "xyz"], [-10e-6, 5e-6, -40e-6])

    def test_info_knows_each_kind(self):
        for kind, text in {
            "tracks": table(),
            "settings": "power,speed,layer (um)\n200,0.8,30\n",
            "points": "x,y,z\n0,0,0\n",
            "sections": "run,depth_um\n1,50\n",
            "camera": "counts,temperature (C)\n0,30\n9,900\n",
            "runs": "file,power\na.h5,200\n",
        }.items():
            self.write("any.csv", text)
            self.assertEqual(self.result("info any.csv")["kind"], kind)
        self.write("any.csv", "power,melt_depth_um,who\n1,2,a\n")
        self.assertIn("'melt_depth_um' in um: depth", self.run_ok("info any.csv").stdout)
        self.write(
            "m.json",
            '{"name": "x", "solidus": 1600, "liquidus": 1700, "absorptivity": 0.3,'
            ' "density": 8000, "specific_heat": 600, "conductivity": 25}',
        )
        self.assertEqual(self.result("info m.json")["liquidus_K"], 1700)
        for model in ("IN625", "316L-depth"):
            self.run_ok(f"export {model} -o blob.bin")
            found = self.result("info blob.bin")
            self.assertEqual(found.pop("blob_bytes"), (self.folder / "blob.bin").stat().st_size)
            self.assertEqual(found, self.result(f"info {model}"))


class Calibrating(TableTest):
    def test_a_row_in_another_unit_is_named_and_changes_little(self):
        clean = [*ROWS, "300,1000,80,140,72", "220,700,80,143,72"]
        expected, said = self.calibrated(table(rows=clean))
        self.assertNotIn("does not fit", said)
        for wild in ("120,500,80,0.118,0.049", "120,500,80,1180,490", "120,500,80,49,218"):
            sizes, said = self.calibrated(table(rows=[*clean[:4], wild, clean[4]]))
            self.assertIn("t.csv, row 6 does not fit", said)
            self.assertEqual(said.count("does not fit"), said.count("row 6 does not fit"))
            self.assert_near(sizes, expected, 0.03)

    def test_a_lone_wild_track_hardly_moves_the_model_and_several_that_agree_do(self):
        sizes, said = self.calibrated(table(rows=["200,800,80,700,1000"]))
        self.assertIn("row 2 does not fit", said)
        self.assert_near(sizes, self.sizes("316L"), 0.05)
        deeper = ["200,800,80,130,335", "250,1000,80,128,348", "150,600,80,125,330"]
        sizes, said = self.calibrated(table(rows=deeper))
        self.assertNotIn("does not fit", said)
        self.assertGreater(sizes[2], 2 * self.sizes("316L")[2])

    def test_no_track_counts_twice(self):
        self.same(table(rows=ROWS * 3), "", "6 of the rows are left out for repeating")
        expected, _ = self.calibrated(table(), output="mine.h5")
        figures = self.result("info mine.h5")["calibration"]
        in_mm = table(HEADER.replace("depth (um)", "depth (mm)"), ["250,1000,80,128,0.058"])
        for text in [table()] * 7 + [table(rows=ROWS[::-1]), in_mm]:
            sizes, said = self.calibrated(text, "", "mine.h5", "mine.h5")
            self.assertEqual(sizes, expected)
            self.assertIn("not counted again", said)
        again = self.result("info mine.h5")["calibration"]
        self.assertEqual(again["depth"], {**figures["depth"], "inherited": True})
        self.assertEqual(again["origin"], figures["origin"])

    def test_a_table_that_has_grown_gives_only_its_new_tracks(self):
        many = [f"{150 + i},800,80,{125 + i % 7},{45 + i / 5}" for i in range(130)]
        for old in (ROWS, many):
            new = "300,1000,80,140,72"
            self.calibrated(table(rows=old), output="mine.h5")
            expected, _ = self.calibrated(table(rows=[new]), "", "mine.h5")
            sizes, said = self.calibrated(table(rows=[*old, new]), "", "mine.h5")
            self.assertEqual(sizes, expected)
            self.assertIn(f"{len(old)} of these {len(old) + 1}", said)
        sizes, said = self.calibrated(table(rows=[*many[::-7], new]), "", "mine.h5")
        self.assertEqual(sizes, expected)
        self.assertIn("19 of these 20", said)

    def test_a_long_origin_is_kept_whole(self):
        self.calibrated(table(), f"--origin {'x' * 900}", output="mine.h5")
        self.assertIn("x" * 900, self.result("info mine.h5")["calibration"]["origin"])

    def test_a_blob_serves_wherever_a_model_does(self):
        self.run_ok("export 316L -o steel.bin")
        self.assertEqual(self.sizes("steel.bin"), self.sizes("316L"))
        self.assertEqual(self.calibrated(table(), "", "steel.bin")[0], self.calibrated(table())[0])

    def test_inherited_figures_are_marked(self):
        self.write("t.csv", table(HEADER.replace("depth", "other")))
        lines = self.run_ok("calibrate 316L t.csv -o out.h5").stdout.splitlines()
        marked = [line.split()[0] for line in lines if line.endswith("inherited")]
        self.assertEqual(marked, ["length", "depth", "keyhole_depth"])
        figures = self.result("info out.h5")["calibration"]
        self.assertEqual([figures[k]["inherited"] for k in ("width", "depth")], [False, True])


class Runs(TableTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.run_ok(f"{SWEEP} --power 100:160:3 --speed 0.6,0.9 -o runs")

    def rewrite(self, header, row):
        lines = [
            row.format(file=r["file"], run=r["run"], p=r["power (W)"], v=r["speed (m/s)"])
            for r in self.rows("runs/runs.csv")
        ]
        self.write("runs/own.csv", table(header, lines))

    def test_headings_and_options_in_each_command(self):
        self.rewrite("index,Filename,laser_power_w,v (m s-1),layer_um", "{run},{file},{p},{v},30")
        model = self.result("train runs/own.csv --spot 70um -o m.h5 --effort 0.02")
        self.assertEqual([s["name"] for s in model["inputs"]], ["power", "speed"])
        constants = {s["name"]: s["low"] for s in model["constants"]}
        self.assertEqual(constants, {"powder": 30e-6, "spot": 70e-6})
        self.assertEqual(self.result("evaluate m.h5 runs/own.csv --spot 70um")["count"], 6)
        self.refused("evaluate m.h5 runs/own.csv --spot 90um", 1, "spot was 7e-05")
        self.refused("evaluate m.h5 runs/own.csv --preheat 300", 2, "did not record")
        child = self.result("transfer m.h5 runs/own.csv --set gas=2 -o c.h5 --effort 0.02")
        self.assertIn("gas", [s["name"] for s in child["constants"]])

    def test_a_result_among_the_settings_and_mixed_alloys_get_warnings(self):
        self.rewrite("file,power,depth (um),material", "{file},{p},4{run},alloy {run}")
        said = self.run_ok("info runs/own.csv").stderr
        self.assertIn("'depth' is read as a setting", said)
        self.assertIn("runs of one alloy", said)

    def sections(self, header, rows, options=""):
        self.write("s.csv", table(header, rows))
        line = f"depth calibrate 316L f.h5 s.csv -o d.h5 {options}"
        return self.result(line)["calibration"], self.run_ok(line).stderr

    def test_sections(self):
        self.run_ok("depth frames runs/runs.csv -o f.h5")
        frames = self.result("depth predict 316L f.h5 --ignore-settings")["frames"]
        depths = [1.5e6 * frame["depth_m"] for frame in frames]
        runs = [(r, d) for r, d in zip(self.rows("runs/runs.csv"), depths, strict=True) if d]
        rows = [f"{r['run']},{d} ± 2" for r, d in runs]
        found, said = self.sections("Run No.,melt_depth_um", rows)
        self.assertLess(found["error_after"], 0.06)
        self.assertIn("depth from 'melt_depth_um' in um", said)

        last, depth = runs[-1]
        wild = f"{last['run']},{10 * depth}"
        found, said = self.sections("run,depth (um)", [*rows[:-1], wild])
        self.assertLess(found["error_after"], 0.06)
        self.assertIn(f"run {last['run']} (160 W, 900 mm/s) does not fit", said)
        self.write("s.csv", table("run,depth (um)", [*rows, wild]))
        self.refused("depth calibrate 316L f.h5 s.csv -o d.h5", 1, "cannot be both")

        slow = [f"{r['power (W)']},{d}" for r, d in runs if r["speed (m/s)"] == "0.6"]
        found, _ = self.sections("power,depth (um)", slow, "--speed 600mm/s")
        self.assertLess(found["error_after"], 0.06)

    def test_a_section_that_matches_two_runs_counts_once(self):
        rows = [
            f"{r['file']},{copy}{r['run']},{r['power (W)']}"
            for copy in "12"
            for r in self.rows("runs/runs.csv")
            if r["speed (m/s)"] == "0.6"
        ]
        self.write("runs/twice.csv", table("file,run,power", rows))
        self.run_ok("depth frames runs/twice.csv --speed 0.6 -o f.h5")
        frames = self.result("depth predict 316L f.h5 --ignore-settings")["frames"]
        ends = [(rows[i].split(",")[-1], 1.5e6 * frames[i]["depth_m"]) for i in (1, -1)]
        found, _ = self.sections("power,speed,depth (um)", [f"{p},0.6,{d}" for p, d in ends])
        self.assertEqual(found["tracks"], 2)


if __name__ == "__main__":
    unittest.main(verbosity=2)
