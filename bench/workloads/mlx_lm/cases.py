"""Each case makes its data, and returns a call that goes through mlx-lm's own gate."""

import os
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

import mlx.core as mx

Call = Callable[[], Any]


def normal(*shape: int, scale: float = 1, dtype: mx.Dtype = mx.bfloat16) -> mx.array:
    array = (mx.random.normal(shape) * scale).astype(dtype)
    mx.eval(array)
    return array


def use_one_core() -> None:
    """Where MLX's two threads happen to run changes small programs' times by half."""
    core = min(os.sched_getaffinity(0))
    for thread in os.listdir("/proc/self/task"):
        os.sched_setaffinity(int(thread), {core})


def gated_delta(tokens: int, key_heads: int = 16, gate_shape: tuple[int, ...] = ()) -> Call:
    from mlx_lm.models.gated_delta import gated_delta_update

    heads, size = 32, 128
    q, k = (normal(1, tokens, key_heads, size, scale=size**-0.5) for _ in "qk")
    v = normal(1, tokens, heads, size)
    a, b = normal(1, tokens, heads, *gate_shape), normal(1, tokens, heads)
    a_log, dt_bias = normal(heads, *(1 for _ in gate_shape)), normal(heads, *gate_shape)
    state = normal(1, heads, size, size, dtype=mx.float32)
    return partial(gated_delta_update, q, k, v, a, b, a_log, dt_bias, state)


def ssm(batch: int = 1) -> Call:
    from mlx_lm.models.ssm import ssm_update

    heads, head_size, state_size = 80, 64, 128
    x, dt = normal(batch, 1, heads, head_size), normal(batch, 1, heads)
    b, c = (normal(batch, 1, 1, state_size) for _ in "bc")
    a_log, d, dt_bias = (normal(heads) for _ in range(3))
    state = normal(batch, heads, head_size, state_size, dtype=mx.float32)
    return partial(ssm_update, x, a_log, b, c, d, dt, dt_bias, state)


def bitnet() -> Call:
    """mlx-lm has no fallback. A product with unpacked `float32` weights stands in for one."""
    from mlx_lm.models.bitlinear_layers import BitLinear

    tokens, inputs, outputs = 4, 2560, 6912
    make_layer: Callable[..., Any] = BitLinear
    layer = make_layer(inputs, outputs, bias=False)
    codes = mx.random.randint(0, 3, (4, outputs // 4, inputs), mx.uint8)
    layer.weight = codes[0] | codes[1] << 2 | codes[2] << 4 | codes[3] << 6
    layer.weight_scale = mx.array([0.25], mx.bfloat16)
    unpacked = codes.reshape(outputs, inputs).astype(mx.float32) - 1
    mx.eval(layer.weight, unpacked)

    def product(x: mx.array, weight: mx.array, scale: mx.array) -> list[mx.array]:
        if mx.default_device() == mx.gpu:
            return [layer.execute_matmul_kernel(x, weight)]
        return [(x.astype(mx.float32) @ unpacked.T * scale).astype(x.dtype)]

    return partial(product, normal(tokens, inputs), layer.weight, layer.weight_scale)


def rwkv7(tokens: int) -> Call:
    from mlx_lm.models.rwkv7 import Rwkv7TimeMixing

    heads, size = 32, 64
    layer = SimpleNamespace(num_heads=heads, head_dim=size)
    inputs = [normal(1, tokens, heads, size, scale=0.2) for _ in "rwkvab"]
    state = normal(1, heads, size, size)
    gate: Callable[..., Any] = Rwkv7TimeMixing._wkv7
    return lambda: gate(layer, *inputs, state)


def loss(name: str) -> Call:
    from mlx_lm.tuner import losses

    q, p = (normal(16, 151_936, dtype=mx.float32) for _ in "qp")
    return partial(mx.value_and_grad(lambda q, p: getattr(losses, name)(q, p).sum()), q, p)


def attention_residuals() -> Call:
    from mlx_lm.models import kimi_k3

    size, blocks = 7168, kimi_k3.ResidualBlocks(1e-5)
    for _ in range(4):
        blocks.append(normal(1, 1, size))
    partial_sum, weights = normal(1, 1, size), normal(size, scale=0.02, dtype=mx.float32)
    return lambda: [kimi_k3._attn_res_mix(blocks, partial_sum, weights, 1e-5)]


def sinkhorn() -> Call:
    from mlx_lm.models.deepseek_v41 import _sinkhorn

    matrix, eps = mx.exp(normal(1, 1, 4, 4, dtype=mx.float32)), mx.array([1e-6])
    return lambda: [_sinkhorn(matrix, iters=20, eps=eps)]


def llama_generation() -> Call:
    from mlx_lm.generate import generate_step
    from mlx_lm.models import llama

    use_one_core()
    settings = llama.ModelArgs(
        model_type="llama",
        hidden_size=128,
        num_hidden_layers=4,
        intermediate_size=256,
        num_attention_heads=4,
        rms_norm_eps=1e-5,
        vocab_size=1000,
    )
    model, prompt = llama.Model(settings), mx.arange(8)
    return lambda: [logprobs for _, logprobs in generate_step(prompt, model, max_tokens=16)]


def compiled_call() -> Call:
    use_one_core()
    function, x = mx.compile(lambda x: mx.exp(x) * x + 1), normal(16, dtype=mx.float32)
    return lambda: [function(x)]


CASES: dict[str, Callable[[], Call]] = {
    "gated_delta": partial(gated_delta, 64),
    "gated_delta_decode": partial(gated_delta, 1),
    "gated_delta_vector": partial(gated_delta, 64, key_heads=32, gate_shape=(128,)),
    "ssm": ssm,
    "ssm_batch": partial(ssm, 8),
    "bitnet": bitnet,
    "rwkv7": partial(rwkv7, 64),
    "rwkv7_decode": partial(rwkv7, 1),
    "kl_loss": partial(loss, "kl_div_loss"),
    "js_loss": partial(loss, "js_div_loss"),
    "attention_residuals": attention_residuals,
    "sinkhorn": sinkhorn,
    "llama_generation": llama_generation,
    "compiled_call": compiled_call,
}
