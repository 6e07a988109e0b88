// What the scatter and gather kernels are told at run time. Both Metal and C++ read this file.
#pragma once

/// Element (r, c) of a matrix is at origin + r * row + c * column in its buffer.
struct Steps {
  int64_t origin;
  int64_t row;
  int64_t column;
};

struct Job {
  Steps y, refs, x;
  uint64_t bins;         ///< The length that negative indices count back from.
  uint64_t first_bin;    ///< `y` holds the rows from this one on...
  uint32_t window;       ///< ...and this many of them.
  uint32_t count;        ///< Indices; or rows, for a kernel that reads none.
  uint32_t width;        ///< Elements in a row.
  uint32_t parts;        ///< Tables or owners.
  uint32_t part_size;    ///< Indices that each part takes.
  uint32_t table_size;   ///< Elements from one table to the next.
  uint32_t line_offset;  ///< Bins that would fit before the first one in its cache line.
  uint32_t shift;        ///< Turns a bin into its bucket, or into its cache line.
};

enum : uint32_t {
  warp_lanes = 32,
  group_threads = 256,
  max_buckets = 1024,
  group_table_bytes = 16 << 10,
  sampled_stretches = 8,
  sampled_stretch = 4096,
  sample_hash_bits = 20,
};
