name: CI

on:
  push:
    branches: [main]
  pull_request:
  # Other people's releases can break an install in any week.
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  ubuntu:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: make test
      - run: make run

  sanitizers:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: make dev
      - run: make test-sanitizers

  # The Windows program and its libraries are cross-built from Debian 12's sources.
  cross-build:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: apt-get update && apt-get install --yes make perl
      - run: make windows-test-programs
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: |
            build/windows/cmake/tensorup.exe
            build/windows/cmake/tests/*.exe

  windows:
    needs: cross-build
    runs-on: windows-2022
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: windows
      - name: Unit tests
        env:
          RC_PARAMS: seed=20261225 max_success=100
        run: for test in tests/*_test.exe; do "$test"; done
      - run: ./tensorup.exe install --yes --env .venv
      - run: ./tensorup.exe doctor --env .venv
