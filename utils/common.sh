# shellcheck shell=bash
# Installing and building, for the other scripts in this folder.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
build_packages=(g++ cmake ninja-build libns3-dev libboost1.81-dev libprotobuf-dev protobuf-compiler
    libjemalloc-dev libjs-vega libopenmpi-dev openmpi-bin)
# shellcheck disable=SC2034
test_packages=("${build_packages[@]}" libgtest-dev libbenchmark-dev python3 python3-jsonschema tshark
    chromium chromium-sandbox chromium-driver python3-selenium librsvg2-bin git dpkg-dev file
    python3-pandas python3-matplotlib python3-pip python3-wheel)

is_debian_12() {
    grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

as_root() {
    if [[ $EUID -eq 0 ]]; then "$@"; else sudo "$@"; fi
}

# Installs those of the given Debian packages that are missing. Does nothing on other systems.
install_packages() {
    is_debian_12 || return 0
    local package missing=()
    for package in "$@"; do
        if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
            missing+=("$package")
        fi
    done
    [[ ${#missing[@]} -gt 0 ]] || return 0

    echo "Installing ${missing[*]}" >&2
    # One unreachable source should not block packages that come from another.
    as_root apt-get update -qq >&2 || true
    local removed
    removed=$(apt-get install --simulate --no-install-recommends "${missing[@]}" | awk '/^Remv/ {printf " %s", $2}')
    if [[ -n $removed ]]; then
        echo "That would remove$removed. If you agree, run this and then try again:" >&2
        echo "    sudo apt-get install ${missing[*]}" >&2
        exit 1
    fi
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# configure FOLDER [CMAKE_OPTION...]
configure() {
    local folder=$1 output
    shift
    if ! output=$(cmake -S "$root" -B "$folder" -G Ninja "$@" 2>&1); then
        echo "$output" >&2
        echo "gpu-rdma needs a C++17 compiler, CMake 3.18, Ninja, ns-3.37 or later with its headers," >&2
        echo "and the headers of Boost 1.81 or later. Its tests also need GoogleTest, tshark, Chromium, git," >&2
        echo "and Python 3.10 with jsonschema, selenium, pandas, matplotlib and pip." >&2
        echo "Only on Debian 12 are these installed for you." >&2
        exit 1
    fi
}

# build_target FOLDER TARGET. It prints nothing if there is nothing to do.
build_target() {
    # The lock lets several runs start at once.
    flock "$1" ninja -C "$1" -j "$(nproc)" "$2" |
        sed -u '/^ninja: \(Entering\|no work\)/d; /Re-checking globbed/d' >&2
}
