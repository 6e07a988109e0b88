"""docs/scatter.md runs the example on a million rows."""

import runpy

import numpy as np

from tests.cli.command import ROOT


def test_repeated_means_give_what_a_regression_on_dummies_does():
    example = runpy.run_path(str(ROOT / "examples/fixed_effects.py"))
    x, y, groupings = example["simulate"](2000, 150, 20)
    dummies = np.hstack([np.eye(groups.max() + 1)[groups] for groups in groupings])

    residuals = y - dummies @ np.linalg.lstsq(dummies, y)[0]
    np.testing.assert_allclose(example["remove_effects"](y, groupings), residuals, atol=1e-7)
    slope = np.linalg.lstsq(np.column_stack([x, dummies]), y)[0][0]
    np.testing.assert_allclose(example["slope"](x, y, groupings), slope, rtol=1e-9)
