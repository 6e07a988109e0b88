import pytest

from tests.cli.command import BUILD_DIR


@pytest.fixture(scope="module")
def wheel():
    if not (BUILD_DIR / "wheel").is_dir():
        pytest.skip("the wheel to test is made by ./dev test")
    (file,) = (BUILD_DIR / "wheel").glob("*.whl")
    return file
