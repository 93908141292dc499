# Copy to .github/workflows/nightly.yml
# Set the source of Pages to "GitHub Actions" in the repository's settings. The job fails while a
# required cell does, and the page is published all the same. github.token reads this repository
# only; private submodules need a token of your own.
name: Nightly sweep
on:
  schedule: [{cron: "17 2 * * *"}]
  workflow_dispatch:
concurrency: cusweep
permissions: {contents: read}
jobs:
  sweep:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: ./.github/actions/cusweep
        with: {url: "${{ vars.CUSWEEP_URL }}"}
      - uses: actions/cache/restore@v4
        with:
          path: |
            .cusweep/results.db*
            .cusweep/logs
          key: cusweep-${{ github.run_id }}
          restore-keys: cusweep-
      - run: cusweep run nightly.yaml --bisect
        timeout-minutes: 330  # leaves time to save the state; the next run resumes
        env:
          CUSWEEP_GIT_TOKEN: ${{ github.token }}
      - if: ${{ !cancelled() }}
        run: |
          cusweep results --format markdown >>"$GITHUB_STEP_SUMMARY"
          cusweep gc --keep 60 --max-size 2G
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v4
        with:
          path: |
            .cusweep/results.db*
            .cusweep/logs
          key: cusweep-${{ github.run_id }}-${{ github.run_attempt }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-pages-artifact@v4
        with: {path: .cusweep/site}
  publish:
    needs: sweep
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    permissions: {pages: write, id-token: write}
    environment: github-pages
    steps:
      - uses: actions/deploy-pages@v4
