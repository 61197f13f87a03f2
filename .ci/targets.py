"""Runs the runtime on other processors, under QEMU: targets.py BUILD_FOLDER.

The firmware example runs on the host, on a Cortex-M7 and on AArch64, and their answers must agree.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT, BUILD = Path(__file__).resolve().parent.parent, Path(sys.argv[1]).resolve()
WORK = BUILD / "targets"
M7 = "-mcpu=cortex-m7 -mthumb -mfloat-abi=hard -mfpu=fpv5-d16 --specs=picolibc.specs"
STACK, MOST_CODE, MOST_RAM = 40 * 1024, 96 * 1024, 320 * 1024
QEMU = "qemu-system-arm -machine mps2-an500 -display none -serial none -semihosting -kernel"
AARCH64 = """[binaries]
c = 'aarch64-linux-gnu-gcc'
ar = 'aarch64-linux-gnu-ar'
[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
[project options]
runtime_only = true
"""


def run(line: str) -> str:
    done = subprocess.run(
        shlex.split(line), cwd=WORK, capture_output=True, text=True, check=False, timeout=900
    )
    if done.returncode:
        sys.exit(f"{line}: {done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done.stdout + done.stderr


def export_models() -> str:
    """Both default models, at full size but briefly trained. Returns the flags for their memory."""
    sys.path.insert(0, os.fspath(BUILD / "bindings/python"))
    import isitl

    for line in (
        "simulate --material 316L --power 100:140:3 --speed 0.6:0.8:3 --spot 70um -o runs",
        "train runs/runs.csv -o model.h5 --effort 0.1",
        "depth frames runs/runs.csv -o frames.h5",
        "depth train frames.h5 -o depth_model.h5",
        "simulate --material 316L --power 120:240:3 --speed 1 --spot 80um --absorptivity 0.4 "
        "--preheat 300:1200:4 --cell 10um -o runs/warm",
        "train runs/warm/runs.csv -o warm.h5",
        "export warm.h5 -o warm.c --name warm --json",
    ):
        run(f"{BUILD}/isitl {line}")
    kelvins = isitl.Frames.load(WORK / "frames.h5").read(4, 1)[0].ravel().astype(int)
    (WORK / "frame.c").write_text(
        f"const unsigned short frame[] = {{{','.join(map(str, kelvins))}}};\n"
    )
    pool, depth = (
        json.loads(run(f"{BUILD}/isitl export {name}.h5 -o {name}.c --json"))["memory_bytes"]
        for name in ("model", "depth_model")
    )
    return f"-DPOOL_MEMORY={pool} -DDEPTH_MEMORY={depth}"


def build_runtime(name: str, cross_file: Path) -> str:
    if not (WORK / name).exists():
        run(f"meson setup {name} {ROOT} --cross-file {cross_file}")
    run(f"ninja -C {name}")
    return f"{name}/lib/libisitl.a"


def numbers(printed: str, key: str) -> "np.ndarray[tuple[int], np.dtype[np.float64]]":
    return np.array(re.findall(rf"^{key} (\S+)$", printed, re.MULTILINE), float)


def compare(title: str, printed: str, expected: str) -> None:
    for key in ("temperature", "depth"):
        theirs, ours = numbers(printed, key), numbers(expected, key)
        gap = np.abs(theirs - ours).max() / ours.max()
        print(f"{title}: {key} is within {gap:.1e} of the host's full scale")
        if not gap <= 1e-4:
            sys.exit("the answers differ")


def check_sizes(printed: str) -> None:
    symbols = [line.split() for line in run("arm-none-eabi-nm --print-size m7.elf").splitlines()]
    sizes = {symbol[3]: int(symbol[1], 16) for symbol in symbols if len(symbol) == 4}
    text, data, zeroed = map(int, run("arm-none-eabi-size m7.elf").splitlines()[1].split()[:3])
    code = text + data - sum(sizes[name] for name in ("model", "depth_model", "frame"))
    pool, depth, stack = (
        int(numbers(printed, key)[0]) for key in ("pool_memory", "depth_memory", "stack")
    )
    ram = data + zeroed + STACK
    print(
        f"Cortex-M7: {code} bytes of code and constants, and {ram} of RAM with the stack and maps"
    )
    print(f"  a pool takes {pool}, a depth predictor {depth}, and the stack {stack} of its {STACK}")
    if (
        code > MOST_CODE
        or ram > MOST_RAM
        or stack >= STACK
        or {"malloc", "sbrk", "fopen"} & set(sizes)
    ):
        sys.exit("the firmware is too large, or uses the heap or files")


def check_controller(link: str, library: str) -> None:
    sources = f"{ROOT}/examples/firmware/controller.c warm.c -I{ROOT}/include"
    run(f"cc {sources} {BUILD}/lib/libisitl.a -lm -o controller")
    run(f"arm-none-eabi-gcc {M7} -Os {link} {sources} {library} -lm -o controller.elf")
    theirs, ours = (
        numbers(run(line), "power") for line in (f"{QEMU} controller.elf", "./controller")
    )
    gap = abs(theirs - ours).max()
    print(f"Cortex-M7: the controller's powers are within {gap:.0f} W of the host's")
    if gap > 1 or re.search(r"\b(malloc|sbrk)$", run("arm-none-eabi-nm controller.elf"), re.M):
        sys.exit("the controller's powers differ, or it uses the heap")


def main() -> None:
    shutil.rmtree(WORK / "runs", ignore_errors=True)
    WORK.mkdir(exist_ok=True)
    (WORK / "aarch64.ini").write_text(AARCH64)

    sources = f"{ROOT}/examples/firmware/main.c model.c depth_model.c frame.c"
    sources += f" -I{ROOT}/include {export_models()}"
    run(f"cc {sources} {BUILD}/lib/libisitl.a -lm -o host")
    expected = run("./host")

    layout = {
        "flash": 0,
        "flash_size": 1 << 22,
        "ram": 0x20000000,
        "ram_size": 1 << 20,
        "stack_size": STACK,
    }
    link = " ".join(f"-Wl,--defsym=__{name}={value}" for name, value in layout.items())
    library = build_runtime("m7", ROOT / "examples/firmware/cortex-m7.ini")
    link += f" -flto --oslib=semihost --crt0=hosted {ROOT}/.ci/stack_probe.c"
    run(f"arm-none-eabi-gcc {M7} -Os {link} {sources} {library} -lm -o m7.elf")
    printed = run(f"{QEMU} m7.elf")
    compare("Cortex-M7", printed, expected)
    check_sizes(printed)
    check_controller(link, library)

    library, compiler = (
        build_runtime("arm64", WORK / "aarch64.ini"),
        "aarch64-linux-gnu-gcc -O2 -static",
    )
    run(f"{compiler} {sources} {library} -lm -o arm64.elf")
    compare("AArch64", run("qemu-aarch64 arm64.elf"), expected)
    cases = " ".join(
        f"{ROOT}/tests/runtime/{name}.c"
        for name in ("runtime_alone", "kernel_cases", "kernel_check")
    )
    run(f"{compiler} -I{ROOT}/include -I{ROOT}/lib {cases} {library} -lm -o kernels.elf")
    print("AArch64:", run("qemu-aarch64 kernels.elf").strip())


if __name__ == "__main__":
    main()
