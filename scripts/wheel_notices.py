"""Adds its libraries' licences to an unpacked wheel: wheel_notices.py WORK_FOLDER WHEEL_FOLDER.

WORK_FOLDER is that of scripts/wheel_libraries. It fails for a library that is not listed here, so
that none is shipped without its terms having been read.
"""

import json
import re
import shutil
import sys
from pathlib import Path
from typing import NamedTuple


class Component(NamedTuple):
    """`package` is conda-forge's, or with `files` the folder of Debian's source that has those."""

    package: str
    licence: str  # an SPDX expression, of the terms that the wheel takes where there is a choice
    files: tuple[str, ...] = ()


# By the name of the shared library.
SHARED = {
    "libaec": Component("libaec", "BSD-2-Clause"),
    "libcairo": Component("cairo", "MPL-1.1", ("COPYING", "COPYING-MPL-1.1")),
    "libcsv": Component("libcsv", "LGPL-2.1-or-later", ("COPYING.LESSER",)),
    "libexpat": Component("libexpat", "MIT"),
    "libfontconfig": Component("fontconfig", "HPND-sell-variant", ("COPYING",)),
    "libfreetype": Component("freetype", "FTL"),
    "libhdf5": Component("hdf5", "BSD-3-Clause", ("COPYING", "COPYING_LBNL_HDF5")),
    "libjansson": Component("jansson", "MIT"),
    "libjpeg": Component("libjpeg-turbo", "IJG AND BSD-3-Clause AND Zlib"),
    "liblz4": Component("lz4-c", "BSD-2-Clause"),
    "liblzma": Component("liblzma", "0BSD"),
    "libopenblas-lean": Component("openblas", "BSD-3-Clause"),
    "libpixman-1": Component("pixman", "MIT"),
    "libpng16": Component("libpng", "libpng-2.0"),
    "libqhull_r": Component("qhull", "Qhull"),
    "libsharpyuv": Component("libwebp-base", "BSD-3-Clause"),
    "libsz": Component("libaec", "BSD-2-Clause"),
    "libtiff": Component("tiff", "libtiff", ("LICENSE.md",)),
    "libwebp": Component("libwebp-base", "BSD-3-Clause"),
    "libzip": Component("libzip", "BSD-3-Clause", ("LICENSE",)),
    "libzstd": Component("zstd", "BSD-3-Clause"),
}
COMPILED_IN = {
    "fast_float": Component("fast_float", "MIT"),
    "libstdc++ and libgcc": Component("libstdcxx", "GPL-3.0-only WITH GCC-exception-3.1"),
}
PREFACE = """\
This wheel carries these libraries. Their licences are in the folders beside this file.

Those in isitl.libs are shared libraries, which you may replace. The sources of Debian's packages
are at https://snapshot.debian.org, and conda-forge's at https://github.com/conda-forge, by the
names and versions below. scripts/wheel_libraries in libisitl's source shows how each was built.
Portions of this software are copyright The FreeType Project (https://freetype.org), and it is
based in part on the work of the Independent JPEG Group.

"""


def find(work: Path, component: Component) -> tuple[str, list[Path]]:
    """Where it came from, and its notices."""
    if component.files:
        (folder,) = (work / "sources").glob(f"{component.package}-*/")
        release = (folder / "debian/changelog").read_text().split()[1].strip("()")
        names = (*component.files, "debian/copyright")
        return f"Debian's {component.package} {release}", [folder / name for name in names]
    records = (json.loads(path.read_text()) for path in (work / "prefix/conda-meta").glob("*.json"))
    (record,) = (record for record in records if record["name"] == component.package)
    folder = Path(record["link"]["source"], "info/licenses")
    notices = [path for path in folder.rglob("*") if path.is_file()]
    notices += [work / "prefix" / name for name in record["files"] if "share/licenses/" in name]
    return f"conda-forge's {component.package} {record['version']}", notices


def main(work: Path, wheel: Path) -> None:
    (info,) = wheel.glob("*.dist-info")
    bundled = [re.sub(r"(-[0-9a-f]{8})+\.so.*", "", p.name) for p in wheel.glob("*.libs/*")]
    if unknown := set(bundled) - set(SHARED):
        sys.exit(f"the wheel carries {', '.join(sorted(unknown))}, whose terms are not listed")
    components = {name: SHARED[name] for name in sorted(bundled)} | COMPILED_IN
    licences, listing = info / "licenses", PREFACE
    own = set(licences.rglob("*"))
    for name, component in components.items():
        origin, notices = find(work, component)
        if not notices:
            sys.exit(f"{origin} has no notice")
        (licences / component.package).mkdir(exist_ok=True)
        for notice in notices:
            shutil.copyfile(notice, licences / component.package / notice.name)
        listing += f"{name}: {component.licence}, from {origin}\n"
    (licences / "BUNDLED.txt").write_text(listing)

    terms = {term for c in components.values() for term in c.licence.split(" AND ")}
    added = sorted(p.relative_to(licences) for p in set(licences.rglob("*")) - own if p.is_file())
    lines = [f"License-Expression: {' AND '.join(sorted(terms | {'BSD-3-Clause'}))}"]
    lines += [f"License-File: {path}" for path in added]
    metadata = (info / "METADATA").read_text()
    metadata, count = re.subn(r"^License-Expression: .*", "\n".join(lines), metadata, flags=re.M)
    if count != 1:
        sys.exit("the wheel's metadata has no License-Expression")
    (info / "METADATA").write_text(metadata)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
