"""The wheel's binaries keep the promise of its tag."""

import io
import platform
import re
import zipfile
from pathlib import Path

import pytest

from tests.cli.command import build_setting

# What every manylinux system has, of the libraries that we may need.
SYSTEM_LIBRARY = r"(lib(c|m|dl|rt|pthread|z|gcc_s|stdc\+\+)|ld-linux-[\w-]+)\.so\.\d"


@pytest.fixture(scope="module")
def binaries(wheel):
    from elftools.elf.elffile import ELFFile  # It comes with auditwheel, so on Linux alone.

    with zipfile.ZipFile(wheel) as archive:
        files = {Path(name).name: archive.read(name) for name in archive.namelist()}
    return {
        name: ELFFile(io.BytesIO(data)) for name, data in files.items() if data[:4] == b"\x7fELF"
    }


def test_it_needs_only_the_libraries_of_every_linux(binaries):
    needed = {
        tag.needed
        for binary in binaries.values()
        for tag in binary.get_section_by_name(".dynamic").iter_tags("DT_NEEDED")
    }
    assert "libc.so.6" in needed
    assert {n for n in needed - binaries.keys() if not re.fullmatch(SYSTEM_LIBRARY, n)} == set()


def test_its_tag_covers_the_glibc_that_it_needs(wheel, binaries):
    needed = [
        int(match[1])
        for binary in binaries.values()
        for _, versions in binary.get_section_by_name(".gnu.version_r").iter_versions()
        for version in versions
        if (match := re.match(r"GLIBC_2\.(\d+)", version.name))
    ]
    assert max(needed) <= min(int(minor) for minor in re.findall(r"manylinux_2_(\d+)", wheel.name))


def test_made_on_debian_12_it_runs_on_rhel_9(wheel):
    system = platform.freedesktop_os_release().get("VERSION_CODENAME")
    if system != "bookworm" or not build_setting("LLVM_DIR").startswith("/usr/"):
        pytest.skip("the tag depends on the toolchain, and this one is not Debian 12's")
    assert "manylinux_2_34" in wheel.name
