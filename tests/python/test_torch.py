"""PyTorch's tensors. This file needs nothing but PyTorch, NumPy and pytest."""

import crosswarp as cw
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.python.kernels import DTYPES, copied, copied_scalar, kernel, run_python

torch = pytest.importorskip("torch", reason="./dev test runs this file in .deps/torch")


@pytest.mark.parametrize("name", DTYPES)
def test_every_dtype_goes_in_and_out(name):
    x = torch.arange(12).reshape(3, 4).to(getattr(torch, name)).T
    out = copied(x)
    assert (type(out), out.dtype, out.tolist()) == (torch.Tensor, x.dtype, x.tolist())


def test_kernels_use_the_tensors_own_memory():
    where = cw.metal_kernel("where", ["inp"], ["out"], "out[0] = long(inp); out[1] = long(out);")
    x = torch.ones(64)[3:]
    (out,) = where(
        inputs=[x], grid=1, threadgroup=1, output_shapes=[(2,)], output_dtypes=[torch.int64]
    )
    assert out.tolist() == [x.data_ptr(), out.data_ptr()]


def test_broadcast_empty_and_0_d_tensors():
    repeated = torch.arange(4.0).expand(3, 4)
    assert_array_equal(copied(repeated), np.tile(np.arange(4), (3, 1)))
    with pytest.raises(cw.LaunchError, match=r"'x'.*broadcast"):
        kernel("scale")(repeated, 2, total_threads=12)
    assert copied(torch.zeros(0, 3)).shape == (0, 3)
    assert copied_scalar(torch.tensor(2.5), torch.float32)[0].tolist() == 2.5


def test_conjugate_and_negative_views_give_their_values():
    z = torch.tensor([1 + 2j, 3 - 4j])
    assert copied(z.conj()).tolist() == [1 - 2j, 3 + 4j]
    negated = z.conj().imag
    assert negated.is_neg()
    kernel("fill<float>")(5, negated, total_threads=2)
    assert z.tolist() == [1 - 5j, 3 - 5j]


def test_autograd_notices_a_write_but_not_a_read():
    x = torch.ones(8, requires_grad=True)
    loss = (x * x).sum()
    assert copied(x).tolist() == [1] * 8
    loss.backward(retain_graph=True)
    kernel("scale")(x, 3, total_threads=8)
    assert x.tolist() == [3] * 8
    with pytest.raises(RuntimeError, match="inplace"):
        loss.backward()


def test_inference_tensors_are_written():
    with torch.inference_mode():
        x = torch.ones(8)
    kernel("scale")(x[::2], 3, total_threads=4)
    assert x.tolist() == [3, 1] * 4


def test_tensors_with_no_plain_memory_are_refused():
    for x in torch.ones(4, device="meta"), torch.ones(4).to_sparse(), torch.ones(4).cdouble():
        with pytest.raises(cw.LaunchError, match="parameter 'x'"):
            kernel("scale")(x, 2, total_threads=4)
    for transform in torch.vmap, torch.func.functionalize:
        with pytest.raises(cw.LaunchError, match="input 'inp'"):
            transform(copied)(torch.ones(2, 8))


@pytest.mark.parametrize("before", ["import torch", ""])
def test_pytorch_is_imported_before_or_after(before, tmp_path):
    script = """
        import torch
        x = torch.ones(64, 64) @ torch.ones(64, 64)
        module["scale"](x, 2, total_threads=x.numel())
        print(x.mean().item())
    """
    assert run_python(script, before, CROSSWARP_CACHE_DIR=str(tmp_path)) == "128.0"
