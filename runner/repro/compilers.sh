# shellcheck shell=sh disable=SC2154

packages='' host_c=gcc host_cxx=g++ gcc_flags='' last_flags='' link_flags=''

gcc_version() {
    "$1" -dumpfullversion -dumpversion 2>/dev/null
}

# conda's gcc is made to use this machine's C library, as a gcc that was installed here would.
naturalise_gcc() {
    "$gxx" -dumpspecs | sed -n '/^\*link_\(libgcc\|command\):$/,/^$/p' >"$work/gcc.specs"
    link_flags=-specs=$work/gcc.specs
    libc=$(/usr/bin/cc -print-file-name=crt1.o 2>/dev/null) && [ -e "$libc" ] || return 0
    libc=$(dirname "$(realpath "$libc")")
    gcc_flags="--sysroot=/ -B$libc -idirafter/usr/include/${libc##*/}"
    printf '*link:\n+ -rpath-link %s\n\n' "$work/runtime:$work/libraries:$libc" >>"$work/gcc.specs"
    ours=$(realpath "${gxx%/*}/../lib/libstdc++.so.6")
    theirs=$(realpath "$libc/libstdc++.so.6")
    printf '%s\n' "${ours##*/}" "${theirs##*/}" | sort -CV ||
        ln -s "$ours" "$work/runtime/libstdc++.so.6"
}

get_gcc() {
    gxx=${REPRO_GXX:-}
    for candidate in "g++-${1%%.*}" "g++-${1%.*}" g++; do
        [ -n "$gxx" ] || ! fits "$(gcc_version "$candidate")" "$1" || gxx=$candidate
    done
    if [ -z "$gxx" ]; then
        package=gxx_impl_linux-$(uname -m | sed s/x86_64/64/)
        from_conda gcc "$package${1:+=$1}" || from_conda gcc "$package${1:+=${1%%.*}}"
        gxx=$work/tools/gcc/bin/$(uname -m)-conda-linux-gnu-g++
    fi
    gxx=$(command -v "$gxx") || fail "there is no such g++"
    announce gcc "$(gcc_version "$gxx")" "$1" "$gxx"
    case $("$gxx" -dumpmachine) in *conda*) naturalise_gcc ;; esac
}

clang_version() {
    "$1" --version 2>/dev/null | sed -n 's/.*clang version \([0-9.]*\).*/\1/p'
}

# It is tied to the C++ library of this machine's g++.
get_clang() {
    gxx=${REPRO_GXX:-} host_c=clang host_cxx=clang++
    for candidate in "clang++-${1%%.*}" clang++; do
        [ -n "$gxx" ] || ! fits "$(clang_version "$candidate")" "$1" || gxx=$candidate
    done
    if [ -z "$gxx" ]; then
        from_conda clang "clangxx${1:+=$1}"
        gxx=$work/tools/clang/bin/clang++
    fi
    gxx=$(command -v "$gxx") || fail "there is no such clang++"
    announce clang "$(clang_version "$gxx")" "$1" "$gxx"
    gcc_flags="--sysroot=/ --target=$(/usr/bin/g++ -dumpmachine)" || fail "clang needs the C++ library of /usr/bin/g++"
    if [ "$(clang_version "$gxx" | cut -d. -f1)" -ge 16 ]; then
        gcc_flags="$gcc_flags --no-default-config --gcc-install-dir=$(/usr/bin/g++ -print-search-dirs | sed -n 's/^install: //p')"
    else
        gcc_flags="$gcc_flags --gcc-toolchain=/usr"
    fi
}

cuda_version() {
    "$1" --version 2>/dev/null | sed -n 's/.*, V//p'
}

get_cuda() {
    series=$(echo "$1" | cut -d. -f1,2)
    nvcc=${REPRO_NVCC:-}
    for candidate in nvcc /usr/local/cuda*/bin/nvcc; do
        [ -n "$nvcc" ] || ! fits "$(cuda_version "$candidate")" "$1" || nvcc=$candidate
    done
    if [ -z "$nvcc" ]; then
        base="cuda-version${1:+=$series} cuda-cudart-dev"
        # shellcheck disable=SC2086 # one word for each package
        from_conda cuda $base "cuda-nvcc-impl${1:+=$1}" cuda-driver-dev cuda-profiler-api ||
            from_conda cuda $base cuda-nvcc-impl
        nvcc=$work/tools/cuda/bin/nvcc
    fi
    nvcc=$(command -v "$nvcc") || fail "there is no such nvcc"
    nvcc=$(realpath "$nvcc")
    announce CUDA "$(cuda_version "$nvcc")" "$1" "$nvcc"
    cuda=$(realpath "$("$nvcc" -v not-a-file 2>&1 | sed -n 's/^#\$ _HERE_=//p')/..")
    [ ! -e /usr/local/cuda ] || [ "$(realpath /usr/local/cuda)" = "$cuda" ] ||
        say "note: a project that names /usr/local/cuda gets another toolkit on this machine"
}

# link_all FOLDER PATH...: the first link of a name stands, and gcc brings its own libraries.
link_all() {
    mkdir -p "$1"
    folder=$1
    shift
    for path do
        case ${path##*/} in libstdc++* | libgcc_s* | libgomp*) continue ;; esac
        [ ! -e "$path" ] || [ -e "$folder/${path##*/}" ] || ln -s "$path" "$folder"
    done
}

# wrap_gcc PROGRAM NAME...
wrap_gcc() {
    program=$1
    shift
    for name do
        cat >"$kit/bin/$name" <<END
#!/bin/sh
link='$link_flags'
for word do case \$word in -c | -S | -E | -M | -MM | -dump* | -print-* | --version) link= ;; esac; done
[ "\$*" != -v ] || link=
exec '$program' $gcc_flags \$link "\$@" $last_flags
END
        chmod +x "$kit/bin/$name"
    done
}

# wrap_nvcc FLAGS FLAG-FOR-ONE-TARGET keep|force: a call that names no target gets the cell's.
wrap_nvcc() {
    cat >"$kit/bin/nvcc" <<END
#!/bin/sh
nvcc='$nvcc' host='-ccbin=$kit/bin/g++' targets='$1' single='$2' policy=$3
END
    cat >>"$kit/bin/nvcc" <<'END'
previous='' named="${NVCC_PREPEND_FLAGS:-} ${NVCC_APPEND_FLAGS:-}"
for word do
    shift
    case $previous in -optf | --options-file) named="$named $(cat "$word")" ;; esac
    case $word in
    -ccbin* | --compiler-bindir*) host= ;;
    -ptx | --ptx | -cubin | --cubin | -E | -M | -MM | -dlto) targets=$single ;;
    esac
    own=
    for option in -gencode --generate-code -arch --gpu-architecture -code --gpu-code; do
        [ "$previous" != "$option" ] && [ "${word%%=*}" != "$option" ] || own=$option
    done
    previous=$word named="$named $own"
    [ -n "$own" ] && [ "$policy" = force ] || set -- "$@" "$word"
done
case "$policy $named" in keep*-gen[ce]* | keep*-arch* | keep*-code*) targets= ;; esac
exec "$nvcc" $host $targets "$@"
END
    chmod +x "$kit/bin/nvcc"
}

# A folder in NVIDIA's layout, whatever the toolkit's own is, with the cell's compilers in its bin.
make_toolkit() {
    kit=$work/cuda
    for root in "$cuda" ${packages:+"$packages"}; do
        for platform in "$root"/targets/* "$root"; do [ ! -e "$platform/include" ] || break; done
        link_all "$kit/include" "$platform"/include/*
        link_all "$kit/lib64" "$platform"/lib64/* "$platform"/lib/*
    done
    ln -s lib64 "$kit/lib"
    link_all "$kit/targets/$(uname -m)-linux" "$kit/include" "$kit/lib"
    link_all "$kit" "$cuda/nvvm" "$cuda/extras" "$cuda"/version.*
    for name in ptxas nvlink fatbinary bin2c cudafe++ cuobjdump nvdisasm nvprune crt; do
        link_all "$kit/bin" "$cuda/bin/$name"
    done
    ln -s "$kit/lib64/stubs/libcuda.so" "$work/stubs/libcuda.so.1"
    major=$(gcc_version "$gxx" | cut -d. -f1)
    wrap_gcc "$gxx" g++ c++ "$host_cxx" "$host_cxx-$major"
    wrap_gcc "${gxx%/*}/$(echo "${gxx##*/}" | sed "s/$host_cxx/$host_c/")" gcc cc "$host_c" "$host_c-$major"
    wrap_nvcc "$@"
}
