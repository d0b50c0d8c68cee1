name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # The tools come from Debian 12's packages.
    container: rust:1.95-bookworm
    timeout-minutes: 60
    env:
      OFFLINK_TOOLS: /opt/offlink-tools
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
          generate-run-shell: false
      - uses: actions/cache@v4
        with:
          path: /opt/offlink-tools/wasm-bindgen-*
          key: wasm-bindgen-${{ hashFiles('app/Cargo.toml') }}
      - run: |
          rustup component add clippy rustfmt
          git config --global --add safe.directory '*'
      - run: scripts/test
