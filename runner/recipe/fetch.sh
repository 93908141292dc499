# shellcheck shell=sh
# What the script of build.fetch can call.

helpers=${0%/*}

# Keeps a copy of a file that is about to be changed, once.
cmake_fetch_borrow() {
    grep -qxF -e "$1" "$TMPDIR/borrowed" && return
    printf '%s\n' "$1" >>"$TMPDIR/borrowed"
    cp -p -- "$1" "$TMPDIR/borrowed-$(grep -c '' "$TMPDIR/borrowed")"
}

cmake_fetch_give_back() {
    awk '{ print NR, $0 }' "$TMPDIR/borrowed" | while read -r number file; do
        cp -p -- "$TMPDIR/borrowed-$number" "$file"
    done
}

# Prints LINE:FILE of the innermost command of the project's in CMake's last error.
cmake_fetch_last_error() {
    awk -v checkout="$helpers/src/" '
        /^CMake / { sought = sub(/^CMake Error at /, "  ") }
        sought && /^  [^ ].*:[0-9]+ \([A-Za-z0-9_]+\):?$/ && (!/^  \// || index($0, checkout) == 3) {
            sub(/ \([A-Za-z0-9_]+\):?$/, "")
            colon = match($0, /:[0-9]+$/)
            place = substr($0, colon + 1) ":" substr($0, 3, colon - 3)
            sought = 0
        }
        END { print place }' "$TMPDIR/cmake.log"
}

# LINE FILE: the command there is to do nothing, and a condition is to be false.
cmake_fetch_skip() {
    cmake_fetch_borrow "$2"
    LC_ALL=C sed -E "$1{s/^\s*(if|elseif|while|foreach)\b/&(FALSE)\ncusweep_skip/I;t;s/\w+/cusweep_skip/}" \
        -- "$2" >"$TMPDIR/skipping"
    cat "$TMPDIR/skipping" >"$2"
}

# cmake_fetch [ARGUMENT...]: has CMake download what FetchContent, CPM and file(DOWNLOAD) name, into
# the build tree of the cmake recipe. Only the downloads stay there.
cmake_fetch() {
    : >"$TMPDIR/borrowed"
    cmake_fetch_borrow CMakeLists.txt
    {
        printf 'include("%s")\n' "$helpers/fetch.cmake"
        LC_ALL=C sed '1s/^\xEF\xBB\xBF//' "$TMPDIR/borrowed-1"
        # shellcheck disable=SC2016
        printf '\nfile(WRITE "${CMAKE_BINARY_DIR}/cusweep-fetch-ended" "")\n'
    } >CMakeLists.txt
    # Without a compiler, some commands fail and stop it before its later downloads. They are taken
    # out one by one.
    skipped=''
    for _ in $(seq 200); do
        cmake -S . -B build --no-warn-unused-cli -Wno-dev -DFETCHCONTENT_UPDATES_DISCONNECTED=ON "$@" \
            >"$TMPDIR/cmake.log" 2>&1 || true
        # file(DOWNLOAD) fails without a word.
        ! grep -q 'Unknown CMake command "CPM' "$TMPDIR/cmake.log" || : >build/cusweep-fetch-failed
        place=$(cmake_fetch_last_error)
        if [ -e build/cusweep-fetch-ended ] || [ -e build/cusweep-fetch-failed ] ||
            [ "${place:-$skipped}" = "$skipped" ] || [ ! -w "${place#*:}" ]; then
            break
        fi
        cmake_fetch_skip "${place%%:*}" "${place#*:}"
        skipped=$place
    done
    cmake_fetch_give_back
    if [ ! -e build/cusweep-fetch-began ] || [ -e build/cusweep-fetch-failed ]; then
        cat "$TMPDIR/cmake.log"
        return 1
    fi
    find build -name '*-src' -prune -print -o \( -name CMakeCache.txt -o -name CMakeFiles -o -name '*-subbuild' \
        -o -name '*-build' -o -name 'cusweep-fetch-*' \) -prune -exec rm -rf {} +
}
