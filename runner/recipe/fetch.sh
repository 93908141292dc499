# shellcheck shell=sh
# What the script of build.fetch can call.

helpers=${0%/*}

# cmake_fetch [ARGUMENT...]: has CMake download what FetchContent, CPM and file(DOWNLOAD) name, into
# the build tree of the cmake recipe. Only the downloads stay there.
cmake_fetch() {
    cp -p CMakeLists.txt "$TMPDIR/CMakeLists.txt"
    {
        printf 'include("%s")\n' "$helpers/fetch.cmake"
        LC_ALL=C sed '1s/^\xEF\xBB\xBF//' "$TMPDIR/CMakeLists.txt"
    } >CMakeLists.txt
    # It cannot succeed without a compiler, and goes on after the errors that come of that.
    cmake -S . -B build --no-warn-unused-cli -Wno-dev "$@" >"$TMPDIR/cmake.log" 2>&1 || true
    cp -p "$TMPDIR/CMakeLists.txt" CMakeLists.txt
    if [ ! -e build/cusweep-fetch-began ] || [ -e build/cusweep-fetch-failed ]; then
        cat "$TMPDIR/cmake.log"
        return 1
    fi
    find build -name '*-src' -prune -print -o \( -name CMakeCache.txt -o -name CMakeFiles -o -name '*-subbuild' \
        -o -name '*-build' -o -name 'cusweep-fetch-*' \) -prune -exec rm -rf {} +
}
