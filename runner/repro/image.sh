# shellcheck shell=sh disable=SC2034,SC2154

# in_image IMAGE NETWORK VARIABLE...: the rest of this script runs in a container. REPRO_ENGINE names
# the engine, or is `none` where this is that image already.
in_image() {
    image=$1 network=$2 image_libraries=${LD_LIBRARY_PATH:-$work/runtime}
    [ "${REPRO_ENGINE:-}" != none ] || return 0
    shift 2
    engine=${REPRO_ENGINE:-$(command -v podman || command -v docker)} ||
        fail "the cell's tools are in the image $image, which takes podman or docker"
    "$engine" image inspect "$image" >/dev/null || fail "pull or build the image $image first"
    [ -f "$0" ] || fail "save this script as a file, and run that"
    cp -- "$0" "$work/tmp/repro.sh"
    for name do
        shift
        set -- "$@" "--env=$name"
    done
    user=$(id -u):$(id -g)
    ! "$engine" info | grep -Eq '^ *rootless(: true)?$' || user=0:0
    say "== continuing in the image $image"
    exec "$engine" run --rm --pull=never --security-opt=label=disable "--user=$user" "--network=$network" \
        "--volume=$work:$work" --env=REPRO_ENGINE=none --env=REPRO_GXX --env=REPRO_NVCC --env=REPRO_PYTHON \
        "$@" --entrypoint=/bin/sh "$image" "$work/tmp/repro.sh" "$work"
}
