# shellcheck shell=bash disable=SC2154 # ./dev sets root, and toolchain.sh the tools.
# The formatters, the linters and the type checker. These functions run in the project's root.

# sources REGEX: the project's files whose paths match, each ended by a NUL.
sources() {
  find . \( -path './.*' -o -path './build*' -o -path ./dist \) -prune -o -type f -print |
    cut -c3- | grep -xE "$1" | tr '\n' '\0'
}

# Kernels under tests/ are left as they are: their bytes and line numbers are what is tested.
formatted_sources() {
  sources '.*\.(c|h|cpp|hpp)|(bench|examples)/.*\.metal|src/kernel_lib/([^.]*|.*\.metal)'
}

check_format() { formatted_sources | xargs -0 "$clang_format" --dry-run --Werror; }

other_system() { if is_macos; then echo linux; else echo macos; fi; }

tidy_options=(-p build --quiet --load build/scripts/tidy/libown_code_only.so)

# The plugin hides system headers from the checks. They would all pass if it hid our code too.
check_tidy_plugin() {
  local planted=build/scripts/tidy/planted.cpp
  echo 'int BadName;' >"$planted"
  [[ $("$clang_tidy" "${tidy_options[@]}" --config-file .clang-tidy "$planted" -- 2>&1) == *"'BadName'"* ]]
}

# The largest files go first, so that no core is left to finish alone. Each one's findings are
# printed together.
check_tidy() {
  # shellcheck disable=SC2016 # The inner shell expands these.
  sources '.*\.(c|cpp)' | xargs -0 ls -S | grep -v "/$(other_system)\.cpp$" | tr '\n' '\0' |
    xargs -0 -n 1 -P "$(cores)" bash -c \
      'findings=$("$0" "$@" 2>&1) || { echo "$findings"; exit 1; }' "$clang_tidy" "${tidy_options[@]}"
}

check_types() {
  sources '(bench|examples|python)/.*\.pyi?' | xargs -0 .venv/bin/python -m mypy
}

check_shell() { sources '.*\.sh' | xargs -0 shellcheck --external-sources dev .ci/run; }

run_lint() {
  use_toolchain lint
  use_venv
  build all crosswarp_tidy_plugin # clang-tidy reads the headers that the build generates.
  cd "$root" || exit
  check clang-format check_format
  check "ruff format" .venv/bin/ruff format --check --quiet .
  check "ruff check" .venv/bin/ruff check --quiet .
  check mypy check_types
  check shellcheck check_shell
  check "clang-tidy's plugin" check_tidy_plugin
  check clang-tidy check_tidy
  report_checks
}

run_format() {
  use_toolchain lint
  use_venv
  cd "$root" || exit
  formatted_sources | xargs -0 "$clang_format" -i
  .venv/bin/ruff check --quiet --select I --fix .
  .venv/bin/ruff format --quiet .
}
