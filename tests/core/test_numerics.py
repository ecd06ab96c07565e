import numpy as np
import pytest
from scipy import ndimage

from castwell.core import numerics


@pytest.mark.parametrize(("edge", "mode"), [("edge", "nearest"), ("symmetric", "reflect")])
@pytest.mark.parametrize(("count", "size", "percent"), [(4, 5, 50), (50, 21, 30), (9, 4, 100)])
def test_a_running_percentile_is_scipys(edge, mode, count, size, percent):
    values = np.random.default_rng(0).normal(size=count).astype("f4")
    expected = ndimage.percentile_filter(values, percent, size, mode=mode)
    np.testing.assert_array_equal(numerics.running_percentile(values, size, percent, edge), expected, strict=True)
