# shellcheck shell=bash
# How ./dev talks to its user.

say() { printf 'dev: %s\n' "$*" >&2; }

fail() {
  say "$@"
  exit 1
}

wrong_call() {
  say "$@"
  usage >&2
  exit 2
}

has() { command -v "$1" >/dev/null; }

is_root() { [[ $(id -u) == 0 ]]; }

is_macos() { [[ $(uname -s) == Darwin ]]; }

cores() { if has nproc; then nproc; else getconf _NPROCESSORS_ONLN; fi; }

# may_install WHAT: says what will be installed, and succeeds if the user agrees.
may_install() {
  say "will install $*"
  if is_root || [[ -n ${CI-} ]]; then return; fi
  local answer=
  printf 'Go ahead? [y/N] ' >&2
  read -r answer || printf '\n' >&2
  if [[ $answer == [yY] || $answer == [yY]es ]]; then return; fi
  say "not installed. Answer y, or set CI=1 to agree beforehand."
  return 1
}

failed_checks=()

# check NAME COMMAND...: runs the command, and keeps a failure for report_checks.
check() {
  say "$1"
  "${@:2}" || failed_checks+=("$1")
}

report_checks() {
  local names
  if ((${#failed_checks[@]})); then
    printf -v names '%s, ' "${failed_checks[@]}"
    fail "FAILED: ${names%, }"
  fi
  say "all passed"
}
