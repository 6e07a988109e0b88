# shellcheck shell=bash disable=SC2154 # ./dev sets root, toolchain.sh the tools, build.sh the options.
# Packs what a machine with an NVIDIA card needs to check Crosswarp. docs/nvidia.md says how to run it.

# That machine has Python 3.12, so the pack has a build of its own. ccache has nearly all of it.
run_gpu_check() {
  if is_macos; then fail "the pack is for a Linux machine, and must be made on one"; fi
  use_toolchain
  use_venv
  local build=$root/build-gpu-check pack_python=python3.12
  if ! python3.12 -c 'import sysconfig as s; open(s.get_config_h_filename())' 2>/dev/null; then
    install_from_conda python312 python=3.12 ||
      fail "the pack needs python3.12 with its headers, or micromamba or conda, on the PATH"
    pack_python=$root/.deps/python312/bin/python
  fi
  set_compiler_options
  cmake --log-level=WARNING -S "$root" -B "$build" -G Ninja "${compiler_options[@]}" \
    -DCROSSWARP_BUILD_PYTHON=ON \
    "-DPython_EXECUTABLE=$("$pack_python" -c 'import sys; print(sys.executable)')" \
    "-Dnanobind_DIR=$("$root/.venv/bin/python" -m nanobind --cmake_dir)"
  cmake --build "$build" --target crosswarp_gpu_check || fail "the build failed"
  "$root/.venv/bin/python" "$root/scripts/gpu_check/pack.py" "$build" "$root/dist"
}
