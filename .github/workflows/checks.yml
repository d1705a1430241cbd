name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13", "3.14"]
    env:
      DTREE_REQUIRE_BROWSER: "1"
      DTREE_REQUIRE_FIREFOX: "1" # The runner's image has it.
      DTREE_REQUIRE_POSTGRESQL: "1"
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq graphviz postgresql
      - run: make lint
      - run: .venv/bin/playwright install --with-deps chromium
      - run: make test
      - run: bash .ci/check-install

  lowest:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: sudo apt-get update -qq && sudo apt-get install -y -qq graphviz postgresql
      - run: make test-lowest ARGS="--numprocesses=auto --ignore=tests/browser tests"

  smoke:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install --constraint requirements.txt --editable ".[dev]"
      - run: python -m pytest tests/server/test_smoke.py
