"""Pictures, drawn by the same code as the program's."""

import ctypes
import functools
from pathlib import Path

from . import _figures
from ._c import PathLike, call, create, encode, load_library
from ._checks import Checked
from .output import Output


@functools.cache
def _library() -> ctypes.CDLL:
    return load_library("libisitl-figures.so", _figures.FUNCTIONS)


def _format_of(path: PathLike) -> str:
    return Path(path).suffix[1:].lower()


class Picture(Checked):
    """The bytes of a PNG, SVG or PDF file, as `data`. Jupyter shows the first two."""

    def __init__(self, data: bytes, format: str) -> None:
        self.data, self.format = data, format

    def save(self, path: PathLike) -> None:
        """Writes the file. It replaces only an earlier picture."""
        if _format_of(path) != self.format:
            raise ValueError(
                f"this picture is a .{self.format}: for another format, give `plot` the path"
            )
        with Output(path, "picture") as output:
            output.write(self.data)

    def _repr_png_(self) -> bytes | None:
        return self.data if self.format == "png" else None

    def _repr_svg_(self) -> str | None:
        return self.data.decode() if self.format == "svg" else None

    def __repr__(self) -> str:
        return f"<Picture format={self.format!r} bytes={len(self.data)}>"


def draw(
    kind: str, path: PathLike | None, *arguments: object, losses: "TrainingCurves | None" = None
) -> Picture:
    """Calls `isitl_figure_KIND`. With a path, the picture has that format and is saved there."""
    library, size = _library(), ctypes.c_size_t()
    format = "png" if path is None else _format_of(path)
    figure = create(library.isitl_figure_create, encode(format))
    try:
        for stage, step, loss in losses.steps if losses else ():
            library.isitl_figure_record(figure, encode(stage), step, loss)
        call(getattr(library, f"isitl_figure_{kind}"), figure, *arguments)
        data = library.isitl_figure_data(figure, ctypes.byref(size))
        picture = Picture(ctypes.string_at(data, size.value), format)
    finally:
        library.isitl_figure_destroy(figure)
    if path is not None:
        picture.save(path)
    return picture


class TrainingCurves(Checked):
    """Keeps the loss at each step of training, as `steps`. Pass it as `Context(monitor=...)`."""

    def __init__(self) -> None:
        self.steps: list[tuple[str, int, float]] = []

    def __call__(self, stage: str, step: int, loss: float) -> None:
        self.steps.append((stage, step, loss))

    def __repr__(self) -> str:
        return f"<TrainingCurves steps={len(self.steps)}>"

    def plot(self, path: PathLike | None = None) -> Picture:
        """The curves of `isitl train --plot`. A path ending in .png, .svg or .pdf saves them."""
        return draw("training", path, losses=self)
