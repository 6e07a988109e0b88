"""Runs what README.md and docs/*.md show.

Each page runs from top to bottom in a scratch folder that has `examples/` and `build/`, with
`crosswarp` on the path. A block's fence says what is done with it:

console  Each `$ ` line is run by bash, and the lines after it are its output; `...` matches
         anything. It must succeed, unless the next command is `echo $?`.
cpp, c   A block with `main` is built and run. C++ blocks without it are joined into one `main`.
python   A page's blocks are joined into one script, but one that starts with `# NAME.py` is saved.
text     After a program and a line that ends in "prints:", this is the program's output.
metal    It must compile. With a first line `// NAME.metal`, it is saved for later blocks.
cuda     The same, with `// NAME.cu`.

A block that starts with `// examples/FILE` must be an excerpt of that file. Other languages, and
fences with a second word (```cpp fragment), are not run.
"""

import os
import re
import shutil
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.cli.command import BUILD_DIR, ROOT, TIMEOUT, build_setting

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCED = re.compile(r"^( *)```([^\n]*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
INCLUDE = re.compile(r"^#include.*$", re.MULTILINE)
FIRST_LINE_NAME = re.compile(r"(?://|/\*|#) (\S+\.\w+)(?: \*/)?\n")
SUFFIXES = {"metal": "metal", "cuda": "cu"}
FRAGMENT_HEADERS = ["crosswarp/crosswarp.hpp", "cstdio", "iostream", "string", "vector"]


@dataclass
class Block:
    language: str
    text: str
    prints: str | None = None


def blocks_of(markdown: str) -> list[Block]:
    blocks: list[Block] = []
    end = 0
    for match in FENCED.finditer(markdown):
        block = Block(match[2].strip(), textwrap.dedent(match[3]))
        between = markdown[end : match.start()].strip()
        if blocks and block.language == "text" and re.fullmatch(r".*prints:", between):
            blocks[-1].prints = block.text
        else:
            blocks.append(block)
        end = match.end()
    return blocks


def run(command: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=TIMEOUT,
        check=False,
    )


def output_of(command: list[str]) -> str:
    result = run(command)
    assert result.returncode == 0, f"{command}\n{result.stdout}"
    return result.stdout


def check_output(actual: str, shown: str) -> None:
    pattern = ".*".join(map(re.escape, shown.strip().split("...")))
    assert re.fullmatch(pattern, actual.strip(), re.DOTALL), f"shown:\n{shown}\nactual:\n{actual}"


def run_console(text: str) -> None:
    assert text.startswith("$ "), f"a console block starts with a command:\n{text}"
    status = 0
    for command, shown in COMMAND.findall(text):
        assert status == 0 or command == "echo $?", f"a command exited with {status}:\n{text}"
        result = run(["bash", "-c", f"(exit {status}); {command}"])
        check_output(result.stdout, shown)
        status = result.returncode
    assert status == 0, f"the last command exited with {status}:\n{text}"


def run_program(language: str, text: str) -> str:
    """Builds a program as the project was built, so that any sanitiser is linked."""
    cmake_name, standard, library = {
        "c": ("C", "c99", "crosswarp-mlxc"),
        "cpp": ("CXX", "c++20", "crosswarp"),
    }[language]
    compiler = [
        build_setting(f"CMAKE_{cmake_name}_COMPILER"),
        *build_setting(f"CMAKE_{cmake_name}_FLAGS").split(),
    ]
    Path(f"shown.{language}").write_text(text)
    source = [f"-std={standard}", f"-I{ROOT}/include", f"shown.{language}"]
    linking = [f"-L{BUILD_DIR}/lib", f"-l{library}", "-lm", f"-Wl,-rpath,{BUILD_DIR}/lib"]
    output_of([*compiler, *source, *linking, "-o", "shown"])
    return output_of(["./shown"])


def run_fragments(fragments: list[Block]) -> None:
    body = "".join(block.text for block in fragments)
    includes = [f"#include <{name}>" for name in FRAGMENT_HEADERS] + INCLUDE.findall(body)
    printed = run_program("cpp", "\n".join([*includes, "int main() {", INCLUDE.sub("", body), "}"]))
    check_joined_output(printed, fragments)


def run_script(blocks: list[Block]) -> None:
    Path("shown.py").write_text("".join(block.text for block in blocks))
    check_joined_output(output_of([sys.executable, "shown.py"]), blocks)


def check_joined_output(printed: str, blocks: list[Block]) -> None:
    shown = [(block.prints or "").strip() for block in blocks]
    check_output(printed, "...".join(["", *shown, ""]))


def check_excerpt(name: str, excerpt: str, prints: str | None) -> None:
    def unindented(text: str) -> str:
        return re.sub(r"(?m)^ +", "", text.strip())

    assert unindented(excerpt) in unindented((ROOT / name).read_text()), f"not in {name}"
    if prints is not None:
        check_output(output_of([f"{BUILD_DIR}/examples/example_{Path(name).stem}"]), prints)


def run_page(markdown: str) -> None:
    fragments, script = [], []
    for block in blocks_of(markdown):
        named = FIRST_LINE_NAME.match(block.text)
        if named and named[1].startswith("examples/"):
            check_excerpt(named[1], block.text[named.end() :], block.prints)
        elif block.language == "console":
            run_console(block.text)
        elif block.language == "python" and named:
            Path(named[1]).write_text(block.text)
        elif block.language == "python":
            script.append(block)
        elif block.language in SUFFIXES:
            name = named[1] if named else f"shown.{SUFFIXES[block.language]}"
            Path(name).write_text(block.text)
            result = run(["crosswarp", "info", name])
            assert result.returncode == 0 or "has no kernel" in result.stdout, result.stdout
        elif block.language == "cpp" and " main(" not in block.text:
            fragments.append(block)
        elif block.language in ("c", "cpp"):
            check_output(run_program(block.language, block.text), block.prints or "...")
    if fragments:
        run_fragments(fragments)
    if script:
        run_script(script)


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(BUILD_DIR / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(BUILD_DIR / "python"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    shutil.copytree(ROOT / "examples", "examples")
    Path("build").symlink_to(BUILD_DIR)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page_runs_as_shown(page: Path) -> None:
    run_page(page.read_text())


@pytest.mark.parametrize(
    "markdown",
    [
        "```console\n$ echo 1\n2\n```",
        "```console\n$ false\n$ true\n```",
        "```python\nraise ValueError\n```",
        "```python\nprint(2)\n```\nIt prints:\n```text\n1\n```",
        "```metal\nnot Metal\n```",
        "```c\nint main(void) { return 1; }\n```",
        "```c\nint main(void) { return 0; }\n```\nIt prints:\n```text\n1\n```",
        "```cpp\n// examples/hello.cpp\nnot in the file\n```",
    ],
)
def test_wrong_page_fails(markdown: str) -> None:
    with pytest.raises(AssertionError):
        run_page(markdown)
