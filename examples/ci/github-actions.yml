# Copy to .github/workflows/. Set the repository variable INSTAR_URL to the git URL of Instar's source.
name: Metamorphic tests
on: [push, pull_request]

jobs:
  instar:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v6

      - name: Install Instar
        env:
          INSTAR_URL: ${{ vars.INSTAR_URL }}
        run: |
          apt-get update && apt-get install -y git python3-venv
          git clone --depth 1 "$INSTAR_URL" "$HOME/instar"
          "$HOME/instar/scripts/build"
          cmake --install "$HOME/instar/build"

      - name: Install what your code needs
        run: |
          python3 -m venv "$HOME/venv"
          "$HOME/venv/bin/pip" install -r requirements.txt

      # Any exit code but 0 fails the job, so a run that checked nothing is no pass.
      - name: Check the relations
        run: PATH="$HOME/venv/bin:$PATH" instar metamorphic instar.yaml

      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: instar-reports
          path: reports
