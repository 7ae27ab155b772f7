name: Tests

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  newest:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    outputs:
      python: ${{ steps.find.outputs.python }}
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - id: find
        name: Find the newest Python for which the dependencies have wheels
        run: |
          version=$(.ci/newest_python "$RUNNER_TEMP/python")
          echo "python=$version" >> "$GITHUB_OUTPUT"
  tests:
    needs: newest
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        # The oldest Python that is supported, and the newest release with the newest dependencies.
        python: ["3.11", "${{ needs.newest.outputs.python }}"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          check-latest: true
      - name: Install what Qt needs
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y libegl1 libgl1 libdbus-1-3 libxkbcommon0 libfontconfig1 fonts-dejavu-core
      - name: Test
        shell: bash
        run: python -m pip install --prefer-binary ".[test]" && python -m pytest -n auto
