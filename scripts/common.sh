# shellcheck shell=bash
# What the scripts beside this file share. Sourcing it moves to the repository's root.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Says what is about to be installed and, when a person is there, asks first.
agree_to() {
    echo "This will install $1." >&2
    if [[ -t 0 && -z ${CI:-} ]]; then
        local answer
        read -r -p "Go on? [Y/n] " answer
        [[ ${answer,,} != n* ]]
    fi
}

is_installed() {
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

# Installs those of the named Debian packages that are missing.
need_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu; make sure that you have the likes of: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    agree_to "${missing[*]} with apt-get" || exit 1
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Installs Rust's standard library for another system, if it is missing.
need_rust_target() {
    [[ -d $(rustc --print target-libdir --target "$1") ]] && return
    agree_to "Rust's standard library for $1 with rustup" || exit 1
    rustup target add "$1"
}
