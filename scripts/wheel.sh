# shellcheck shell=bash disable=SC2154 # ./dev sets root, and build.sh the options.
# Makes the wheel: pip builds it as it would for a user, and then it is completed and tagged.

# complete_wheel WHEEL FOLDER: adds the libraries that a system may lack.
complete_wheel() {
  local repair=(auditwheel repair)
  if is_macos; then repair=(delocate.cmd.delocate_wheel); fi
  PATH=$root/.venv/bin:$PATH "$root/.venv/bin/python" -m "${repair[@]}" --wheel-dir "$2" "$1"
}

# make_wheel FOLDER [PYTHON]
make_wheel() {
  local plain=$root/build/plain-wheel pip=("$root/.venv/bin/python" -m pip) option
  if (($# == 2)); then
    pip+=(--python "$2" wheel)
  else
    # With .venv's own nanobind every compilation equals one of build/, so ccache has them all.
    pip+=(wheel --no-build-isolation)
  fi
  set_compiler_options
  for option in "${compiler_options[@]}"; do
    pip+=("--config-settings=cmake.define.${option#-D}")
  done
  say "making the wheel"
  rm -rf -- "$plain" &&
    "${pip[@]}" --quiet --disable-pip-version-check --no-deps --wheel-dir "$plain" \
      "--config-settings=build-dir=build-wheel-{cache_tag}" "$root" >&2 &&
    complete_wheel "$plain"/*.whl "$1"
}

# run_wheel [PYTHON]
run_wheel() {
  (($# <= 1)) || wrong_call "./dev wheel takes one Python at most, but got '$2' too"
  local other_python=
  if (($#)); then
    other_python=$(type -P -- "$1") || wrong_call "there is no Python called '$1'"
  fi
  use_toolchain
  use_venv
  make_wheel "$root/dist" ${other_python:+"$other_python"} || fail "the wheel could not be made"
}

# tests/wheel installs this one.
make_wheel_to_test() { rm -rf -- "$root/build/wheel" && make_wheel "$root/build/wheel"; }
