# shellcheck shell=bash disable=SC2154 # ./dev sets root, and toolchain.sh the tools.
# Builds in build/ with Clang, Ninja and ccache, and on Linux lld.

# Without these, ccache passes over all that uses a precompiled header.
export CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_PCH_EXTSUM=1 CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1

set_compiler_options() {
  compiler_options=(
    "-DCMAKE_C_COMPILER=$cc" "-DCMAKE_CXX_COMPILER=$cxx"
    -DCMAKE_{C,CXX}_COMPILER_LAUNCHER=ccache
  )
  if ! is_macos; then compiler_options+=(-DCMAKE_{EXE,SHARED,MODULE}_LINKER_FLAGS=-fuse-ld=lld); fi
  if [[ -n $prefixes ]]; then compiler_options+=("-DCMAKE_PREFIX_PATH=$prefixes"); fi
}

configure() {
  local record=$root/build/configured-by-dev
  set_compiler_options
  local options=(-S "$root" -B "$root/build" -G Ninja "${compiler_options[@]}")
  # ./dev demo makes no .venv, and needs no Python package.
  if compgen -G "$root/.venv/lib/*/site-packages/nanobind" >/dev/null; then
    options+=(-DCROSSWARP_BUILD_PYTHON=ON "-DPython_EXECUTABLE=$root/.venv/bin/python")
  else
    options+=(-DCROSSWARP_BUILD_PYTHON=OFF)
  fi
  if [[ -f $root/build/build.ninja && -f $record && $(<"$record") == "${options[*]}" ]]; then
    return
  fi
  cmake --fresh --log-level=WARNING "${options[@]}"
  echo "${options[*]}" >"$record"
}

# build TARGET...
build() {
  configure
  cmake --build "$root/build" --target "$@" -- -k 0 || fail "the build failed"
}
