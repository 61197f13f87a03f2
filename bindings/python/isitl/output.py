"""Files that replace only an earlier output of their own kind."""

from typing import Any

from ._c import Handle, PathLike, c, call, create, encode, member
from ._checks import checked
from ._declarations import OutputKind
from .context import Context, default_context


@checked
def check_output(path: PathLike, kind: OutputKind | str) -> None:
    """Raises as saving there would, so that a long job can find out before it starts."""
    call(c.isitl_output_check, encode(path), member(OutputKind, kind))


@checked
def is_same_file(first: PathLike, second: PathLike) -> bool:
    """Whether two paths lead to one file, or would once it is written."""
    return bool(c.isitl_file_is_same(encode(first), encode(second)))


class Output(Handle):
    """A binary file for a `with` block. It appears at its path only if the block ends well."""

    _destroy = c.isitl_output_destroy

    def __init__(
        self, path: PathLike, kind: OutputKind | str, context: Context | None = None
    ) -> None:
        context = context or default_context()
        self._own(
            create(c.isitl_output_create, context, encode(path), member(OutputKind, kind)), context
        )

    def write(self, data: bytes) -> None:
        """Appends to the file."""
        call(c.isitl_output_write, self, data, len(data))

    def __enter__(self) -> "Output":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: Any) -> None:
        try:
            if failure is None:
                call(c.isitl_output_finish, self)
        finally:
            self.__del__()
            self._as_parameter_ = None
