# Sourced by the other scripts, from the project's root.

# Installs whichever of these Debian packages are missing. On any other system it only names them,
# and the step that needs one then says so.
need_packages() {
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        echo "This needs the equivalents of these Debian packages: $*" >&2
        return 0
    fi
    missing=
    for package; do
        dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0

    as_root=
    [ "$(id -u)" = 0 ] || as_root=sudo
    if [ -n "$as_root" ] && ! command -v sudo >/dev/null; then
        echo "As root, run: apt-get install$missing" >&2
        return 1
    fi
    echo "Installing$missing" >&2
    $as_root apt-get update -qq >&2 || echo "Going on with the package lists as they are" >&2
    # shellcheck disable=SC2086
    $as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends $missing >/dev/null
}

# Without dpkg-dev, Meson installs to lib64, where nothing on Debian looks.
need_build_packages() {
    need_packages gcc g++ dpkg-dev meson ninja-build pkg-config python3 check libopenblas-dev \
        libhdf5-dev libqhull-dev libjansson-dev libcsv-dev libfast-float-dev libexpat1-dev \
        zlib1g-dev liblz4-dev liblzma-dev libtiff-dev libzip-dev libcairo2-dev liblapacke-dev \
        fonts-dejavu-core
}

# Makes a Python environment in the folder $1 with the remaining arguments installed.
need_python_packages() {
    folder=$1
    shift
    need_packages python3-venv
    [ -x "$folder/bin/pip" ] || python3 -m venv "$folder"
    "$folder/bin/pip" install --quiet "$@"
}
