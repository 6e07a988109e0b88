"""What the checker says of mlx-lm's own kernels."""

import crosswarp as cw
import mlx.core as mx
import pytest
from crosswarp.mlx._kernel import _Kernel
from mlx_lm.models import gated_delta
from mlx_lm.tuner import losses

from tests.mlx.support import normal
from tests.mlx.test_mlx_lm_kernels import gated_delta_inputs

pytestmark = [pytest.mark.usefixtures("uncompiled"), pytest.mark.cpu_only("it looks for races")]


@pytest.fixture(autouse=True)
def checked(monkeypatch):
    launch = _Kernel._launch

    def with_check(kernel, arrays, options):
        return launch(kernel, arrays, options | {"check": True})

    monkeypatch.setattr(_Kernel, "_launch", with_check)


@pytest.mark.parametrize("loss", [losses.kl_div_loss, losses.js_div_loss])
def test_the_losses_overwrite_group_memory_that_other_warps_still_read(loss):
    with pytest.raises(cw.KernelFault) as raised:
        mx.eval(loss(normal(2, 5000), normal(2, 5000)))
    findings = raised.value.findings
    assert {(each.kind, each.array) for each in findings} == {("race", "shared")}
    assert "race between warps" in str(raised.value)


def test_a_recurrence_is_clean():
    y, _ = gated_delta.gated_delta_kernel(*gated_delta_inputs(mx.float32, 64))
    assert mx.isfinite(y).all()
