"""The kernels of mlx-lm's models and losses. References run in float32 on the same inputs."""

import mlx.core as mx
import numpy as np
import pytest
from mlx_lm.models import bitlinear_layers, deepseek_v41, gated_delta, kimi_k3, rwkv7, ssm
from mlx_lm.tuner import losses

from tests.mlx.support import assert_close, normal, to_numpy, widened

pytestmark = pytest.mark.usefixtures("uncompiled")


def gated_delta_inputs(dtype, key_size, gate_shape=()):
    batch, steps, key_heads, value_heads, value_size = 2, 5, 2, 4, 16
    q, k = (normal(batch, steps, key_heads, key_size, dtype=dtype, scale=0.1) for _ in "qk")
    v = normal(batch, steps, value_heads, value_size, dtype=dtype)
    g = mx.sigmoid(normal(batch, steps, value_heads, *gate_shape))
    beta = mx.sigmoid(normal(batch, steps, value_heads, dtype=dtype))
    return q, k, v, g, beta, normal(batch, value_heads, value_size, key_size)


@pytest.mark.parametrize("is_masked", [False, True], ids=["unmasked", "masked"])
@pytest.mark.parametrize("gate_shape", [(), (64,)], ids=["scalar_gate", "vector_gate"])
def test_gated_delta(dtype, gate_shape, is_masked):
    inputs = gated_delta_inputs(dtype, 64, gate_shape)
    mask = mx.array([[0, 0, 1, 1, 1], [1, 0, 1, 1, 0]], mx.bool_) if is_masked else None
    y, state = gated_delta.gated_delta_kernel(*inputs, mask)
    expected_y, expected_state = gated_delta.gated_delta_ops(*widened(inputs), mask)
    if is_masked:  # Only the kernel gives zero at a masked step.
        expected_y *= mask[..., None, None]
    assert_close(y, expected_y, dtype)
    assert_close(state, expected_state)


@pytest.mark.parametrize("name", ["gated_delta_kernel", "gated_delta_kernel_xtree"])
def test_gated_delta_with_shuffles(dtype, name):
    inputs = gated_delta_inputs(dtype, 128)
    y, state = getattr(gated_delta, name)(*inputs)
    expected_y, expected_state = gated_delta.gated_delta_ops(*widened(inputs))
    assert_close(y, expected_y, dtype)
    assert_close(state, expected_state)


def test_ssm(dtype):
    batch, heads, head_size, groups, state_size = 2, 4, 12, 2, 64
    x = normal(batch, 1, heads, head_size, dtype=dtype)
    a_log, d, dt_bias = (normal(heads, dtype=dtype) for _ in range(3))
    b, c = (normal(batch, 1, groups, state_size, dtype=dtype) for _ in "bc")
    dt, state = normal(batch, 1, heads, dtype=dtype), normal(batch, heads, head_size, state_size)
    inputs = x, a_log, b, c, d, dt, dt_bias, state
    y, new_state = ssm.ssm_update_kernel(*inputs, (0.001, 100.0))
    expected_y, expected_state = ssm.ssm_attn(*widened(inputs), (0.001, 100.0))
    assert_close(y, expected_y, dtype)
    assert_close(new_state, expected_state)


def test_rwkv7(dtype):
    batch, steps, heads, size = 2, 5, 3, 64
    inputs = [normal(batch, steps, heads, size, dtype=dtype, scale=0.2) for _ in "rwkvab"]
    state = normal(batch, heads, size, size, dtype=dtype)
    y, new_state = rwkv7.wkv7_kernel(*inputs, state)
    state = state.astype(mx.float32)
    for t in range(steps):
        expected, state = rwkv7._wkv7_step_ops(*(x[:, t] for x in widened(inputs)), state)
        assert_close(y[:, t], expected.squeeze(-1), dtype)
    assert_close(new_state, state, dtype)


@pytest.mark.parametrize("loss", [losses.kl_div_loss, losses.js_div_loss])
def test_losses_and_their_gradients(dtype, loss, launches):
    vocabulary = 4096 + 1001  # A whole block of the kernels, and a part of one.
    q, p = (normal(2, 3, vocabulary, dtype=dtype, scale=2) for _ in "qp")
    cotangent = normal(2, 3, dtype=dtype)

    def value_and_gradient(q, p, cotangent):
        (value,), (gradient,) = mx.vjp(lambda q: loss(q, p), [q], [cotangent])
        return value, gradient

    actual = value_and_gradient(q, p, cotangent)
    with mx.stream(mx.cpu):
        expected = value_and_gradient(*widened([q, p, cotangent]))
    assert len(launches) == 2
    assert_close(actual[0], expected[0], dtype)
    assert_close(actual[1], expected[1], dtype)


@pytest.mark.parametrize("is_inverted", [False, True])
def test_bitlinear(dtype, is_inverted):
    layer = bitlinear_layers.BitLinear(256, 24, bias=False, invert_weight_scales=is_inverted)
    weights = np.random.default_rng(0).integers(-1, 2, (4, 6, 256))
    layer.weight = mx.array(sum((weights[i] + 1) << 2 * i for i in range(4)).astype(np.uint8))
    layer.weight_scale = mx.array([0.25], dtype)
    x = normal(2, 3, 256, dtype=dtype)
    expected = to_numpy(x) @ weights.reshape(24, 256).T * (4 if is_inverted else 0.25)
    assert_close(layer(x), expected, dtype)


def test_attention_residuals(dtype, launches):
    blocks = kimi_k3.ResidualBlocks(1e-5)
    for _ in range(3):
        blocks.append(normal(2, 3, 700, dtype=dtype))
    inputs = blocks, normal(2, 3, 700, dtype=dtype), normal(700, scale=0.05), 1e-5
    expected = kimi_k3._attn_res_mix(*inputs, use_kernel=False)
    assert_close(kimi_k3._attn_res_mix(*inputs), expected, dtype)
    assert len(launches) == 1


def test_sinkhorn(launches):
    matrices, options = mx.exp(normal(3, 100, 4, 4)), {"iters": 5, "eps": mx.array([1e-6])}
    with mx.stream(mx.cpu):
        expected = deepseek_v41._sinkhorn(matrices, **options)
    assert_close(deepseek_v41._sinkhorn(matrices, **options), expected)
    assert len(launches) == 1
