"""The patch goes in before any test module imports mlx-lm."""

import crosswarp.mlx
import mlx.core as mx
import pytest

crosswarp.mlx.install()


@pytest.fixture(autouse=True)
def seed():
    mx.random.seed(0)


@pytest.fixture(params=["float32", "float16", "bfloat16"])
def dtype(request):
    return getattr(mx, request.param)


@pytest.fixture
def uncompiled():
    """Saves time: MLX runs a C++ compiler for each group of operations that it fuses."""
    mx.disable_compile()
    yield
    mx.enable_compile()


@pytest.fixture
def launches(monkeypatch):
    """Grows by one at each launch, to show that a kernel ran and not its fallback."""
    from crosswarp.mlx._kernel import _Kernel

    seen, launch = [], _Kernel._launch

    def counting(kernel, *arguments):
        seen.append(kernel)
        return launch(kernel, *arguments)

    monkeypatch.setattr(_Kernel, "_launch", counting)
    return seen
