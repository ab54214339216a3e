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
    # Later releases restrict the user namespaces that bubblewrap and Electron's sandbox need.
    runs-on: ubuntu-22.04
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
      - run: .ci/run

  package:
    needs: test
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, reins: dist/linux-unpacked/resources/bin/reins }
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
