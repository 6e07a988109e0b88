"""The kernels of `mlx_lm.kernels`, which have no fallback, against MLX's own operations."""

import mlx.core as mx
import mlx.nn as nn
import pytest
from mlx_lm import kernels

from tests.mlx.support import assert_close, normal

EPS = 1e-5


def rms_norm(x):
    return mx.fast.rms_norm(x.astype(mx.float32), None, EPS)


@pytest.mark.parametrize("has_rope", [False, True], ids=["plain", "rope"])
def test_qk_norm(dtype, has_rope):
    qkvg = normal(2, 3, 2 * (4 + 2) * 48, dtype=dtype)
    options = {"n_heads": 4, "n_kv_heads": 2, "head_dim": 48, "eps": EPS, "query_scale": 0.5}
    heads = rms_norm(qkvg.reshape(2, 3, 12, 48))
    if has_rope:
        q, k = kernels.qk_norm_rope(qkvg, **options, rope_base=1e4, offset=1)
        rope = nn.RoPE(48, traditional=True, base=1e4)
        heads = rope(heads.swapaxes(1, 2), offset=1).swapaxes(1, 2)
    else:
        q, k = kernels.qk_norm(qkvg, **options)
    assert_close(q, heads[:, :, :4] * 0.5, dtype)
    assert_close(k, heads[:, :, 4:6], dtype)


def test_expert_routing(dtype):
    logits, bias = normal(2, 5, 70, dtype=dtype), normal(70, scale=0.1)
    experts, weights = kernels.expert_routing(
        logits, bias, top_k=4, multiplier=0.5, score_eps=EPS, route_scale=2.0
    )
    scores = mx.sigmoid(logits.astype(mx.float32) * 0.5)
    best = mx.argsort(-(scores + bias), axis=-1)[..., :4]
    chosen = mx.take_along_axis(scores, best, axis=-1)
    assert experts.tolist() == best.tolist()
    assert_close(weights, 2 * chosen / (chosen.sum(-1, keepdims=True) + EPS))


def test_post_expert_norm_combine(dtype):
    experts, weights, scale = normal(5, 3, 600, dtype=dtype), normal(5, 3), normal(600, dtype=dtype)
    actual = kernels.post_expert_norm_combine(experts, weights, norm_weight=scale, eps=EPS)
    normed = rms_norm(experts.astype(mx.float32) * scale)
    assert_close(actual, (normed * weights[..., None]).sum(1), dtype)


def test_rms_norm_sigmoid_gate(dtype):
    x, gate = normal(2, 5, 3, 40, dtype=dtype), normal(2, 5, 240, dtype=dtype)[..., ::2]
    actual = kernels.rms_norm_sigmoid_gate(x.swapaxes(1, 2), gate, eps=EPS)
    expected = rms_norm(x).reshape(gate.shape) * mx.sigmoid(gate.astype(mx.float32))
    assert_close(actual, expected, dtype)


def test_norm_add_norm(dtype):
    branch, stream = normal(5, 600, dtype=dtype), normal(5, 600)
    alpha, beta, scale, norm = normal(600), normal(600), normal(600), nn.RMSNorm(600, EPS)
    norm.weight = normal(600)
    options = {"alpha": alpha, "beta": beta, "post_weight": scale, "post_eps": EPS}
    expected = alpha * stream + beta * rms_norm(branch * scale)
    alone, _ = kernels.norm_add_norm(branch, stream, **options, next_norm=None)
    added, normed = kernels.norm_add_norm(branch, stream, **options, next_norm=norm)
    assert_close(alone, expected, dtype)
    assert_close(added, expected, dtype)
    assert_close(normed, norm(expected), dtype)
    assert_close(kernels.pre_norm(stream, norm, dtype=dtype), norm(stream), dtype)
