# Copy to .github/workflows/sharded.yml
# In place of the night of cusweep.yml, for a matrix that is too large for one job. -j is the most jobs that
# `plan` may ask for. Only the last job keeps a state folder. Shards neither notify nor bisect, so
# the changes go to the job's summary.
name: Nightly sweep in shards
on:
  schedule: [{cron: "17 2 * * *"}]
  workflow_dispatch:
concurrency: cusweep
permissions: {contents: read}
jobs:
  plan:
    runs-on: ubuntu-24.04
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: ./.github/actions/sweep
        with: {matrix: "", url: "${{ vars.CUSWEEP_URL }}"}
      - id: plan
        run: |
          matrix=$(cusweep plan cusweep.yaml --format github -j 20)
          echo "matrix=$matrix" >>"$GITHUB_OUTPUT"
  shard:
    needs: plan
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    env:
      SHARD: ${{ matrix.shard }}
      NAME: ${{ matrix.name }}
    steps:
      - uses: actions/checkout@v5
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: ./.github/actions/sweep
        with: {matrix: "", url: "${{ vars.CUSWEEP_URL }}"}
      - run: cusweep run cusweep.yaml --shard "$SHARD"
        continue-on-error: true  # the last job judges the whole
        env:
          CUSWEEP_GIT_TOKEN: ${{ github.token }}
      - if: ${{ !cancelled() }}
        run: cusweep export --out "part-$NAME.bundle"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with: {name: "part-${{ matrix.name }}", path: "part-*.bundle", overwrite: true}
  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    permissions: {contents: read, pages: write, id-token: write}
    environment: github-pages
    steps:
      - uses: actions/checkout@v5
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: ./.github/actions/sweep
        with: {matrix: "", url: "${{ vars.CUSWEEP_URL }}"}
      - uses: actions/cache/restore@v4
        with:
          path: |
            .cusweep/results.db*
            .cusweep/logs
          key: cusweep-${{ github.run_id }}
          restore-keys: cusweep-
      - uses: actions/download-artifact@v5
        with: {pattern: "part-*", merge-multiple: true}
      - run: |
          cusweep import --allow-new part-*.bundle
          cusweep diff --format markdown >>"$GITHUB_STEP_SUMMARY" || true
          cusweep results --format markdown >>"$GITHUB_STEP_SUMMARY"
          cusweep gc --keep 60 --max-size 2G
      - uses: actions/cache/save@v4
        with:
          path: |
            .cusweep/results.db*
            .cusweep/logs
          key: cusweep-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-pages-artifact@v4
        with: {path: .cusweep/site}
      - uses: actions/deploy-pages@v4
      - run: cusweep gate cusweep.yaml
        env:
          CUSWEEP_GIT_TOKEN: ${{ github.token }}
