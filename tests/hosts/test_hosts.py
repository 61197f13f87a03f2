"""An installed library, as each kind of host builds against it: test_hosts.py PROGRAM."""

import ctypes
import os
import re
import shlex
import shutil
import subprocess
import unittest
from pathlib import Path

import numpy as np
from program import PROGRAM, SWEEP, ProgramTest

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
# Debian names each MPI's programs apart, and the plain names may belong to another.
MPICC, MPIRUN = (shutil.which(f"{name}.mpich") or name for name in ("mpicc", "mpirun"))


def needs(*tools):
    return unittest.skipUnless(all(map(shutil.which, tools)), f"needs {' and '.join(tools)}")


class Hosts(ProgramTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.environment = dict(os.environ)
        cls.shell(
            f"meson install -C {Path(PROGRAM).parent} --no-rebuild --destdir {cls.folder}/stage"
        )
        pc = next(cls.folder.rglob("isitl.pc"))
        cls.prefix = next(cls.folder.rglob("include/isitl")).parent.parent
        for path in pc.parent.iterdir():
            path.write_text(re.sub("prefix=.*", f"prefix={cls.prefix}", path.read_text(), count=1))
        cls.environment |= {
            "PKG_CONFIG_PATH": str(pc.parent),
            "LD_LIBRARY_PATH": str(pc.parent.parent),
        }
        cls.flags = cls.shell("pkg-config --cflags --libs isitl").strip()
        cls.run_ok(f"{SWEEP} --power 100:140:3 --speed 0.6:0.8:3 -o runs")
        cls.run_ok("train runs/runs.csv -o model.h5 --effort 0.1")

    @classmethod
    def shell(cls, line, **options):
        done = subprocess.run(
            shlex.split(line),
            cwd=cls.folder,
            env=cls.environment,
            capture_output=True,
            text=True,
            check=False,
            **options,
        )
        assert done.returncode == 0, f"{line}: {done.stdout}{done.stderr}"
        return done.stdout

    def build(self, example, compiler="cc", flags=None):
        self.shell(f"{compiler} -O2 {EXAMPLES / example} {flags or self.flags} -lm -o host")

    def test_every_header_compiles_alone_as_c_and_as_cpp(self):
        headers = sorted((self.prefix / "include/isitl").glob("*.h"))
        self.assertEqual(len(headers), len(list((ROOT / "include/isitl").iterdir())))
        strict = f"-fsyntax-only -Wall -Wextra -Wpedantic -Werror -I{self.prefix}/include"
        for compiler in ("cc -std=c11 -xc", "c++ -std=c++11 -xc++"):
            self.shell(f"{compiler} {strict} {' '.join(map(str, headers))}")

    def test_a_finite_volume_code_melts_what_a_scan_predicts(self):
        self.build("finite_volume.c", flags=f"{self.flags} -O3")
        self.write(
            "tracks.csv",
            "x0,y0,x1,y1\n" + "".join(f"{i % 2}mm,{i}e-4,{1 - i % 2}mm,{i}e-4\n" for i in range(5)),
        )
        beam = "--power 150 --speed 1.2 --spot 80um"
        for cell, plate in (("40um", "300K"), ("10um", "500C")):
            lines = self.shell(
                f"./host 316L 316L {cell} {plate} 150 1.2 80um 100um 1mm"
            ).splitlines()[2:]
            _, absorbed, put_in, _, width, _, depth, _, overrun = np.loadtxt(lines).T
            np.testing.assert_allclose(put_in, absorbed, 0.01)
        self.run_ok(f"scan 316L tracks.csv {beam} --preheat {plate} -o pools.csv")
        pools = np.genfromtxt(self.folder / "pools.csv", delimiter=",", names=True)
        middles = pools[abs(pools["x_m"] - 5e-4) < 1e-6]
        np.testing.assert_allclose(width, 1e6 * middles["width_m"], 0.1)
        np.testing.assert_allclose(depth, 1e6 * middles["depth_m"], 0.1)
        np.testing.assert_array_less(overrun, width / 2)

    def test_a_static_link_with_the_hosts_backend(self):
        flags = self.shell("pkg-config --static --cflags --libs isitl")
        self.build("host_backend.c", flags=flags.replace("-lisitl", "-l:libisitl.a"))
        self.assertNotIn("libisitl", self.shell("ldd host"))
        self.assertIn("products on the host's backend", self.shell("./host model.h5"))

    def assert_only_predicts(self, program, libraries):
        loaded = re.findall(r"^\s*(lib[\w-]+)\.so", self.shell(f"ldd {program}"), re.MULTILINE)
        self.assertEqual(set(loaded), libraries)
        depth = self.result("predict 316L --power 200 --speed 0.8 --spot 80um")["depth_m"]
        self.run_ok("export 316L -o steel.bin")
        for model in ("316L", "1.4404", "steel.bin"):
            self.assertEqual(self.shell(f"{program} {model}"), f"{1e6 * depth:.4f} um deep\n")
        with self.assertRaisesRegex(AssertionError, "cannot read HDF5: convert it"):
            self.shell(f"{program} model.h5")

    def test_the_runtime_library_through_pkg_config(self):
        self.build("predict_only.c", flags=self.shell("pkg-config --cflags --libs isitl-runtime"))
        self.assert_only_predicts("./host", {"libisitl-runtime", "libc", "libm"})
        flags = self.shell("pkg-config --static --cflags --libs isitl-runtime")
        self.build(
            "predict_only.c", flags=flags.replace("-lisitl-runtime", "-l:libisitl-runtime.a")
        )
        self.assert_only_predicts("./host", {"libc", "libm"})

    @needs("cmake")
    def test_the_runtime_library_through_cmake(self):
        (self.folder / "small").mkdir()
        self.write(
            "small/CMakeLists.txt",
            "cmake_minimum_required(VERSION 4.4)\nproject(host C)\n"
            "find_package(isitl-runtime 0.2 REQUIRED)\n"
            "foreach(name runtime runtime-static)\n"
            f"add_executable(${{name}} {EXAMPLES}/predict_only.c)\n"
            "target_link_libraries(${name} isitl::${name})\nendforeach()\n",
        )
        self.shell(f"cmake -G Ninja -S small -B small/build -DCMAKE_PREFIX_PATH={self.prefix}")
        self.shell("cmake --build small/build")
        self.assert_only_predicts("small/build/runtime", {"libisitl-runtime", "libc", "libm"})
        self.assert_only_predicts("small/build/runtime-static", {"libc", "libm"})

    def test_a_camera_loop(self):
        self.run_ok("depth frames runs/runs.csv -o f.h5 --side 32 --pixel 10um")
        self.run_ok("depth train f.h5 -o depth.h5")
        self.build("camera_loop.c")
        lines = self.shell("./host depth.h5 f.h5").splitlines()
        self.assertEqual(len(lines), 9)
        for run, line in enumerate(lines, 1):
            truth = 1e6 * self.result(f"measure runs/run000{run}.h5")["depth_m"]
            self.assertAlmostEqual(float(line.removesuffix(" um")) / truth, 1, delta=0.1)

    @needs("cmake")
    def test_a_cpp_host_through_cmake(self):
        self.write(
            "host.cpp",
            "#include <isitl/isitl.h>\n#include <cstdio>\n"
            "int main() { std::puts(isitl_version()); }\n",
        )
        self.write(
            "CMakeLists.txt",
            "cmake_minimum_required(VERSION 4.4)\nproject(host CXX)\n"
            "find_package(isitl 0.1 REQUIRED)\n"
            "add_executable(host host.cpp)\ntarget_link_libraries(host isitl::isitl)\n",
        )
        self.shell(f"cmake -G Ninja -B cmake -DCMAKE_PREFIX_PATH={self.prefix}")
        self.shell("cmake --build cmake")
        self.assertEqual(f"isitl {self.shell('cmake/host')}", self.run_ok("--version").stdout)

    def test_a_meson_subproject(self):
        (self.folder / "user/subprojects").mkdir(parents=True)
        (self.folder / "user/subprojects/isitl").symlink_to(ROOT)
        self.write(
            "user/meson.build",
            "project('host', 'c')\nm = meson.get_compiler('c').find_library('m')\n"
            f"executable('host', '{EXAMPLES}/host_backend.c',\n"
            "dependencies: [dependency('isitl'), m])\n",
        )
        self.shell("meson setup user/build user --force-fallback-for=isitl --buildtype=plain")
        self.shell("ninja -C user/build host")
        self.assertIn("products", self.shell("env -u LD_LIBRARY_PATH user/build/host model.h5"))

    @needs("gfortran")
    def test_a_fortran_host(self):
        self.build("fortran_host.f90", f"gfortran -std=f2018 {self.prefix}/include/isitl/isitl.f90")
        self.assertIn("316L predicted", self.shell("./host model.h5"))

    @needs("gfortran")
    def test_fortrans_declarations_are_the_headers(self):
        """Each compiler says what it takes the functions to be."""
        module = self.prefix / "include/isitl/isitl.f90"
        fortran = self.shell(f"gfortran -fsyntax-only -fc-prototypes {module}")
        self.assertEqual(self.prototypes(fortran), self.prototypes("#include <isitl/isitl.h>"))

    def test_pythons_declarations_are_the_headers(self):
        from isitl import _declarations

        kinds = {ctypes.c_double: "f8", ctypes.c_void_p: "p8", ctypes.c_char_p: "p8", None: "v"}
        declared = {
            name: [kinds.get(kind) or f"i{ctypes.sizeof(kind)}" for kind in types]
            for name, types in _declarations.FUNCTIONS.items()
        }
        self.assertEqual(declared, self.prototypes("#include <isitl/isitl.h>"))

    def prototypes(self, declarations):
        """The kind and size of each function's result and arguments, by the C++ compiler."""
        headers = "".join(path.read_text() for path in (ROOT / "include/isitl").iterdir())
        names = set(re.findall(r"\b(isitl_\w+)\(", re.sub(r"/\*.*?\*/", "", headers, flags=re.S)))
        self.assertGreater(len(names), 150)
        calls = "".join(f'show("{name}", decltype(&{name})());' for name in names)
        self.write(
            "shapes.cpp",
            f"""#include <cstdio>
            #include <type_traits>
            {declarations}
            template <class T> void show() {{
                if constexpr (std::is_void_v<T>) std::printf(" v");
                else if (std::is_pointer_v<T>) std::printf(" p8");
                else std::printf(" %c%zu", std::is_floating_point_v<T> ? 'f' : 'i', sizeof(T));
            }}
            template <class R, class... A> void show(const char *name, R (*)(A...)) {{
                std::printf("\\n%s", name); show<R>(); (show<A>(), ...);
            }}
            int main() {{ {calls} }}""",
        )
        self.shell(f"c++ -std=c++23 -I{self.prefix}/include shapes.cpp -o shapes")
        return {
            words[0]: words[1:]
            for words in map(str.split, self.shell("./shapes").strip().splitlines())
        }

    @needs(MPICC, MPIRUN)
    def test_one_two_and_four_ranks_record_the_same_runs(self):
        import isitl

        self.build("particles_mpi.c", MPICC)
        for ranks in (1, 2, 4):
            self.shell(f"{MPIRUN} -n {ranks} ./host recorded.h5", timeout=300)
        dataset = isitl.Dataset.load(self.folder / "recorded.h5")
        self.assertEqual(len(dataset), 27)
        for snapshot in range(9, 27):
            self.assertEqual(abs(dataset.images(snapshot) - dataset.images(snapshot % 9)).max(), 0)
        self.assertEqual(
            self.result("train recorded.h5 -o recorded_model.h5 --effort 0.02")["runs"], 9
        )

    @needs(MPIRUN)
    def test_ranks_share_a_sweep(self):
        printed = self.shell(
            f"{MPIRUN} -n 3 {PROGRAM} {SWEEP} --power 100:140:3 --speed 0.6:0.8:3 -o shared --json",
            timeout=300,
        )
        self.assertEqual(printed.count('"file"'), 9)
        for path in (self.folder / "runs").iterdir():
            self.assertEqual(path.read_bytes(), (self.folder / "shared" / path.name).read_bytes())

    def test_an_exported_array_is_the_blob(self):
        sizes = self.result("export model.h5 -o model.bin")
        self.run_ok("export model.h5 -o model.c --name steel")
        self.write(
            "dump.c",
            '#include "model.c"\n#include <stdio.h>\n'
            'int main(void) { FILE *f = fopen("dump.bin", "wb");\n'
            "return fwrite(steel, 1, steel_size, f) != steel_size; }\n",
        )
        self.shell("cc -std=c23 -Wall -Werror dump.c -o dump")
        self.shell("./dump")
        blob = (self.folder / "model.bin").read_bytes()
        self.assertEqual(
            (blob, len(blob)), ((self.folder / "dump.bin").read_bytes(), sizes["blob_bytes"])
        )
        self.refused("export model.h5 -o model.c --name a;b", 2, "identifier")


if __name__ == "__main__":
    unittest.main(verbosity=2)
