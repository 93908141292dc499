# Sweeps a matrix, after actions/checkout with `fetch-depth: 0`. On a pull request it fails only for
# what the request breaks, and annotates those lines.
name: cusweep
description: Builds a CUDA project with every toolchain of its matrix file
inputs:
  matrix:
    description: The matrix file. With none, cusweep is only installed.
    default: cusweep.yaml
  url:
    description: The address of cusweep's archive. Not needed where it is on PATH, or where this action is used from cusweep's own repository.
  budget:
    description: The time after which the rest of the cells are left out.
    default: 5h
  args:
    description: More options of `cusweep run`, as in a shell.
  token:
    description: For private submodules. A pull request never gets it.
runs:
  using: composite
  steps:
    # These events would give a fork's code the secrets, and the cache of the default branch.
    - if: ${{ github.event_name == 'pull_request_target' || github.event_name == 'workflow_run' || github.event_name == 'issue_comment' }}
      shell: bash
      run: |
        echo "::error::cusweep builds a pull request's code, so it runs only on the event pull_request"
        exit 2
    - uses: mamba-org/setup-micromamba@v2
    - name: Install cusweep and its sandbox
      shell: bash
      env:
        URL: ${{ inputs.url }}
      run: |
        home=$GITHUB_ACTION_PATH/../../..
        if [ -n "$URL" ]; then
          mkdir -p "$RUNNER_TEMP/cusweep"
          curl -fsSL "$URL" | tar -xz -C "$RUNNER_TEMP/cusweep" --strip-components=1
          program=$RUNNER_TEMP/cusweep/bin/cusweep
        elif ! program=$(command -v cusweep); then
          if [ ! -e "$home/runner/cli/main.c" ]; then
            echo "::error::Put the address of cusweep's archive in the input url"
            exit 2
          fi
          "$home/bootstrap" build
          program=$home/build/cusweep
        fi
        dirname "$program" >>"$GITHUB_PATH"
        if ! command -v bwrap >/dev/null; then
          sudo apt-get update -q
          sudo apt-get install -qy bubblewrap
        fi
        # Ubuntu 24.04 keeps user namespaces from it.
        if ! bwrap --unshare-all --dev-bind / / true 2>/dev/null; then
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
        fi
    # A pull request can read the cache, so it holds neither sources nor what was built.
    - if: ${{ inputs.matrix != '' }}
      uses: actions/cache/restore@v4
      with:
        path: |
          .cusweep/results.db*
          .cusweep/logs
        key: cusweep-${{ inputs.matrix }}-${{ github.run_id }}
        restore-keys: cusweep-${{ inputs.matrix }}-
    - name: Sweep
      if: ${{ inputs.matrix != '' }}
      shell: bash
      env:
        MATRIX: ${{ inputs.matrix }}
        BUDGET: ${{ inputs.budget }}
        ARGS: ${{ inputs.args }}
        BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        CUSWEEP_GIT_TOKEN: ${{ github.event_name != 'pull_request' && inputs.token || '' }}
      run: |
        mapfile -t words < <(xargs -r printf '%s\n' <<<"$ARGS")
        [ -z "$BASE" ] || words+=(--ref HEAD --against "$BASE")
        # What a build prints is no command for the runner.
        pause=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
        echo "::stop-commands::$pause"
        code=0
        { cusweep run "$MATRIX" --budget "$BUDGET" "${words[@]}" --format github >"$RUNNER_TEMP/cusweep.txt"; } 2>&1 || code=$?
        echo "::$pause::"
        cat "$RUNNER_TEMP/cusweep.txt"
        if [ -s "$RUNNER_TEMP/cusweep.txt" ]; then
          cusweep results --format markdown >>"$GITHUB_STEP_SUMMARY"
          cusweep gc --keep 60 --max-size 2G >/dev/null
        fi
        exit "$code"
    - if: ${{ !cancelled() && inputs.matrix != '' && contains(fromJSON('["push", "schedule", "workflow_dispatch"]'), github.event_name) }}
      uses: actions/cache/save@v4
      with:
        path: |
          .cusweep/results.db*
          .cusweep/logs
        key: cusweep-${{ inputs.matrix }}-${{ github.run_id }}-${{ github.run_attempt }}
