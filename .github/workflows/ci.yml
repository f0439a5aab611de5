name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 90
    env:
      CCACHE_DIR: /var/cache/ccache
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git python3-pip
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/cache@v4
        with:
          path: /var/cache/ccache
          key: ccache-${{ github.sha }}
          restore-keys: ccache-
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run
