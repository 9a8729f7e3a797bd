name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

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
      - run: rustup toolchain install 1.95.0 --profile minimal
      - run: cargo +1.95.0 test --locked
      # Any crate of a host can turn on pest's stack guard.
      - run: cargo +1.95.0 test --locked --features pest/std --test engine stacks
      - run: cargo +1.95.0 test --locked -p molang-jit-c
      - run: cargo +1.95.0 build --locked --release -p molang-jit-c

  lint:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      RUSTUP_TOOLCHAIN: 1.95.0
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 --profile minimal -c rustfmt -c clippy -t wasm32-unknown-unknown
      - run: cargo fmt --all --check
      - run: shellcheck .ci/cross .ci/run fuzz/run bindings/c/test bindings/c/bench
      - run: cargo clippy --all-targets -- -D warnings
      - run: cargo test --no-default-features --features pack
      - run: cargo check --target wasm32-unknown-unknown --no-default-features --features pack
