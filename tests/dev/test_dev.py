"""./dev's choices, on a copy of the script whose PATH holds only stand-ins for the installers."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
REAL_TOOLS = [
    "bash",
    "cat",
    "dirname",
    "echo",
    "env",
    "getconf",
    "grep",
    "mkdir",
    "readlink",
    "rm",
    "xargs",
]
MAKES_PREFIX = 'while [ "$1" != --prefix ]; do shift; done; mkdir -p "$2"'


class Machine:
    def __init__(self, folder):
        self.checkout = folder / "a checkout"
        self.tools = folder / "tools"
        self.log = folder / "log"
        shutil.copytree(ROOT / "scripts", self.checkout / "scripts")
        shutil.copy(ROOT / "dev", self.checkout)
        self.tools.mkdir()
        self.log.touch()
        for name in REAL_TOOLS:
            (self.tools / name).symlink_to(shutil.which(name))
        self.write(self.tools / "id", "echo 1000")
        self.write(self.tools / "uname", "echo Linux")
        self.write(self.checkout / "build/bin/crosswarp-demo", "echo the demo ran")
        self.add("cmake")

    def write(self, file, script):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"#!/bin/sh\n{script}\n")
        file.chmod(0o755)

    def add(self, name, script=""):
        self.write(self.tools / name, f'echo "{name} $*" >>"{self.log}"\n{script}')

    def be_debian(self, lacking):
        self.write(self.tools / "apt-cache", "echo 'Candidate: 1:22.1.8'")
        listing = f'for p; do [ "$p" = {lacking} ] || printf "%s:installed " "$p"; done'
        self.write(self.tools / "dpkg-query", f"shift 3; {listing}")
        self.add("apt-get")
        self.add("sudo")

    def be_a_mac(self, brew_lacks=None):
        self.write(self.tools / "uname", "echo Darwin")
        self.write(self.tools / "xcode-select", "")
        self.write(self.tools / "xcrun", "echo /an/sdk")
        if brew_lacks is None:
            return
        self.homebrew = self.tools.parent / "homebrew"
        self.add("brew", f'[ "$1" != --prefix ] || echo "{self.homebrew}"')
        for line in (ROOT / "scripts/packages.txt").read_text().splitlines():
            if not line.startswith("#") and line.split()[-1] not in brew_lacks:
                (self.homebrew / "opt" / line.split()[-1]).mkdir(parents=True, exist_ok=True)

    def dev(self, *arguments, answer="", **variables):
        return subprocess.run(
            [self.checkout / "dev", *arguments],
            env={"PATH": str(self.tools), **variables},
            cwd=self.tools,
            input=answer,
            capture_output=True,
            text=True,
            timeout=60,
        )

    def calls(self, name):
        return [line for line in self.log.read_text().splitlines() if line.split()[0] == name]


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_with_no_installer_it_names_what_to_install(machine):
    run = machine.dev("demo")
    assert run.returncode == 1
    assert "micromamba or conda" in run.stderr
    assert "llvm-22-dev" in run.stderr


@pytest.mark.parametrize("answer", ["", "\n", "n\n"])
def test_nothing_is_installed_without_a_yes(machine, answer):
    machine.be_debian(lacking="ccache")
    run = machine.dev("demo", answer=answer)
    assert run.returncode == 1
    assert "will install with sudo apt-get: ccache\n" in run.stderr
    assert machine.log.read_text() == ""


@pytest.mark.parametrize("consent", [{"answer": "y\n"}, {"CI": "1"}])
def test_a_user_gets_just_the_missing_package_through_sudo(machine, consent):
    machine.be_debian(lacking="ccache")
    assert machine.dev("demo", **consent).stdout == "the demo ran\n"
    assert machine.calls("sudo")[-1].endswith("--no-install-recommends ccache")


def test_root_is_not_asked_and_needs_no_sudo(machine):
    machine.be_debian(lacking="ccache")
    machine.write(machine.tools / "id", "echo 0")
    assert machine.dev("demo").returncode == 0
    assert machine.calls("apt-get")[-1].endswith(" ccache")
    assert machine.calls("sudo") == []


def test_the_demo_needs_no_linter_and_builds_only_itself_and_the_command(machine):
    machine.be_debian(lacking="clang-tidy-22")
    assert machine.dev("demo").returncode == 0
    assert machine.calls("sudo") == []
    assert "--target crosswarp_demo crosswarp_cli --" in machine.calls("cmake")[-1]


@pytest.mark.parametrize("program", ["micromamba", "conda"])
def test_another_linux_installs_from_conda_forge_once(machine, program):
    machine.add(program, MAKES_PREFIX)
    assert [machine.dev("demo", CI="1").returncode for _ in range(2)] == [0, 0]
    (call,) = machine.calls(program)
    assert f"--prefix {machine.checkout}/.deps/toolchain " in call
    assert "llvmdev=22" in call


def test_a_failed_installation_is_tried_again(machine):
    machine.add("conda", f"{MAKES_PREFIX}; exit 1")
    assert [machine.dev("demo", CI="1").returncode for _ in range(2)] == [1, 1]
    assert len(machine.calls("conda")) == 2
    assert machine.calls("cmake") == []


def test_conda_forge_can_be_chosen_on_debian(machine):
    machine.be_debian(lacking="ccache")
    machine.add("conda", MAKES_PREFIX)
    assert machine.dev("demo", CI="1", CROSSWARP_DEPS="conda").returncode == 0
    assert (len(machine.calls("conda")), machine.calls("sudo")) == (1, [])


def test_a_mac_gets_just_the_missing_formulas_and_apples_linker(machine):
    machine.be_a_mac(brew_lacks=["llvm@22", "fmt"])
    assert machine.dev("demo").returncode == 1
    assert machine.dev("demo", answer="y\n").stdout == "the demo ran\n"
    assert [call for call in machine.calls("brew") if "install" in call] == [
        "brew install --quiet llvm@22 fmt"
    ]
    configure = machine.calls("cmake")[0]
    assert f"-DCMAKE_CXX_COMPILER={machine.homebrew}/opt/llvm@22/bin/clang++ " in configure
    assert "lld" not in configure.replace(str(machine.tools.parent), "")


def test_a_mac_without_homebrew_takes_no_linux_package_from_conda_forge(machine):
    machine.be_a_mac()
    assert "brew install llvm@22 " in machine.dev("demo").stderr
    machine.add("conda", MAKES_PREFIX)
    machine.add("cmake", 'echo "SDK $SDKROOT"')
    assert "SDK /an/sdk" in machine.dev("demo", CI="1").stdout
    (call,) = machine.calls("conda")
    assert "llvmdev=22" in call
    assert "libstdcxx" not in call


def test_a_mac_without_its_command_line_tools_is_told_so(machine):
    machine.be_a_mac(brew_lacks=[])
    machine.write(machine.tools / "xcode-select", "exit 2")
    assert "xcode-select --install" in machine.dev("demo").stderr


def test_every_failing_suite_is_reported(machine):
    machine.add("conda", MAKES_PREFIX)
    assert machine.dev("demo", CI="1").returncode == 0
    machine.write(machine.checkout / ".deps/toolchain/bin/python", "")
    machine.write(machine.checkout / ".venv/bin/python", '[ "$2" != pytest ]')
    (machine.checkout / ".venv/lib/python3.12/site-packages").mkdir(parents=True)
    machine.add("ctest", "exit 8")
    run = machine.dev("test", CI="1")
    assert run.returncode == 1
    assert "FAILED: C++ tests, Python tests" in run.stderr


@pytest.mark.parametrize(
    "arguments", [[], ["tset"], ["build", "now"], ["wheel", "python9"], ["wheel", "a", "b"]]
)
def test_a_wrong_call_shows_the_usage(machine, arguments):
    run = machine.dev(*arguments)
    assert run.returncode == 2
    assert "usage: ./dev" in run.stderr
