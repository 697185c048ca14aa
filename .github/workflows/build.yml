name: Test and bundle

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    name: ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-latest, macos-latest]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Lint and test
        if: runner.os == 'Linux'
        run: bash .ci/run
      - name: Test
        if: runner.os != 'Linux'
        run: python packaging/bootstrap.py test
      - name: Bundle and try the bundle
        run: python packaging/bootstrap.py bundle
      # An artifact is a zip, which would lose the commands' permissions and the libraries' links.
      - name: Archive
        run: tar -C dist -czf "handover-inspector-${RUNNER_OS}-${RUNNER_ARCH}.tar.gz" handover-inspector
      - uses: actions/upload-artifact@v4
        with:
          name: handover-inspector-${{ runner.os }}-${{ runner.arch }}
          path: handover-inspector-*.tar.gz
          if-no-files-found: error
