// The plain loops, which check no bounds. A scatter has to be serial; a gather uses all cores.
#pragma GCC visibility push(default)

extern "C" void scatter_add(float* __restrict y, const int* refs, const float* x, long count) {
  for (long i = 0; i < count; ++i) y[refs[i]] += x[i];
}

extern "C" void gather(float* __restrict out, const int* refs, const float* y, long count) {
#pragma omp parallel for firstprivate(out, refs, y)
  for (long i = 0; i < count; ++i) out[i] = y[refs[i]];
}

#pragma GCC visibility pop
