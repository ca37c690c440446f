# shellcheck shell=bash disable=SC2034
# Shared by the scripts beside this folder.

source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
# Downloads and built dependencies outlive a checkout.
cache_dir=${CUDAENV_DEV_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/cudaenv-dev}
jobs=$(nproc)

step() { printf '\n== %s\n' "$*" >&2; }

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# A tier that cannot run says so, and under CI that is a failure.
cannot_run() {
  [[ ${CI-} != true ]] || fail "$*"
  echo "SKIPPED: $*" >&2
}

# debian_sources TYPE COMPONENT: the system's Debian repositories as a sources.list, for a private apt set-up.
debian_sources() {
  # shellcheck disable=SC2016 # these are apt's own placeholders
  apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' 'Component: main' 'Identifier: Packages' |
    grep -E "/debian(-security)?/ " | sort -u | sed "s|^|$1 |; s|\$| $2|"
}

# build_in DIR [CMAKE-OPTION...]
build_in() {
  local dir=$1 launcher=()
  shift
  if command -v ccache >/dev/null; then
    launcher=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
    export CCACHE_BASEDIR=$source_dir CCACHE_NOHASHDIR=1 CCACHE_SLOPPINESS=pch_defines,time_macros
  fi
  # An active conda environment must not supply the libraries.
  cmake -S "$source_dir" -B "$dir" -G Ninja --log-level=WARNING --no-warn-unused-cli \
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_IGNORE_PREFIX_PATH="${CONDA_PREFIX-}" "${launcher[@]}" "$@"
  cmake --build "$dir" -j "$jobs"
}
