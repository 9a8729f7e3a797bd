# shellcheck shell=bash
# For the other scripts to source. It sets `root` and `target`, and puts a JDK 22 or later on the path.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
target=${CARGO_TARGET_DIR:-$root/target}
mkdir -p "$target"
target=$(cd "$target" && pwd)
export CARGO_TARGET_DIR=$target
cache=${XDG_CACHE_HOME:-$HOME/.cache}

is_recent() {
    [[ $("$1" -version 2>&1) =~ javac\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 22))
}

# Usage: from_conda FOLDER PROGRAM ARGUMENT...
from_conda() {
    [[ -x $1/bin/$2 ]] && return
    command -v micromamba >/dev/null || { echo "this needs a recent $2, or micromamba to install it" >&2 && exit 1; }
    micromamba create -y -p "$1" -c conda-forge "${@:3}" >&2
}

# Usage: from_debian FILE PACKAGE
from_debian() {
    [[ -e $1 ]] || { apt-get update && apt-get install -y --no-install-recommends "$2"; } >&2
}

if ! is_recent javac; then
    if [[ -n ${JAVA_HOME:-} ]] && is_recent "$JAVA_HOME/bin/javac"; then
        PATH=$(cd "$JAVA_HOME/bin" && pwd):$PATH
    else
        from_conda "$cache/molang-jit-jdk" javac openjdk=25
        PATH=$cache/molang-jit-jdk/lib/jvm/bin:$PATH
    fi
fi
