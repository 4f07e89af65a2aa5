name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    # The tests use Debian 12's Bazel and Wine.
    container:
      image: debian:12
      # One of the extended tests mounts a new Debian root, in namespaces of its own.
      options: --privileged
    timeout-minutes: 90
    steps:
      - run: apt-get update && apt-get install -y ca-certificates git
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0  # One test runs the first release.
      - run: bash .ci/run

  windows:
    strategy:
      fail-fast: false
      matrix:
        runner: [windows-2022, windows-11-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    defaults:
      run:
        shell: pwsh
    env:
      WOA_HOME: C:\woa
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: First contact, in Windows PowerShell 5.1
        run: |
          powershell -ExecutionPolicy Bypass -File scripts\bootstrap.ps1 tensorflow --dry-run
          if ($LASTEXITCODE) { exit $LASTEXITCODE }
          Add-Content $env:GITHUB_PATH C:\woa\venv\Scripts
      - run: python -m pip install pytest pytest-timeout
      - run: python -m pytest tests/windows
      - name: Find the runner's real Visual Studio and SDK
        shell: python
        run: |
          from pathlib import Path
          from woa.system.host import this_host
          from woa.system.visual_studio import find_visual_studio

          year = find_visual_studio(this_host()).year
          Path("vs.toml").write_text(f'bazel.targets = ["//..."]\nvisual-studio.year = {year}\n')
      - run: woa doctor vs.toml
      - run: woa toolchain install bazel
      - run: woa build tensorflow --dry-run --host windows-arm64
      - run: woa build sample
      - if: matrix.runner == 'windows-11-arm'
        run: woa test sample --device local
