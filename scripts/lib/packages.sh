# shellcheck shell=bash disable=SC2034
# The Debian and Ubuntu packages that each job needs.

build_packages=(
  g++ cmake ninja-build libboost-filesystem-dev libtomlplusplus-dev libcli11-dev libarchive-dev zlib1g-dev
  nlohmann-json3-dev libfmt-dev libcurl4-openssl-dev libssl-dev liblzma-dev libyaml-dev libisal-dev libre2-dev pkgconf
)
test_packages=(
  catch2 ccache git python3-pytest python3-pytest-xdist zsh fish tcsh direnv zstd rpm libarchive-tools make util-linux openssl strace
  environment-modules python3-dotenv man-db bash-completion tmux meson clang sccache python3-packaging python3-pip
)
slurm_packages=(slurmctld slurmd slurm-client munge iproute2)
bench_packages=(hyperfine time curl unzip)
sanitizer_packages=(clang libclang-rt-dev)
lint_packages=(git catch2 clang-format clang-tidy shellcheck flake8 mypy python3-packaging python3-pip)
windows_build_packages=(cmake ninja-build g++-mingw-w64-x86-64-posix libz-mingw-w64-dev dpkg-dev xz-utils python3 unicode-data)
packaging_packages=(make nasm cmake ninja-build dpkg-dev xz-utils libarchive-tools python3 python3-wheel unicode-data)
package_test_packages=(debootstrap binutils git unzip python3-venv python3-pefile)
# Without the preloader, the heap now and then lands on an address that Wine needs, and a program does not start.
windows_test_packages=(wine wine64 wine64-preloader locales bsdutils p7zip-full wixl)

# Installs those that are missing, so that it needs no root when none is.
need_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so install the equivalents of these yourself: $*" >&2
    return 0
  fi
  local package missing=() as_root=()
  for package; do
    dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "ask an administrator to run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  step "Installing ${missing[*]}"
  # One broken third-party repository fails the update, though the packages can still be had.
  "${as_root[@]}" apt-get update -qq || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}
