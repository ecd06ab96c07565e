# This file passes actionlint, but it has never run: the project has no public host yet.
name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  everything:
    name: Every check, on Linux
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.11"
      - run: .ci/run

  tests:
    name: Tests, on ${{ matrix.os }} with Python ${{ matrix.python }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.13"]
        include:
          - { os: windows-latest, python: "3.11" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Put the runner's Chrome on the PATH, for the browser tests
        if: runner.os == 'Windows'
        run: printf '%s\n' 'C:\Program Files\Google\Chrome\Application' >> "$GITHUB_PATH"
      - run: uv sync --locked --compile-bytecode
      - run: uv run pytest -m "slow or not slow"
        env:
          PYTHONUTF8: "1" # for the tests' own files. The next job runs castwell without it.

  install:
    name: The default install, on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, macos-15-intel] # JAX has no wheel for Intel Macs, so they get no more than this
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.12"
      - run: .ci/wheel
