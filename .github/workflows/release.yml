# Builds an archive for each platform. A tag such as v0.1.0 also attaches them to a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest runner, because a binary needs at least the glibc that it was built with.
          - { runner: ubuntu-22.04, platform: linux-x86_64 }
          - { runner: macos-latest, platform: macos-arm64 }
          - { runner: windows-latest, platform: windows-x86_64, suffix: .exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      FOLDER: cellwright-${{ matrix.platform }}
      BINARY: target/release/cellwright${{ matrix.suffix }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - run: cargo build --locked --release
      - name: Try the binary outside the checkout
        run: |
          binary=$PWD/$BINARY
          cd "$RUNNER_TEMP"
          "$binary" sample distributor
          "$binary" synthesize distributor.ron --configure Receiver.collect,Receiver.stay
      - name: Pack
        run: |
          mkdir "$FOLDER"
          cp -R "$BINARY" README.md ARCHITECTURE.md LICENSE-APACHE LICENSE-MIT assets docs sample-projects "$FOLDER"
          if [ "$RUNNER_OS" = Windows ]; then 7z a "$FOLDER.zip" "$FOLDER"; else tar czf "$FOLDER.tar.gz" "$FOLDER"; fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ env.FOLDER }}
          path: ${{ env.FOLDER }}.*
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes cellwright-*
        env:
          GH_TOKEN: ${{ github.token }}
