# A tag such as v0.1.0 becomes a release with a binary for each system. A run by hand publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: linux-x86_64, runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { name: linux-aarch64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { name: macos-x86_64, runner: macos-15-intel, target: x86_64-apple-darwin }
          - { name: macos-aarch64, runner: macos-15, target: aarch64-apple-darwin }
          - { name: windows-x86_64, runner: windows-2025, target: x86_64-pc-windows-msvc }
    env:
      TARGET: ${{ matrix.target }}
      PACKAGE: clplay-${{ matrix.name }}
      MACOSX_DEPLOYMENT_TARGET: "11.0"
      # Or else it needs vcruntime140.dll, which Windows does not come with.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - run: rustup update stable --no-self-update && rustup default stable

      # A static binary could load no driver, so this links to the oldest glibc that is still common.
      - name: Build for glibc 2.28
        if: runner.os == 'Linux'
        run: |
          python3 -m venv "$RUNNER_TEMP/zig"
          "$RUNNER_TEMP/zig/bin/pip" install cargo-zigbuild==0.24.0
          PATH=$RUNNER_TEMP/zig/bin:$PATH cargo zigbuild --release --locked --target "$TARGET.2.28"
      - name: Build
        if: runner.os != 'Linux'
        run: cargo build --release --locked --target "$TARGET"

      - name: Pack
        run: |
          mkdir "$PACKAGE" archives
          cp -R README.md LICENSE-* docs "$PACKAGE"
          if [[ $RUNNER_OS == Windows ]]; then
            cp "target/$TARGET/release/clplay.exe" "$PACKAGE"
            7z a "archives/$PACKAGE.zip" "$PACKAGE"
          else
            cp "target/$TARGET/release/clplay" "$PACKAGE"
            tar -czf "archives/$PACKAGE.tar.gz" "$PACKAGE"
          fi
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$("$PACKAGE/clplay" --version)" = "clplay ${GITHUB_REF_NAME#v}"

      - name: Install PoCL
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y ocl-icd-libopencl1 pocl-opencl-icd
      - name: Install Intel's CPU runtime
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          python -m pip install --target C:\intel intel-opencl-rt==2026.2.1
          reg add HKLM\SOFTWARE\Khronos\OpenCL\Vendors /f /v C:\intel\Library\bin\intelocl64.dll /t REG_DWORD /d 0
          Add-Content $env:GITHUB_PATH C:\intel\Library\bin
      # A virtual Mac may have no OpenCL device.
      - name: Smoke test
        run: scripts/smoke ${{ runner.os == 'macOS' && '--device-optional' || '' }} "$PWD/$PACKAGE/clplay"

      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.name }}
          path: archives/*
          if-no-files-found: error

  publish:
    if: github.event_name == 'push'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Attach the archives
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum clplay-* >SHA256SUMS
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
          gh release upload "$GITHUB_REF_NAME" --clobber clplay-* SHA256SUMS
