"""Makes gpu-check.tar.xz from a build: pack.py BUILD FOLDER."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
MAX_BYTES = 60 * 2**20
SOURCES = ["bench", "examples", "tests", "pyproject.toml"]
PACKAGES = ["numpy", "ml_dtypes", "mlx[cpu]", "pillow", "pytest"]
# The C and C++ runtimes stay the machine's own, as its PyTorch and its driver need theirs.
SYSTEM_LIBRARIES = re.compile(
    r"(ld-linux.*|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|cuda|crosswarp.*))\.so"
)


def run(*command: object) -> str:
    return subprocess.run(
        list(map(str, command)), check=True, text=True, stdout=subprocess.PIPE
    ).stdout


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        shutil.copy(source, target)


def add_programs(build: Path, to: Path) -> None:
    tests = (build / "tests/conformance.txt").read_text().split()
    for name in ("python", "tests/conformance.txt"):
        copy(build / name, to / name)
    files = [*build.glob("lib/libcrosswarp*.so"), *build.glob("python/crosswarp/*.so")]
    files += [build / "bin/crosswarp"]
    files += [build / "tests" / name for name in [*tests, "stand-in/libcuda.so.1"]]
    for file in files:
        target = to / file.relative_to(build)
        copy(file, target)
        run("strip", "--strip-unneeded", target)
        # An old-style search path would come before LD_LIBRARY_PATH, and names the build's folder.
        run(Path(sys.executable).with_name("patchelf"), "--remove-rpath", target)
        for name, path in re.findall(r"(\S+) => (/\S+)", run("ldd", file)):
            if not SYSTEM_LIBRARIES.match(name) and "python" not in file.parts[-3:]:
                copy(Path(path), to / "lib" / name)
    (to / "bench").mkdir()


def add_packages(to: Path) -> None:
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    options = ["--no-compile", "--python-version=3.12", "--only-binary=:all:", "--target", to]
    pinned = (ROOT / "scripts/requirements.txt").read_text().splitlines()
    run(*pip, *options, *(line for line in pinned if line.partition("==")[0].lower() in PACKAGES))
    for unused in to.glob("numpy/**/tests"):
        shutil.rmtree(unused, ignore_errors=True)


def make_pack(build: Path, archive: Path) -> None:
    with tempfile.TemporaryDirectory(dir=archive.parent) as scratch:
        pack = Path(scratch) / "gpu-check"
        for name in SOURCES:
            copy(ROOT / name, pack / name)
        copy(Path(__file__).with_name("check.py"), pack / "check.py")
        add_programs(build, pack / "build")
        add_packages(pack / "packages")
        partial = Path(scratch) / archive.name
        run("tar", "-C", scratch, "-I", "xz -T0 -3", "-cf", partial, pack.name)
        size = partial.stat().st_size
        if size >= MAX_BYTES:
            sys.exit(f"the pack has {size / 2**20:.1f} MiB, and must stay under {MAX_BYTES >> 20}")
        partial.replace(archive)
    print(f"{archive}: {size / 2**20:.1f} MiB. On the machine with the card, run:")
    print(f"  python3 -m tarfile -e {archive.name} && python3 gpu-check/check.py")


if __name__ == "__main__":
    build_folder, folder = (Path(argument).resolve() for argument in sys.argv[1:])
    folder.mkdir(parents=True, exist_ok=True)
    make_pack(build_folder, folder / "gpu-check.tar.xz")
