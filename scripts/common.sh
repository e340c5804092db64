# shellcheck shell=bash
# Shared by the scripts in this folder, which source it.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Outside the checkout, so that several checkouts share one copy of PyTorch.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/instar
venv=${INSTAR_VENV:-$cache/venv}

# Installs the Debian packages that the given file lists and this machine lacks.
install_packages() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "No apt-get here: assuming that the equivalents of the packages in $1 are installed." >&2
        return
    fi
    while read -r package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done < <(grep -v '^#' "$1")
    ((${#missing[@]})) || return 0
    echo "Installing Debian packages: ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# install_python_packages LIST VENV
install_python_packages() {
    local list=$1 venv=$2
    cmp -s "$list" "$venv/requirements.txt" && return
    echo "Installing into $venv: $(grep -v '^#' "$list" | xargs)" >&2
    [[ -x $venv/bin/pip ]] || /usr/bin/python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet -r "$list"
    cp "$list" "$venv/requirements.txt"
}

# [cmake_target=NAME] build_tree FOLDER [CMAKE OPTION...]
build_tree() {
    local folder=$1
    shift
    cmake -S . -B "$folder" -G Ninja --log-level=WARNING "$@" >/dev/null
    cmake --build "$folder" --target "${cmake_target:-all}" >&2
}
