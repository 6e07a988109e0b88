"""Tiny models with random weights generate the same tokens with their kernels as without."""

import importlib

import mlx.core as mx
import mlx.nn as nn
import pytest
from mlx.utils import tree_map
from mlx_lm.generate import generate_step, wired_limit
from mlx_lm.models.bitlinear_layers import BitLinear

from tests.mlx.support import assert_close, normal

pytestmark = pytest.mark.usefixtures("uncompiled")

TOKENS = 6
SHARED = {
    "vocab_size": 100,
    "hidden_size": 64,
    "intermediate_size": 128,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "head_dim": 32,
    "rms_norm_eps": 1e-5,
    "tie_word_embeddings": False,
}
MAMBA2 = {
    "num_heads": 4,
    "state_size": 32,
    "layer_norm_epsilon": 1e-5,
    "conv_kernel": 4,
    "n_groups": 2,
    "use_bias": False,
    "use_conv_bias": True,
    "time_step_limit": (0.001, 100.0),
    "time_step_rank": "auto",
}
QWEN3_NEXT = {
    "linear_num_value_heads": 4,
    "linear_num_key_heads": 2,
    "linear_key_head_dim": 32,
    "linear_value_head_dim": 16,
    "linear_conv_kernel_dim": 4,
    "num_experts": 4,
    "num_experts_per_tok": 2,
    "decoder_sparse_step": 1,
    "shared_expert_intermediate_size": 32,
    "mlp_only_layers": [],
    "moe_intermediate_size": 32,
    "rope_theta": 1e4,
    "partial_rotary_factor": 0.5,
    "max_position_embeddings": 100,
    "full_attention_interval": 2,
}
RWKV7 = {"norm_eps": 1e-5} | {f"{name}_low_rank_dim": 8 for name in ("a", "v", "gate", "decay")}


def make_model(name, settings):
    module = importlib.import_module(f"mlx_lm.models.{name}")
    model = module.Model(module.ModelArgs.from_dict({"model_type": name} | SHARED | settings))
    # Many weights start as zero, which would hide a kernel's result.
    model.update(tree_map(perturbed, model.parameters()))
    return model.eval()


def perturbed(weight):
    return weight + normal(*weight.shape, scale=0.1) if weight.dtype == mx.float32 else weight


def generate(model, **options):
    with wired_limit(model):
        steps = list(generate_step(mx.array([3, 14, 15, 92]), model, max_tokens=TOKENS, **options))
    return [token for token, _ in steps], mx.stack([logprobs for _, logprobs in steps])


def assert_same_generation(actual, expected):
    assert actual[0] == expected[0]
    assert len(actual[0]) == TOKENS
    assert_close(actual[1], expected[1])


@pytest.mark.parametrize(
    ("name", "settings"), [("mamba2", MAMBA2), ("qwen3_next", QWEN3_NEXT), ("rwkv7", RWKV7)]
)
def test_a_model_gives_the_logits_of_its_fallback(name, settings, launches):
    model = make_model(name, settings)
    expected = generate(model, stream=mx.default_stream(mx.cpu))
    assert not launches
    assert_same_generation(generate(model), expected)
    assert len(launches) >= TOKENS


def test_bitnet_gives_the_logits_of_its_unpacked_weights(launches):
    model, unpacked = make_model("bitnet", {}), []
    for parent in model.modules():
        for name, layer in parent.items():
            if isinstance(layer, BitLinear):
                codes = mx.random.randint(0, 3, (4, *layer.weight.shape)).astype(mx.uint8)
                layer.weight = codes[0] | codes[1] << 2 | codes[2] << 4 | codes[3] << 6
                layer.weight_scale = mx.array([0.125])
                linear = nn.Linear(layer.in_features, layer.out_features, bias=False)
                linear.weight = (codes.flatten(0, 1).astype(mx.float32) - 1) * 0.125
                unpacked.append((parent, name, linear))
    actual = generate(model)
    assert len(launches) >= TOKENS * len(unpacked) > 0
    for parent, name, linear in unpacked:
        parent[name] = linear
    assert_same_generation(actual, generate(model))
