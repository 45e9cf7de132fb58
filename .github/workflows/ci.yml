name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          # The last one becomes python3.
          python-version: |
            3.14
            3.13
            3.12
            3.11
      - uses: mamba-org/setup-micromamba@v2
      - run: bash .ci/run

  action:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./
        with:
          paths: tests/ci/samples/chat.yaml
          sarif-file: cachecheck.sarif
      - uses: ./
        with:
          command: conform
          args: --builder pytest_cachecheck:place_breakpoints
