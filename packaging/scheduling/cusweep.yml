# Copy to .github/workflows/cusweep.yml
# Checks each pull request, and sweeps the default branch every night. To publish the page, and the
# logs with it, set the source of Pages to "GitHub Actions" and the variable CUSWEEP_PAGES to true.
name: cusweep
on:
  pull_request:
  schedule: [{cron: "17 2 * * *"}]
  workflow_dispatch:
concurrency:
  group: cusweep-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}
permissions: {contents: read}
jobs:
  sweep:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with: {fetch-depth: 0, persist-credentials: false}
      - uses: ./.github/actions/sweep
        with:
          matrix: cusweep.yaml
          url: ${{ vars.CUSWEEP_URL }}  # write it out if forks do not get your variables
          budget: ${{ github.event_name == 'pull_request' && '30m' || '5h' }}
      - if: ${{ !cancelled() && github.event_name == 'schedule' && vars.CUSWEEP_PAGES == 'true' }}
        uses: actions/upload-pages-artifact@v4
        with: {path: .cusweep/site}
  publish:
    needs: sweep
    if: ${{ !cancelled() && github.event_name == 'schedule' && vars.CUSWEEP_PAGES == 'true' }}
    runs-on: ubuntu-24.04
    permissions: {pages: write, id-token: write}
    environment: github-pages
    steps:
      - uses: actions/deploy-pages@v4
