name: Release

# A tag publishes. A manual run only builds and tests.
on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.platform }}
    strategy:
      fail-fast: false
      matrix:
        # Each is built and run on its own kind of machine. The Linux image sets the oldest glibc that works.
        include:
          - { platform: linux-x64-gnu, runner: ubuntu-22.04 }
          - { platform: linux-arm64-gnu, runner: ubuntu-22.04-arm }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      SHADOWSHIELD_TEST_TARBALLS: dist
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: npm ci --ignore-scripts
      - run: npm run build
      - run: npm run pack
      - name: Install the tarballs and use them, on Node 20
        run: node --test tests/packaging.test.mjs
      - uses: actions/setup-node@v5
        with:
          node-version: 18
      - name: The same on Node 18
        run: node --test tests/packaging.test.mjs
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.platform }}
          path: dist/*.tgz
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    environment: npm
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - uses: actions/download-artifact@v5
        with:
          path: built
      - name: Publish the platform packages, then the main one
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          version=${GITHUB_REF_NAME#v}
          main=./built/linux-x64-gnu/shadowshield-mcp-$version.tgz
          test -f "$main" || { echo "The tag $GITHUB_REF_NAME is not the version in package.json."; exit 1; }
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          for folder in ./built/*; do
            npm publish --access public "$folder/shadowshield-mcp-${folder##*/}-$version.tgz"
          done
          npm publish --access public "$main"
