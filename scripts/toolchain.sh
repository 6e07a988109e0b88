# shellcheck shell=bash disable=SC2154,SC2034 # ./dev sets root; the other parts use the tools.
# Installs the compiler, the libraries, Python's packages and PoCL, and says where they are.

# packages SOURCE NEED...: the packages of debian, conda or homebrew that meet those needs.
packages() {
  local need debian conda homebrew name seen=' - '
  while read -r need debian conda homebrew; do
    name=${!1}
    if [[ " ${*:2} " != *" $need "* || $seen == *" $name "* ]]; then continue; fi
    seen="$seen$name "
    echo "$name"
  done <"$root/scripts/packages.txt"
}

missing_debian_packages() {
  local wanted installed name
  read -ra wanted <<<"$(packages debian "$@" | xargs)"
  installed=$(dpkg-query --show --showformat '${Package}:${db:Status-Status} ' "${wanted[@]}" \
    2>/dev/null || true)
  for name in "${wanted[@]}"; do
    [[ " $installed" == *" $name:installed "* ]] || echo "$name"
  done
}

apt_has_llvm() {
  # A fresh Debian 12 has no package lists yet, but is known to have it.
  grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release ||
    [[ $(LC_ALL=C apt-cache policy llvm-22-dev) =~ Candidate:\ [0-9] ]]
}

debian_will_do() {
  has apt-get && has dpkg-query || return 1
  [[ -z $(missing_debian_packages "$@") ]] || { { is_root || has sudo; } && apt_has_llvm; }
}

install_from_debian() {
  local missing as_root=
  read -ra missing <<<"$(missing_debian_packages "$@" | xargs)"
  ((${#missing[@]})) || return 0
  is_root || as_root=sudo
  may_install "with ${as_root:+sudo }apt-get: ${missing[*]}" || exit 1
  # One unreachable source fails the update, though the others may have all that we need.
  $as_root apt-get update -qq >&2 || say "apt-get update failed; trying the lists at hand"
  $as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 ||
    fail "apt-get failed. CROSSWARP_DEPS=conda takes the packages from conda-forge instead."
}

conda_program() { command -v micromamba || command -v conda; }

# install_from_conda NAME PACKAGE...: makes sure that .deps/NAME has the packages.
install_from_conda() {
  local prefix=$root/.deps/$1 program action=create name missing=()
  local record=$prefix/installed-by-dev
  # An environment cannot be moved, so the record starts with where it was made.
  if grep -qsxF -- "$prefix" "$record"; then action=install; fi
  for name in "${@:2}"; do
    [[ $action == install ]] && grep -qxF -- "$name" "$record" || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  program=$(conda_program) || return 1
  may_install "from conda-forge into $prefix: ${missing[*]}" || return 1
  if [[ $action == create ]]; then rm -rf -- "$prefix"; fi
  "$program" "$action" --yes --quiet --prefix "$prefix" --override-channels \
    --channel conda-forge "${@:2}" >&2 || return 1
  printf '%s\n' "$prefix" "${missing[@]}" >>"$record"
}

name_what_to_install() {
  say "cannot install the dependencies here. Do one of these, and run ./dev again:"
  say "- put micromamba or conda on the PATH. Then ./dev takes these from conda-forge:"
  say "    $(packages conda "$@" | xargs)"
  if is_macos; then
    say "- install Homebrew. Then ./dev runs: brew install $(packages homebrew "$@" | xargs)"
  else
    say "- on Debian 12, as root: apt-get install $(packages debian "$@" | xargs)"
  fi
  fail "Or install their like yourself, and use plain CMake as docs/developing.md shows."
}

use_debian() {
  if ! has apt-get || ! has dpkg-query; then name_what_to_install "$@"; fi
  install_from_debian "$@"
  cc=clang-22 cxx=clang++-22 clang_format=clang-format-22 clang_tidy=clang-tidy-22
  python=/usr/bin/python3
  prefixes=
}

use_homebrew() {
  has brew || name_what_to_install "$@"
  local prefix name missing=()
  prefix=$(brew --prefix)
  # Each installed formula has a link here, under each of its names.
  for name in $(packages homebrew "$@"); do
    [[ -d $prefix/opt/$name ]] || missing+=("$name")
  done
  if ((${#missing[@]})); then
    may_install "with brew: ${missing[*]}" || exit 1
    brew install --quiet "${missing[@]}" >&2 ||
      fail "brew failed. CROSSWARP_DEPS=conda takes the packages from conda-forge instead."
  fi
  local llvm=$prefix/opt/llvm@22
  cc=$llvm/bin/clang cxx=$llvm/bin/clang++
  clang_format=$llvm/bin/clang-format clang_tidy=$llvm/bin/clang-tidy
  python=$prefix/opt/python@3.12/bin/python3.12
  prefixes="$llvm;$prefix/opt/libomp;$prefix"
}

use_conda() {
  local prefix=$root/.deps/toolchain wanted
  read -ra wanted <<<"$(packages conda "$@" | xargs)"
  if ! install_from_conda toolchain "${wanted[@]}"; then
    conda_program >/dev/null || name_what_to_install "$@"
    fail "the toolchain is not installed"
  fi
  export PATH=$prefix/bin:$PATH
  cc=$prefix/bin/clang cxx=$prefix/bin/clang++ clang_format=clang-format clang_tidy=clang-tidy
  python=$prefix/bin/python
  # Unlike Homebrew's, this Clang does not find Apple's SDK by itself.
  if is_macos; then
    SDKROOT=${SDKROOT:-$(xcrun --show-sdk-path)}
    export SDKROOT
  fi
  prefixes=$prefix
}

# use_toolchain [NEED...]: installs what building takes, and what the other needs do.
use_toolchain() {
  local origin=${CROSSWARP_DEPS-} needs=(build "$@")
  if ! is_macos; then
    needs+=(linux)
  elif ! xcode-select --print-path >/dev/null 2>&1; then
    fail "the build needs Apple's linker and SDK. Run xcode-select --install, and ./dev again."
  fi
  if [[ -z $origin ]]; then
    origin=conda
    if [[ -f $root/.deps/toolchain/installed-by-dev ]]; then
      :
    elif is_macos; then
      if has brew; then origin=homebrew; fi
    elif debian_will_do "${needs[@]}"; then
      origin=debian
    fi
  fi
  case $origin in
    debian | homebrew | conda) "use_$origin" "${needs[@]}" ;;
    *) fail "CROSSWARP_DEPS must be debian, homebrew or conda, not '$origin'" ;;
  esac
}

use_venv() {
  local venv=$root/.venv requirements=$root/scripts/requirements.txt wanted
  local record=$venv/installed-by-dev
  wanted=$(echo "$venv $python" && cat "$requirements")
  if [[ -x $venv/bin/python && -f $record && $(<"$record") == "$wanted" ]]; then return; fi
  local elsewhere=darwin names
  if is_macos; then elsewhere=linux; fi
  names=$(grep -v "'$elsewhere'" "$requirements" | grep -o '^[^#;]*' | xargs)
  may_install "with pip into $venv: $names" || exit 1
  # What the developer added stays, unless the folder was moved or has another Python.
  if [[ ! -x $venv/bin/python ]] || ! grep -qsxF -- "$venv $python" "$record"; then
    "$python" -m venv --clear "$venv"
  fi
  "$venv/bin/python" -m pip install --quiet --disable-pip-version-check -r "$requirements" >&2
  echo "$root/build/python" >"$(echo "$venv"/lib/python*/site-packages)/crosswarp.pth"
  echo "$wanted" >"$record"
}

# PyPI's PyTorch brings gigabytes of CUDA. conda-forge's has none, but needs that channel's Python.
install_torch() {
  local version
  version=$("$root/.venv/bin/python" -c 'import sys; print(*sys.version_info[:2], sep=".")')
  install_from_conda torch "python=$version" 'pytorch=2.13=cpu_generic*' numpy pytest
}

# The benchmark goes on without PoCL, and says how to get it.
install_pocl() {
  install_from_conda pocl pocl-cpu=7.1 ocl-icd || say "going on without PoCL"
}

# conda-forge has no Oclgrind. The benchmark goes on without it.
install_oclgrind() {
  if has oclgrind; then return; fi
  { debian_will_do oclgrind && (install_from_debian oclgrind); } || say "going on without Oclgrind"
}

# One test reads these. Installing Debian's packages would bring 150 others, so they are only
# unpacked. conda-forge's libvips has its headers.
install_libvips_headers() {
  local folder=$root/.deps/libvips-headers names=(libvips-dev libglib2.0-dev) package
  if [[ $python != /usr/bin/python3 || -d /usr/include/vips || -d $folder/usr ]]; then return; fi
  may_install "with apt-get download into $folder: ${names[*]}" || return 0
  mkdir -p "$folder"
  if (cd "$folder" && apt-get download -qq "${names[@]}" >&2); then
    for package in "$folder"/*.deb; do dpkg-deb --extract "$package" "$folder"; done
  else
    say "going on without libvips's headers"
  fi
}
