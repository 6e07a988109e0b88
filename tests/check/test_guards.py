"""Guards' corners: words that an array only partly covers, and the switch that turns them off."""

import crosswarp as cw
import numpy as np
import pytest

ADD_THROUGH_WORDS = """
template <class T> __global__ void add(T* y, int n, unsigned spill) {
  T* element = y + threadIdx.x % n;
  unsigned* word = WORD;
  const unsigned shift = size_t(element) % 4 * 8, mask = unsigned(T(~0u)) << shift;
  for (unsigned seen = *word, assumed = ~seen; assumed != seen;) {
    assumed = seen;
    const unsigned sum = assumed + (threadIdx.x % 2 << shift);
    seen = atomicCAS(word, assumed, (assumed & ~mask | sum & mask) ^ spill);
  }
}"""
WORDS = ["(unsigned*)((char*)element - size_t(element) % 4)", "(unsigned*)(size_t(element) & ~3ul)"]


@pytest.mark.parametrize("word", WORDS)
@pytest.mark.parametrize(("name", "dtype"), [("unsigned char", "u1"), ("unsigned short", "u2")])
def test_an_element_at_either_end_is_updated_through_its_word(word, name, dtype):
    kernel = cw.compile(ADD_THROUGH_WORDS, language="cuda", defines={"WORD": word})[f"add<{name}>"]
    launch = {"groups": 3, "group_size": 70, "device": "cpu"}
    for start, count in [(0, 7), (1, 5), (3, 7), (1, 1)]:
        around = np.full(16, 9, dtype)
        expected = around.copy()
        np.add.at(expected, start + np.arange(70) % count, (np.arange(70) % 2 * 3).astype(dtype))
        kernel(around[start : start + count], count, 0, **launch)
        np.testing.assert_array_equal(around, expected)
    with pytest.raises(cw.KernelFault):
        kernel(around[8:9], 1, 1 << 31, **launch)
    assert around[9:].tolist() == expected[9:].tolist()


def test_small_children_run_without_guards_too():
    kernel = cw.compile(
        """__global__ void child(int* y) { y[4] = 7; }
           __global__ void parent(int* y) { child<<<1, 1>>>(y); }""",
        language="cuda",
    )["parent"]
    around, launch = np.zeros(5, "i4"), {"groups": 1, "group_size": 1, "device": "cpu"}
    with pytest.raises(cw.KernelFault, match=r"wrote y\[4\]"):
        kernel(around[:4], **launch)
    assert around[4] == 0
    kernel(around[:4], **launch, guards=False)
    assert around[4] == 7
