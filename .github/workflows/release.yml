name: Release

# A tag publishes. A manual run only builds and tests.
on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: release-${{ github.ref }}

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.platform }}
    strategy:
      fail-fast: false
      matrix:
        # Each is built and run on its own kind of machine. The container sets the oldest glibc that works.
        include:
          - { platform: linux-x64-gnu, runner: ubuntu-24.04, container: 'buildpack-deps:jammy' }
          - { platform: linux-arm64-gnu, runner: ubuntu-24.04-arm, container: 'buildpack-deps:jammy' }
          - { platform: darwin-x64, runner: macos-26-intel }
          - { platform: darwin-arm64, runner: macos-26 }
          - { platform: win32-x64, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    env:
      MACOSX_DEPLOYMENT_TARGET: '11.0'
      SHADOWSHIELD_TEST_TARBALLS: dist
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - uses: dtolnay/rust-toolchain@v1
        with:
          toolchain: '1.95'
      - run: npm ci --ignore-scripts
      - run: npm run build
      - run: npm run pack -- --out dist
      - run: npm run vsix -- --bundle
      - name: Pack the extension without an executable, for other platforms
        if: matrix.platform == 'linux-x64-gnu'
        run: npm run vsix
      - name: Use the proxy, a hook and the optimiser from the tarballs, on Node 24
        run: node --test tests/packaging.test.mjs tests/windows.test.mjs
      - uses: actions/setup-node@v5
        with:
          node-version: 18
          package-manager-cache: false
      - name: The same on Node 18
        run: node --test tests/packaging.test.mjs
      # Every platform packs the main package. One copy is published.
      - if: matrix.platform != 'linux-x64-gnu'
        run: rm dist/shadowshield-mcp-[0-9]*.tgz
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.platform }}
          path: dist/
          if-no-files-found: error
          overwrite: true

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    environment: npm
    permissions:
      contents: read
      # npm trusts this workflow's identity, so there is no token to keep.
      id-token: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          package-manager-cache: false
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: node scripts/publish.js "$GITHUB_REF_NAME" dist

  attach:
    needs: publish
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - name: Attach the VS Code extensions to the GitHub release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
          gh release upload "$GITHUB_REF_NAME" dist/*.vsix --clobber
