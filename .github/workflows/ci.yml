name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: 1.100.1

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.100.1 --profile minimal
      - run: cargo test --locked
      # Any crate of a host can turn on pest's stack guard.
      - run: cargo test --locked --features pest/std --test engine stacks
      - run: cargo test --locked -p molang-jit-c

  # The linters and tests of all three bindings, whose scripts are written for Debian.
  bindings:
    runs-on: ubuntu-24.04
    container: rust:1.100-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 26 }
      - uses: mamba-org/setup-micromamba@v2
        with: { init-shell: none }
      - run: rustup component add clippy
      - run: bindings/c/test && bindings/java/test && bindings/js/test

  # The C libraries and a jar, for each platform.
  native:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 25 }
      - run: rustup toolchain install 1.100.1 --profile minimal
      - run: bindings/java/build
      - run: java --enable-native-access=ALL-UNNAMED -cp target/java/release/molang-jit.jar bindings/java/examples/Swing.java
      - uses: actions/upload-artifact@v4
        with:
          name: c-${{ matrix.os }}
          path: |
            bindings/c/include/molang.h
            target/release/libmolang.a
            target/release/libmolang.so
            target/release/libmolang.dylib
            target/release/molang.dll*
            target/release/molang.lib
      - uses: actions/upload-artifact@v4
        with: { name: "natives-${{ matrix.os }}", path: target/java/release/natives }

  # One jar with the libraries of all platforms.
  jar:
    needs: native
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 25 }
      - uses: actions/download-artifact@v4
        with: { pattern: "natives-*", merge-multiple: true, path: target/java/release/natives }
      - run: rustup toolchain install 1.100.1 --profile minimal
      - run: bindings/java/build
      - run: java --enable-native-access=ALL-UNNAMED -cp target/java/release/molang-jit.jar bindings/java/examples/Swing.java
      - uses: actions/upload-artifact@v4
        with: { name: jar, path: target/java/release/molang-jit.jar }

  # The npm package is the same everywhere, so it is built once and then tried on each system.
  npm:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 26 }
      - uses: mamba-org/setup-micromamba@v2
        with: { init-shell: none }
      - run: rustup toolchain install 1.100.1 --profile minimal
      - run: bindings/js/build && npm pack ./bindings/js
      - uses: actions/upload-artifact@v4
        with: { name: npm, path: "molang-jit-*.tgz" }

  npm-install:
    needs: npm
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 26 }
      - uses: actions/download-artifact@v4
        with: { name: npm }
      - run: npm install ./molang-jit-*.tgz && cp bindings/js/examples/expression.js example.mjs && node example.mjs

  lint:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.100.1 --profile minimal -c rustfmt -c clippy -t wasm32-unknown-unknown
      - run: cargo fmt --all --check
      - run: shellcheck -x .ci/* fuzz/run scripts/* bindings/*/{test,bench} bindings/*/build bindings/js/playground/serve
      - run: cargo clippy --all-targets -- -D warnings
      - run: cargo test --no-default-features --features pack
      - run: cargo check --target wasm32-unknown-unknown --no-default-features --features pack
