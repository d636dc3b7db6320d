# A tag such as v0.2.0 makes a draft release with every archive and wheel, and publishes the site on GitHub Pages.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  web:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup default stable
      - run: scripts/build-web
      - uses: actions/upload-artifact@v4
        with:
          name: web
          path: |
            crates/ashlab/web/wasm
            crates/ashlab-core/wasm

  build:
    needs: web
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04, target: aarch64-unknown-linux-gnu }
          - { runner: ubuntu-24.04, target: x86_64-pc-windows-gnu }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15, target: x86_64-apple-darwin }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with: { name: web, path: crates }
      - run: rustup update stable && rustup default stable
      - run: PROFILE=dist WEB=built scripts/dist ${{ matrix.target }}
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.target }}
          path: dist

  try:
    needs: build
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, windows-2025, macos-15]
    runs-on: ${{ matrix.runner }}
    defaults:
      run: { shell: bash }
    steps:
      - uses: actions/download-artifact@v4
        with: { pattern: dist-*, path: dist, merge-multiple: true }
      - uses: actions/setup-python@v5
        with: { python-version: "3.12" }
      - run: pip install numpy tqdm && pip install --no-index --find-links dist ashlab
      - run: ashlab run r-pentomino -g 1103 --json | grep '"population":116,'
      - run: python -c 'import ashlab; assert ashlab.Pattern("r-pentomino")[1103].population == 116'

  release:
    needs: try
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { pattern: dist-*, path: dist, merge-multiple: true }
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}

  site:
    needs: try
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/download-artifact@v4
        with: { name: dist-x86_64-unknown-linux-gnu }
      - run: tar --extract --file ./*.tar.gz && ./ashlab-*/ashlab site -o site
      - uses: actions/upload-pages-artifact@v3
        with: { path: site }
      - id: deploy
        uses: actions/deploy-pages@v4
