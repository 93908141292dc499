# shellcheck shell=sh
#
# usage: sh THIS-FILE [FOLDER]
# It works in FOLDER, by default a new temporary one, and exits as the build does, or with 125 if it
# cannot get that far. A tool that this machine lacks is installed there from conda-forge, by
# micromamba, mamba or conda. REPRO_SOURCE names another place of the source, and REPRO_GXX,
# REPRO_NVCC and REPRO_PYTHON name tools. What is particular to the cell is at the end.
# shellcheck disable=SC1003,SC1111,SC1112,SC2016,SC2088 # the project's words are quoted as they are
set -eu
trap 'exit 125' EXIT
image=''

say() {
    printf '%s\n' "$*" >&2
}

fail() {
    say "error: $*"
    exit
}

need_variable() {
    printenv "$1" >/dev/null || fail "set $1; its value is not in this script"
}

make_folder() {
    work=${1:-$(mktemp -d)}
    mkdir -p -- "$work"
    work=$(CDPATH='' cd -- "$work" && pwd -P)
    case $work in *[!A-Za-z0-9_./+-]*) fail "name a folder with a plainer path than $work" ;; esac
    [ -e "$work/.repro" ] || [ -z "$(ls -A "$work")" ] || fail "$work is not empty"
    touch "$work/.repro"
    rm -rf "$work/cuda" "$work/runtime" "$work/stubs" "$work/site" "$work/fetching"
    mkdir -p "$work/home" "$work/tmp" "$work/runtime" "$work/stubs"
    say "== working in $work"
}

has_source() {
    [ -e "$work/src" ] && say "== using the checkout that is there"
}

# get_submodules FOLDER ITS-PATH-FROM-THE-TOP SKIPPED-PATTERN...
get_submodules() (
    folder=$1 above=$2
    shift 2
    git -C "$folder" config -z --file .gitmodules --get-regexp '^submodule\..*\.path$' |
        tr '\0' '\n' | sed -n 'n;p' | while IFS= read -r path; do
        for pattern do
            # shellcheck disable=SC2254 # it is a pattern
            case $above$path in $pattern | $pattern/*) continue 2 ;; esac
        done
        [ -d "$folder/$path" ] || continue
        git -C "$folder" -c "protocol.file.allow=$files" submodule --quiet update --init -- "$path" </dev/null
        get_submodules "$folder/$path" "$above$path/" "$@"
    done
)

# get_commit URL COMMIT SKIPPED-PATTERN...
get_commit() {
    ! has_source || return 0
    git clone --quiet --no-checkout -- "${REPRO_SOURCE:-$1}" "$work/fetching"
    git -C "$work/fetching" cat-file -e "$2" || git -C "$work/fetching" fetch --quiet origin "$2"
    git -C "$work/fetching" checkout --quiet --detach "$2"
    # git takes submodules from local paths only when told to, which is safe if the project is local.
    if [ -d "${REPRO_SOURCE:-$1}" ]; then files=always; else files=user; fi
    shift 2
    get_submodules "$work/fetching" '' "$@"
    mv "$work/fetching" "$work/src"
}

# get_files FOLDER SUBDIR
get_files() {
    ! has_source || return 0
    say "== no commit holds what was built, so this copies ${REPRO_SOURCE:-$1} as it is now"
    mkdir "$work/fetching"
    (cd "${REPRO_SOURCE:-$1}" && tar -cf "$work/tmp/source.tar" --exclude=.cusweep --exclude-tag-all=.repro .)
    tar -xf "$work/tmp/source.tar" -C "$work/fetching"
    [ ! -e "$work/fetching/$2/build/CMakeCache.txt" ] || rm -r "$work/fetching/$2/build"
    mv "$work/fetching" "$work/src"
}

# from_conda NAME PACKAGE...
from_conda() {
    [ -z "$image" ] || fail "the image's $1 was not found; name it in REPRO_GXX, REPRO_NVCC or REPRO_PYTHON"
    prefix=$work/tools/$1
    shift
    [ ! -e "$prefix/.complete" ] || return 0
    conda=$(command -v micromamba || command -v mamba || command -v conda) ||
        fail "none of micromamba, mamba and conda is on PATH to install $*"
    say "== installing $*"
    rm -rf "$prefix"
    "$conda" create --yes --quiet --override-channels -c conda-forge --prefix "$prefix" "$@" >&2 &&
        touch "$prefix/.complete"
}

# fits VERSION WANTED
fits() {
    case $1 in "" | *[!0-9.]*) return 1 ;; "$2" | "$2".*) return 0 ;; esac
    [ -z "$2" ]
}

# announce TOOL VERSION WANTED PATH
announce() {
    say "== $1 $2: $4"
    fits "$2" "$3" || say "warning: the cell had $1 $3"
}

forget_variables_except() {
    names=$(env | sed -n 's/^\([A-Za-z_][A-Za-z0-9_]*\)=.*/\1/p')
    for name in $names; do
        case " $* PATH USER LOGNAME TZ work packages python_bin python_name torch_cmake " in *" $name "*) continue ;; esac
        case $name in *_proxy | *_PROXY | SSL_CERT_* | *_CA_BUNDLE) ;; *) unset "$name" ;; esac
    done
}
