"""The CUDA backend beside PyTorch on the same GPU: gpu.py BUILD_FOLDER [ROW...].

The rows are those of ROWS, and all by default. Both sides may use TF32. PyTorch keeps its batch on
the GPU and is spared our dropout, while our steps include making and uploading each batch.
"""

import copy
import ctypes
import os
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from engine import Floats, Network, Twin, aligned_zeros, open_bridge, pointer
from race import Timer, race

import isitl

BRIDGE = open_bridge(Path(sys.argv[1]))
RANDOM = np.random.default_rng(1)
DEVICE_BATCH = 128
LAYOUTS = {"": torch.contiguous_format, ", channels last": torch.channels_last}
Action = Callable[[], object]


def timer_of(action: Action, repeats: int) -> Timer:
    def timer() -> float:
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(repeats):
            action()
        torch.cuda.synchronize()
        return (time.perf_counter() - start) / repeats

    return timer


def as_graph(action: Action) -> Action:
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(3):
            action()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        action()
    return lambda: (graph.replay(), action)  # the action owns the tensors that the graph uses


def peers(make: Callable[[torch.memory_format, bool], Action]) -> dict[str, Timer]:
    timers = {"PyTorch, eager": timer_of(make(torch.channels_last, False), 10)}
    for name, layout in LAYOUTS.items():
        timers[f"PyTorch, graph{name}"] = timer_of(as_graph(make(layout, False)), 100)
    compiled = as_graph(make(torch.channels_last, True))
    return timers | {"PyTorch, compiled and graph": timer_of(compiled, 100)}


def make_network(which: int, count: int) -> tuple[Network, Floats, Floats]:
    """With its weights, and `count` inputs."""
    network, weights = Network(), aligned_zeros(1 << 25)
    BRIDGE.bench_network(which, ctypes.byref(network), pointer(weights))
    shape = (network.channels,) if network.height == 1 else (1, network.height, network.width)
    return network, weights, RANDOM.random((count, *shape), np.float32)


def on_gpu(array: Floats, layout: torch.memory_format) -> torch.Tensor:
    tensor = torch.from_numpy(array).cuda()
    return tensor.to(memory_format=layout) if array.ndim == 4 else tensor


def race_training(title: str, which: int, batch: int) -> None:
    network, weights, inputs = make_network(which, batch)
    twin, last = Twin(network, weights), network.layers[network.layer_count - 1]
    targets = RANDOM.random((batch, last.channels, last.height, last.width), np.float32)

    def make(layout: torch.memory_format, compiled: bool) -> Action:
        model = copy.deepcopy(twin).cuda().to(memory_format=layout)
        given, wanted = on_gpu(inputs, layout), on_gpu(targets, layout)
        optimiser = torch.optim.AdamW(model.parameters(), 1e-6, fused=True, capturable=True)

        def loss() -> torch.Tensor:
            return torch.nn.functional.mse_loss(model(given), wanted)

        forward = torch.compile(loss, dynamic=False) if compiled else loss

        def step() -> None:
            optimiser.zero_grad()
            forward().backward()
            optimiser.step()

        return step

    threads = min(len(os.sched_getaffinity(0)), 8)
    steps = (ctypes.byref(network), *map(pointer, (weights, inputs, targets)), batch, threads, 248)
    ours: dict[str, Timer] = {"libisitl": partial(BRIDGE.bench_steps, *steps)}
    race(f"{title}, training step, batch of {batch}", "us", ours, peers(make), 3)


def race_batches(title: str, which: int) -> None:
    network, weights, inputs = make_network(which, 16 * DEVICE_BATCH)
    twin, last = Twin(network, weights), network.layers[network.layer_count - 1]
    outputs = np.zeros((len(inputs), last.height, last.width, last.channels), np.float32)
    seconds = np.zeros(2)

    def ours(which_time: int) -> float:
        arguments = (pointer(weights), pointer(inputs), len(inputs), pointer(outputs))
        failed = BRIDGE.bench_batches(ctypes.byref(network), *arguments, pointer(seconds))
        return -1 if failed else float(seconds[which_time])

    def make(layout: torch.memory_format, compiled: bool) -> Action:
        model = copy.deepcopy(twin).cuda().to(memory_format=layout).eval().requires_grad_(False)
        if compiled:
            model = torch.compile(model, dynamic=False, options={"freezing": True})
        return torch.no_grad()(partial(model, on_gpu(inputs[:DEVICE_BATCH], layout)))  # type: ignore[no-any-return]

    timers: dict[str, Timer] = {
        "libisitl": partial(ours, 1),
        "libisitl, from and to the host's arrays": partial(ours, 0),
    }
    race(f"{title}, {DEVICE_BATCH} frames on the GPU", "us", timers, peers(make), 3)
    exact = twin.double()(torch.from_numpy(inputs[-4:]).double()).permute(0, 2, 3, 1).detach()
    gap = float((torch.from_numpy(outputs[-4:]) - exact).norm() / exact.norm())
    print(f"  within {gap:.1e} of float64")
    if not gap < 2e-3:
        sys.exit("the answers differ")


def points_in(low: list[float], high: list[float], ordered: bool) -> torch.Tensor:
    """10^8 points in a box: the nodes of a mesh with x fastest, or scattered at random."""
    if ordered:
        counts = (1000, 400, 250)
        axes = [
            torch.linspace(*ends, dtype=torch.float64, device="cuda")
            for ends in zip(low, high, counts, strict=True)
        ]
        return torch.cartesian_prod(*axes[::-1]).flip(1)
    first, last = (torch.tensor(end, dtype=torch.float64, device="cuda") for end in (low, high))
    return first + (last - first) * torch.rand(10**8, 3, dtype=torch.float64, device="cuda")


def time_queries() -> None:
    source = torch.rand(1 << 29, device="cuda")
    copying = timer_of(partial(torch.empty_like(source).copy_, source), 10)
    bandwidth = 2 * source.nbytes / min(copying(), copying())
    print(f"\nTemperatures at 10^8 points. A copy moves {bandwidth / 1e9:.0f} GB/s.")
    model = isitl.Model("316L", isitl.Context(backend="cuda"))
    pool = model.predict(power=200, speed=0.8, spot=80e-6, powder=0)
    tight = ([-7.6e-4, -9e-5, -7e-5], [5e-5, 9e-5, 0])
    for name, (low, high), ordered in (
        ("a mesh of 5 um cells", ([-3e-3, -1e-3, -1.25e-3], [2e-3, 1e-3, 0]), True),
        ("a mesh of the pool's box", tight, True),
        ("scattered in the pool's box", tight, False),
    ):
        exact = points_in(low, high, ordered)
        for points in (exact, exact.float()):
            out = torch.zeros_like(points[:, 0])
            query = timer_of(partial(pool.temperature_on_device, points, out), 5)
            seconds = min(query(), query())
            share = (points.nbytes + out.nbytes) / seconds / bandwidth
            found = out[::997].cpu().numpy()
            expected = pool.temperature(points[::997].double().cpu().numpy())
            inside = np.isfinite(expected)
            print(
                f"  {name:30}{points.dtype!s:15}{1e3 * seconds:6.2f} ms, {share:4.0%} of the"
                f" bandwidth, {inside.mean():.1%} between the levels"
            )
            agree = np.isclose(found, expected, rtol=1e-3, equal_nan=True)
            if agree.mean() < 0.9999:
                sys.exit(f"the answers differ at {1 - agree.mean():.2%} of the points")


ROWS: dict[str, Action] = {
    "autoencoder": partial(race_training, "the autoencoder of the PHPG-NN", 1, 4),
    "phpg": partial(race_training, "the paper's PHPG-NN", 0, 8),
    "nested": partial(race_training, "the default PHPG-NN", 2, 8),
    "compact": partial(race_training, "the compact depth network", 3, 48),
    "paper": partial(race_training, "the paper's depth network", 4, 70),
    "compact-batches": partial(race_batches, "the compact depth network", 3),
    "paper-batches": partial(race_batches, "the paper's depth network", 4),
    "queries": time_queries,
}


def main() -> None:
    if BRIDGE.bench_use_gpu():
        sys.exit("the cuda backend cannot run")
    torch.backends.cudnn.benchmark = True
    torch.set_float32_matmul_precision("high")
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")
    for name in sys.argv[2:] or ROWS:
        torch.compiler.reset()
        ROWS[name]()


if __name__ == "__main__":
    main()
