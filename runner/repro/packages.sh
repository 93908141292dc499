# shellcheck shell=sh disable=SC2034,SC2154

python_bin=''

# Without importing it, which takes seconds.
torch_home() {
    "$1" -c 'import importlib.util as u; print(u.find_spec("torch").submodule_search_locations[0])' 2>/dev/null
}

torch_version() {
    sed -n "s/^__version__ = '\([0-9]*\.[0-9]*\.[0-9]*\).*/\1/p" "$(torch_home "$1")/version.py" 2>/dev/null
}

# get_pip_torch VERSION INDEX PYTHON-VERSION: makes the Python that get_torch then takes.
get_pip_torch() {
    [ -z "${REPRO_PYTHON:-}" ] || return 0
    command -v uv >/dev/null || fail "pip's torch is installed with uv; or name a Python that has it in REPRO_PYTHON"
    REPRO_PYTHON=$work/tools/torch/bin/python
    uv venv --quiet --no-project --allow-existing --python "$3" "$work/tools/torch" || fail "there is no Python $3"
    uv pip install --python "$REPRO_PYTHON" --index "$2" "torch==$1" setuptools wheel pip ninja numpy >&2 ||
        fail "cannot install torch $1; name a Python that has it in REPRO_PYTHON"
}

# get_torch VERSION ITS-CUDA PYTHON-VERSION
get_torch() {
    python=${REPRO_PYTHON:-}
    for candidate in python python3; do
        if [ -z "$python" ] && fits "$(torch_version "$candidate")" "$1" &&
            grep -q "^cuda.*'$2" "$(torch_home "$candidate")/version.py"; then
            python=$candidate
        fi
    done
    if [ -z "$python" ]; then
        built_for=${2:-$(cuda_version "$nvcc" | cut -d. -f1)}
        # No driver is needed to build, so the solver is told of one that suits every package.
        export CONDA_OVERRIDE_CUDA="$((${built_for%%.*} + 1)).0"
        from_conda torch "pytorch=${1:-*}=cuda$(echo "$built_for" | tr -d .)*" "python${3:+=$3}" \
            setuptools pip wheel ninja numpy ||
            fail "conda-forge lacks that torch; name a Python that has it in REPRO_PYTHON"
        python=$work/tools/torch/bin/python
    fi
    python=$(command -v "$python") || fail "there is no such Python"
    announce torch "$(torch_version "$python")" "$1" "$python"
    python_bin=${python%/*} python_name=${python##*/}
    torch_cmake=$(torch_home "$python")/share/cmake
    # conda's torch keeps pybind11 in its prefix.
    [ ! -d "$python_bin/../include/pybind11" ] || last_flags="-isystem $python_bin/../include"
}

# get_packages PACKAGE...
get_packages() {
    series=$(cuda_version "$nvcc" | cut -d. -f1,2)
    if [ -n "$python_bin" ]; then
        [ $# -eq 0 ] || set -- "$@" "python=$("$python" -V | tr -cd 0-9. | cut -d. -f1,2)"
        # ATen/cuda/CUDAContext.h includes their headers.
        [ -n "$(find "$cuda/" -name cusolverDn.h)" ] ||
            set -- "$@" libcublas-dev libcusolver-dev libcusparse-dev
    fi
    [ $# -gt 0 ] || return 0
    export CONDA_OVERRIDE_CUDA="$series"
    from_conda packages "cuda-version=$series" "$@"
    packages=$work/tools/packages
    link_all "$work/libraries" "$packages"/lib/*
    last_flags="-isystem $packages/include -isystem $work/cuda/include $last_flags"
    link_flags="$link_flags -L$work/libraries -L$work/cuda/lib64 -Wl,-rpath=$work/libraries"
}

# get_requirements INDEX REQUIREMENT...: what the Python lacks of them goes into a folder of its own.
get_requirements() {
    command -v uv >/dev/null || fail "build.pip is installed with uv, which is not on PATH"
    packages=${packages:-$work/tools/packages} index=$1
    shift
    set -- --python "${python:-python3}" --break-system-packages ${index:+--index "$index"} "$@"
    lacking=$(uv pip install --dry-run "$@" 2>&1) || fail "$lacking"
    echo "$lacking" | sed -n 's/^ + //p' |
        xargs -r uv pip install "$1" "$2" --no-deps --target "$packages/pip" ${index:+--index "$index"} >&2
}
