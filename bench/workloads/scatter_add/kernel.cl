kernel void scatter_add(global const float* x, global const uint* refs,
                        volatile global atomic_float* bins, uint n, uint bin_count) {
  size_t i = get_global_id(0);
  if (i >= n) return;
  uint bin = refs[i];
  if (bin < bin_count) atomic_fetch_add_explicit(&bins[bin], x[i], memory_order_relaxed);
}
