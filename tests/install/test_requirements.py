"""A build that lacks something names all of it at once, with Debian's and conda's packages."""

import subprocess

from tests.cli.command import ROOT, TIMEOUT, build_setting


def refusal(folder, *options, **settings):
    cmake = [build_setting("CMAKE_COMMAND"), f"-S{ROOT}", f"-B{folder}"]
    cmake += [f"-G{build_setting('CMAKE_GENERATOR')}", "-DCROSSWARP_BUILD_TESTS=OFF"]
    run = subprocess.run(
        [*cmake, *options], capture_output=True, text=True, timeout=TIMEOUT, **settings
    )
    assert run.returncode == 1
    assert run.stderr.count("CMake Error") == 1, run.stderr
    return run.stderr


def inherited(*names):
    return [f"-D{name}={build_setting(name)}" for name in ["CMAKE_MAKE_PROGRAM", *names]]


def test_just_the_missing_libraries_are_named(tmp_path):
    options = inherited("CMAKE_C_COMPILER", "CMAKE_CXX_COMPILER")
    options += [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ["LLVM", "fmt", "CLI11"]]
    # conda-forge's other packages lie below the same prefix as LLVM.
    options += [f"-DCMAKE_PREFIX_PATH={build_setting('LLVM_DIR')}/../../.."]
    message = refusal(tmp_path, *options)
    assert "apt-get install llvm-22-dev libclang-22-dev libfmt-dev libcli11-dev\n" in message
    assert "brew install llvm@22 fmt cli11\n" in message
    assert "conda install -c conda-forge llvmdev=22.1 clangdev=22.1 fmt=11 cli11\n" in message


def test_without_a_compiler_everything_is_named(tmp_path):
    variables = {"CC": "no-such-compiler", "CXX": "no-such-compiler"}
    message = refusal(tmp_path, *inherited(), env=variables)
    assert "apt-get install clang-22 llvm-22-dev libclang-22-dev " in message
    assert "conda install -c conda-forge clangxx=22.1 llvmdev=22.1 " in message
