name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch: # Builds and checks everything, and publishes nothing.
permissions:
  contents: read
jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip wheel --verbose --no-deps --wheel-dir dist .
      - name: Try the wheel without the toolchain
        run: |
          rm -rf .toolchain build-wheel
          python -m pip install dist/*.whl
          linkclash scan --fail-on warning dist
          linkclash scan sample_wheels/healthy
          linkclash scan --format concise sample_wheels | grep soname-collision
      - name: Check the tag
        if: github.ref_type == 'tag'
        run: ls dist/linkclash-"${GITHUB_REF_NAME#v}"-*.whl
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.runner }}
          path: dist

  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: pipx run build --sdist
      - uses: actions/upload-artifact@v4
        with:
          name: dist-source
          path: dist

  publish:
    if: github.event_name == 'push'
    needs: [wheel, sdist]
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: dist-*
          merge-multiple: true
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
