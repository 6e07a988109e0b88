import numpy as np

from bench.harness.job import Array, Job, Output
from bench.harness.kernel_rows import styled_row


def rotated(words: Array, bits: int) -> Array:
    return words << bits | words >> (32 - bits)


def job() -> Job:
    n, seed, bucket_count = 2**23, np.uint32(42), np.uint32(1_000_003)
    keys = np.random.default_rng(0).integers(2**64, size=n, dtype=np.uint64)
    hashes = np.full(n, seed)
    for words in keys.view(np.uint32).reshape(n, 2).T:
        hashes ^= rotated(words * 0xCC9E2D51, 15) * 0x1B873593
        hashes = rotated(hashes, 13) * 5 + 0xE6546B64
    hashes ^= 8
    hashes = (hashes ^ hashes >> 16) * 0x85EBCA6B
    hashes = (hashes ^ hashes >> 13) * 0xC2B2AE35
    buckets = Output((hashes ^ hashes >> 16) % bucket_count, np.uint32)
    return Job(
        __file__,
        "integer_hash",
        [keys, buckets, np.uint32(n), seed, bucket_count],
        total_threads=(n,),
    )


ROWS = [styled_row("integer_hash", "MurmurHash3 of 2²³ keys, modulo a table's size", job)]
