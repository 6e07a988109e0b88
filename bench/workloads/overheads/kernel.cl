// The benchmark defines OFFSET, so that it can make a source that no cache has seen.
#ifdef OFFSET
kernel void small(global const float* x, global float* y) {
  size_t i = get_global_id(0);
  y[i] = sqrt(x[i]) + OFFSET;
}
#else
kernel void nothing() {}
#endif
