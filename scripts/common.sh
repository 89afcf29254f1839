# shellcheck shell=bash
# What the scripts share. Sourcing it answers --help with the script's opening comment, and moves to the top
# of the repository.
set -euo pipefail
if [[ ${1-} == --help || ${1-} == -h ]]; then
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0" | grep -v '^shellcheck'
    exit
fi
cd "$(dirname "${BASH_SOURCE[0]}")/.."
root=$(pwd -P)
# shellcheck disable=SC2034 # the scripts use these
build=$(realpath -m "${HALO_BUILD_DIR:-build}") everything=('-UHALO_WITH_*' -DHALO_OPTIONAL=ON -DHALO_WERROR=ON
    -DHALO_ASSERTIONS=ON)
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

fail() {
    echo "$0: $*" >&2
    exit 1
}

has() { command -v "$1" >/dev/null; }

# These take effect only in a new build folder.
if has ninja; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
if has ccache; then export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache; fi

# Lets MPI run as root and with more ranks than cores, and keeps its traffic on this machine.
use_test_environment() {
    local setting script='/^[A-Z]/p'
    if [[ $("${mpiexec:-mpiexec}" --version 2>&1) =~ \(Open(RTE|\ MPI)\)\ [1-4]\. ]]; then script="s/^orte: //; $script"; fi
    while read -r setting; do export "${setting?}"; done < <(sed -n "$script" "$root/tests/environment.txt")
}

# Sets `scratch` to a folder outside the checkout that is removed when the script ends.
make_scratch() {
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || { echo "$output" >&2 && fail "failed: $*"; }
}

# strict_ctest FOLDER [CTEST-ARGUMENT...]: also fails if a test skips, unless it needs a real GPU.
strict_ctest() {
    local folder=$1
    shift
    ctest --test-dir "$folder" --output-on-failure --no-tests=error --output-log "$folder/ctest.log" "$@"
    refuse_skips "$folder"
}

refuse_skips() {
    local skipped
    skipped=$(comm -23 <(sed -nE 's/^\s*[0-9]+ - (.*) \((Skipped|Disabled)\).*$/\1/p' "$1/ctest.log" | sort) \
        <(ctest --test-dir "$1" -N -L '^gpu$' | sed -nE 's/^ *Test +#[0-9]+: //p' | sort))
    [[ -z $skipped ]] || fail "only tests that need a real GPU may skip, but these did:"$'\n'"$skipped"
}

# run_checks NAME...: runs each of scripts/checks, carries on past failures, and ends with a table.
run_checks() {
    local name began verdict table="" status=0
    for name in "$@"; do
        [[ -x scripts/checks/$name ]] || fail "there is no check \"$name\", only: $(cd scripts/checks && echo *)"
    done
    for name in "$@"; do
        echo "=== $name"
        began=$SECONDS verdict=ok
        "scripts/checks/$name" || verdict=FAILED status=1
        table+=$(printf '\n%-12s %-7s %5d s' "$name" $verdict $((SECONDS - began)))
    done
    echo "$table"
    return $status
}
