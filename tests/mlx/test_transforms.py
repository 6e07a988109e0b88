"""Gradients and `mx.vmap` around kernels."""

from functools import partial

import mlx.core as mx
import mlx.nn as nn
import mlx.optimizers
import pytest

from tests.mlx.support import assert_close, differentiable_square, double, normal, square

X = mx.array([[1.0, 2.0], [3.0, 4.0]])


def total(function):
    return lambda x: function(x).sum()


DERIVATIVES = {
    "grad": lambda f: mx.grad(total(f)),
    "value_and_grad": lambda f: lambda x: mx.value_and_grad(total(f))(x)[1],
    "vjp": lambda f: lambda x: mx.vjp(f, [x], [mx.ones_like(x)])[1][0],
    "jvp": lambda f: lambda x: mx.jvp(f, [x], [mx.ones_like(x)])[1][0],
    "checkpoint": lambda f: mx.grad(total(mx.checkpoint(f))),
    "grad_of_compiled": lambda f: mx.grad(total(mx.compile(f))),
    "compiled_grad": lambda f: mx.compile(mx.grad(total(f))),
    "compiled_checkpoint": lambda f: mx.compile(mx.grad(total(mx.checkpoint(f)))),
}
each_derivative = pytest.mark.parametrize("derivative", DERIVATIVES.values(), ids=DERIVATIVES)


@each_derivative
def test_custom_rules_give_the_derivative(derivative):
    slope = derivative(lambda x: 3 * differentiable_square(differentiable_square(x) + 1))
    for x in (X, X + 1):
        assert slope(x).tolist() == (12 * x * (x * x + 1)).tolist()


@each_derivative
def test_a_bare_kernel_has_no_derivative(derivative):
    with pytest.raises(ValueError, match=r"Not implemented for CustomKernel.*custom_function"):
        derivative(lambda x: square(x) + x)(X)


@each_derivative
def test_a_kernel_beside_the_derivatives_path_needs_no_rule(derivative):
    slope = derivative(lambda x: x * square(mx.stop_gradient(x)) + x * double(X))
    assert slope(X + 1).tolist() == ((X + 1) ** 2 + 2 * X).tolist()


def test_a_kernel_in_a_rule_has_no_second_derivative():
    with pytest.raises(ValueError, match="Not implemented for CustomKernel"):
        mx.grad(total(mx.grad(total(differentiable_square))))(X)


@pytest.mark.parametrize("outer", [lambda f: f, mx.compile], ids=["plain", "compiled"])
class TestVmap:
    def test_a_bare_kernel_is_refused(self, outer):
        for function in (square, mx.compile(square)):
            with pytest.raises(ValueError, match=r"vmap\] Not implemented for CustomKernel"):
                outer(mx.vmap(function))(X)

    def test_a_custom_rule_is_used(self, outer):
        def row(x):
            return differentiable_square(x + 1) + x

        for function in (mx.vmap(row), mx.vmap(row, 1, 1), mx.vmap(mx.compile(row))):
            assert outer(function)(X).tolist() == [[5, 11], [19, 29]]
        assert outer(mx.vmap(mx.vmap(row)))(X[None]).tolist() == [[[5, 11], [19, 29]]]

    def test_a_kernel_on_an_unmapped_argument_needs_no_rule(self, outer):
        function = outer(mx.vmap(lambda x, y: x + square(y), in_axes=(0, None)))
        assert function(X, mx.array([2.0, 3.0])).tolist() == [[5, 11], [7, 13]]


def test_a_compiled_training_step_matches_plain_operations():
    def train(activation):
        mx.random.seed(1)
        model, x = nn.Linear(4, 4), normal(8, 4)
        optimizer = mlx.optimizers.SGD(0.05, momentum=0.9)
        optimizer.init(model.trainable_parameters())
        state = [model.state, optimizer.state]

        @partial(mx.compile, inputs=state, outputs=state)
        def step(x):
            loss, gradients = nn.value_and_grad(model, lambda: activation(model(x)).mean())()
            optimizer.update(model, gradients)
            return loss

        return mx.stack([step(x) for _ in range(5)]), model.weight

    for actual, expected in zip(train(differentiable_square), train(mx.square), strict=True):
        assert_close(actual, expected)
