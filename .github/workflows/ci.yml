name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20 # the oldest that Reins installs on
          cache: npm
      - uses: mamba-org/setup-micromamba@v2 # for the newest git, Rust and Windows' Node
      - name: Allow the user namespaces that bubblewrap and Electron need
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

  platform:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap socat lsof net-tools zsh fish
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - if: runner.os == 'macOS'
        run: brew install fish
      - run: npm ci
      - run: npm run test:platform

  package:
    needs: [test, platform]
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, reins: dist/linux-unpacked/resources/bin/reins }
          - { os: macos-latest, reins: dist/mac-arm64/Reins.app/Contents/Resources/bin/reins }
          - { os: windows-latest, reins: dist/win-unpacked/resources/bin/reins.cmd }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - run: npm run package -- --config.extraMetadata.homepage="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - name: The packaged command answers a hook
        run: |
          echo '{"hook_event_name":"PreToolUse"}' | ${{ matrix.reins }} hook claude-code | grep 'Reins is not running'
      - if: runner.os == 'Linux'
        run: .ci/tarball app dist/linux-unpacked/resources/bin
      - uses: actions/upload-artifact@v4
        with:
          name: reins-${{ runner.os }}
          path: |
            dist/*.deb
            dist/*.tar.gz
            dist/*.dmg
            dist/*.exe
          if-no-files-found: error
