"""No output destroys other data: test_outputs.py PROGRAM."""

import functools
import json
import resource
import shutil
import subprocess
import unittest
from pathlib import Path

from program import PROGRAM, SWEEP, ProgramTest

import isitl

STORED = Path(__file__).resolve().parents[1] / "stored"
PREDICT = "predict 316L --power 200 --speed 0.8 --spot 80um"
COARSE = f"{SWEEP} --speed 0.8 --cell 15um"


class Outputs(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.run_ok(f"{COARSE} --power 100:160:6 -o runs")
        shutil.copytree(STORED, cls.folder, dirs_exist_ok=True)

    def test_each_writer_replaces_only_its_own_kind(self):
        model, depth_model = isitl.Model("316L"), isitl.DepthModel(STORED / "depth-model-1.h5")
        pool = model.predict(power=200, speed=0.8, spot="80um")
        field = isitl.Field.load(self.folder / "runs/run0001.h5")
        frames = isitl.Frames.load(STORED / "frames.h5")
        film = isitl.Frames(frames.camera)
        film.add(frames.read()[0][0])
        depth = isitl.Depth(depth_model, frames.camera)
        depth.predict(frames.read()[0][0])
        save_pool = functools.partial(pool.save, cell=2e-5)
        writers = {
            ("model", ".h5"): model.save,
            ("depth model", ".h5"): depth_model.save,
            ("dataset", ".h5"): isitl.Dataset.load(STORED / "dataset-1.h5").save,
            ("maps", ".h5"): frames.save,
            ("film", ".h5"): film.save,
            ("depths", ".h5"): lambda path: depth_model.predict(frames, path),
            **{("field", ending): field.save for ending in (".h5", ".vti", ".csv")},
            ("pool", ".h5"): save_pool,
            ("pool", ".vti"): save_pool,
            ("results", ".csv"): save_pool,
            ("mesh", ".vtp"): pool.save_mesh,
            ("mesh", ".obj"): depth.save_mesh,
            ("export", ".c"): depth_model.export,
            ("export", ".bin"): model.export,
        }
        files = {}
        for (kind, ending), write in writers.items():
            write(path := self.folder / f"first {kind}{ending}")
            files[kind, ending] = path.read_bytes()
        files["material", ""] = (STORED / "material-1.json").read_bytes()
        files["runs", ""] = (self.folder / "runs/runs.csv").read_bytes()
        files["tracks", ""] = b"power,speed,depth (um)\n200,0.8,60\n"
        files["source", ""] = b"int main(void) { return 0; }\n"
        files["damaged", ""] = files["model", ".h5"][:1000]
        for (kind, ending), write in writers.items():
            for (old_kind, _), old in [*files.items(), ((kind, ""), b"")]:
                (path := self.folder / f"target{ending}").write_bytes(old)
                with self.subTest(writing=kind + ending, over=old_kind):
                    if kind == old_kind:
                        write(path)
                        self.assertEqual(path.read_bytes(), files[kind, ending])
                    else:
                        self.assertRaisesRegex(isitl.FileError, "holds other data", write, path)
                        self.assertEqual(path.read_bytes(), old)

    def test_frames_are_not_saved_over_their_own_file(self):
        frames = isitl.Frames.load(self.folder / "frames.h5")
        self.assertRaisesRegex(isitl.FileError, "read from", frames.save, self.folder / "frames.h5")

    def test_the_program_refuses_before_it_works(self):
        self.write("tracks.csv", "power,speed,depth (um)\n200,0.8,60\n")
        self.write("main.c", "int main(void) { return 0; }\n")
        before = {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}
        for line, status, words in (
            (f"{PREDICT} -o model-1.h5 --plot new.png", 1, "(a model)"),
            (f"{PREDICT} -o frames.h5", 1, "(frames with true maps)"),
            (f"{PREDICT} -o runs/run0001.h5", 1, "(a simulated field)"),
            (f"{PREDICT} -o runs/runs.csv", 1, "holds other data"),
            ("map 316L --spot 80um -o tracks.csv", 1, "holds other data"),
            ("export 316L -o main.c", 1, "holds other data"),
            ("train runs/runs.csv -o runs/run0002.h5", 1, "(a simulated field)"),
            ("depth frames runs/runs.csv -o runs/run0002.h5", 1, "(a simulated field)"),
            ("train runs/runs.csv --material material-1.json -o material-1.json", 2, "an input"),
            ("train runs/runs.csv -o y.png --plot y.png", 2, "one would destroy the other"),
            ("train runs/runs.csv -o y.h5 --save-dataset runs/../y.h5", 2, "destroy the other"),
            ("depth predict depth-model-1.h5 frames.h5 -o y.png --plot ./y.png", 2, "the other"),
            ("train dataset-1.h5 -o y.h5 --save-dataset dataset-1.h5", 2, "an input"),
        ):
            self.refused(line, status, words)
        after = {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}
        self.assertEqual(after, before)

    def test_every_result_replaces_the_last(self):
        self.write("points.csv", "x (um),y,z\n-50,0,0\n")
        self.write("settings.csv", "power,speed,spot\n200,0.8,80um\n")
        lines = (
            f"{PREDICT} --cell 20um",
            f"{PREDICT} --at points.csv",
            "predict 316L --table settings.csv",
            "map 316L --spot 80um --power 100:200:2 --speed 1",
            "depth predict depth-model-1.h5 frames.h5",
        )
        for line in (*lines, lines[0]):
            self.run_ok(f"{line} -o results.csv")
        for ending in ("png", "svg", "pdf") * 2:
            self.run_ok(f"{PREDICT} --plot picture.{ending}")
        self.run_ok(f"{lines[2]} -o results.csv")
        header, row = (self.folder / "results.csv").read_text().splitlines()
        self.write("results.csv", f"{header},measured\n{row},61\n")
        self.refused(f"{lines[2]} -o results.csv", 1, "holds other data")

    def test_a_symbolic_link_is_written_through(self):
        (self.folder / "store").mkdir()
        (self.folder / "store/hop.bin").symlink_to("real.bin")
        (self.folder / "link.bin").symlink_to("store/hop.bin")
        for alloy in ("316L", "IN718"):  # with nothing at its end, and then with a file
            self.run_ok(f"export {alloy} -o link.bin")
            self.assertTrue((self.folder / "link.bin").is_symlink())
            blob = isitl.Model(alloy).blob.tobytes()
            self.assertEqual((self.folder / "store/real.bin").read_bytes(), blob)
        (self.folder / "link.png").symlink_to("new.h5")
        self.refused("train runs/runs.csv -o new.h5 --plot link.png", 2, "destroy the other")

    def test_standard_output_is_appended_to(self):
        self.write("log", "earlier\n")
        self.write("settings.csv", "power,speed,spot\n200,0.8,80um\n")
        with (self.folder / "log").open("a") as log:
            line = "predict 316L --table settings.csv -o /dev/stdout"
            subprocess.run([PROGRAM, *line.split()], cwd=self.folder, stdout=log, check=True)
        self.assertRegex((self.folder / "log").read_text(), r"^earlier\npower.*\n200,")

    def test_an_unfinished_output_leaves_the_old_file(self):
        path = self.folder / "mine.png"
        with isitl.Output(path, "picture") as output:
            output.write(b"\x89PNG\r\nold")
        with self.assertRaises(KeyError), isitl.Output(path, "picture") as output:
            output.write(bytes(1 << 20))
            raise KeyError
        self.assertEqual(
            [file.read_bytes() for file in self.folder.glob("mine.*")], [b"\x89PNG\r\nold"]
        )

    def test_of_sweeps_started_together_in_one_folder_one_wins(self):
        for trial in range(8):
            jobs = [
                subprocess.Popen(
                    [PROGRAM, *f"{COARSE} --power {power},{power + 1} -o race{trial}".split()],
                    cwd=self.folder,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )
                for power in (100, 110, 120, 120)
            ]
            statuses = [job.wait() for job in jobs]
            listed = self.rows(f"race{trial}/runs.csv")[0]["power (W)"]
            self.assertEqual(statuses, [int(p != listed) for p in ("100", "110", "120", "120")])

    def test_a_sweep_keeps_files_that_are_not_its_own(self):
        (self.folder / "mine").mkdir()
        self.write("mine/run0001-002.h5", "mine")
        self.refused(f"{COARSE} --power 100 --snapshots 3 -o mine", 1, "another sweep")
        self.run_ok(f"{COARSE} --power 100,110 --share 0/2 -o shared")
        self.write("shared/runs.csv", "file,power\n")
        self.refused(f"{COARSE} --power 100,110 --share 1/2 -o shared", 1, "another sweep")

    def test_python_runs_the_programs_sweep(self):
        base = isitl.Simulation("316L", spot="70um", absorptivity=0.35, speed=0.8, cell="15um")
        sweep = isitl.Sweep(base, power=range(100, 161, 12))
        sweep.run(self.folder / "runs")
        self.assertEqual(sweep.states, [isitl.RunState.RESUMED] * 6)
        table = sweep.run(self.folder / "again")
        self.assertEqual(table.read_bytes(), (self.folder / "runs/runs.csv").read_bytes())
        self.assertEqual((sweep.get(1, "power"), sweep.file(1)), (112, "run0002.h5"))
        self.assertEqual(sweep.report(1)["absorbed"], 0.35)

    def run_in(self, megabytes, line):
        def limit():
            resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20,) * 2)

        return subprocess.run(
            [PROGRAM, *line.split(), "--threads", "1"],
            cwd=self.folder,
            env={"OPENBLAS_NUM_THREADS": "1"},
            preexec_fn=limit,
            capture_output=True,
            timeout=60,
            check=False,
        )

    def test_json_needs_no_more_memory_than_csv(self):
        self.write("many.csv", "x,y,z\n" + "-5e-5,0,0\n" * 100000)
        self.write("rows.csv", "power,speed,spot\n" + "200,0.8,8e-5\n" * 10000)
        for line, key, count in (
            (f"{PREDICT} --at many.csv", "points", 100000),
            ("predict 316L --table rows.csv", slice(None), 10000),
            ("map 316L --spot 80um --power 100:300:200 --speed 0.5:1:200", "regime", 40000),
        ):
            enough = next(m for m in range(16, 999, 8) if not self.run_in(m, line).returncode)
            done = self.run_in(enough + 4, f"{line} --json")
            self.assertEqual(len(json.loads(done.stdout)[key]), count, line)
            self.assertNotEqual(self.run_in(enough - 8, f"{line} --json").returncode, 0, line)


if __name__ == "__main__":
    unittest.main(verbosity=2)
