# shellcheck shell=sh
# What the script of build.fetch can call.

helpers=${0%/*}

# git_fetch URL...: copies each repository into $HOME, with its submodules. A build that clones one
# of them then gets that copy.
git_fetch() (
    for url; do
        name=${url%/}
        name=${name%.git}
        # A login stays out of the folder's name.
        copy=${name#*://}
        copy=git/${copy##*@}
        [ ! -d "$HOME/$copy.git" ] || continue
        GIT_CONFIG_GLOBAL=/dev/null git clone --quiet --bare -- "$url" "$HOME/$copy.git" || exit
        # Without the sandbox, $HOME is another folder in each build, and a build has the network.
        git config --global includeIf.gitdir:/cusweep/.path git/config
        git config --file "$HOME/git/config" "url.file:///cusweep/home/$copy.insteadOf" "$name"
        git config --file "$HOME/git/config" protocol.file.allow always
        git -C "$HOME/$copy.git" config --blob HEAD:.gitmodules --get-regexp '\.url$' '^https?://' 2>/dev/null |
            while read -r _ inner; do
                # The build may not want it.
                git_fetch "$inner" || true
            done
    done
)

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

# ExternalProject downloads as it builds, by scripts that the configure step has written.
cmake_fetch_external() {
    find build -name '*-subbuild' -prune -o \( -name '*-gitinfo.txt' -o -name '*-urlinfo.txt' \) -print |
        while IFS= read -r info; do
            stamp=${info%-*}
            case $info in
            *-gitinfo.txt)
                url=$(sed -n "s,^repository='*\(https*://[^']*\).*,\1,p" "$info")
                [ -z "$url" ] || git_fetch "$url" || exit
                ;;
            *)
                [ -e "${info%/*}/download-${stamp##*/}.cmake" ] || continue
                for step in download verify extract; do
                    script=${info%/*}/$step-${stamp##*/}.cmake
                    [ ! -e "$script" ] || cmake -P "$script" || exit
                done
                touch "$stamp-mkdir" "$stamp-download"
                ;;
            esac
        done
}

# cmake_fetch [ARGUMENT...]: has CMake download what FetchContent, CPM, ExternalProject and
# file(DOWNLOAD) name, into the build tree of the cmake recipe. Only the downloads stay there.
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
    cmake_fetch_external
}
