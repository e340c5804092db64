name: Wheel
on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheel:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --privileged # The tests make a bare root with bubblewrap.
    steps:
      - run: apt-get update && apt-get install -y bubblewrap bzip2 ca-certificates git python3-pytest
      - uses: actions/checkout@v6
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none

      - name: Build the sdist and the wheel
        run: scripts/wheel dist

      # The tests compare the wheel's program with the checkout's.
      - name: Test the wheel where there is only Python
        run: scripts/build && CI=true INSTAR_DIST=dist python3 -m pytest tests/wheel

      - uses: actions/upload-artifact@v6
        with:
          name: dist
          path: dist
          if-no-files-found: error
