#include <metal_stdlib>
using namespace metal;

// Spellings with one result, for the functions that have two.
template <class T> float frexp_fraction(T x) { int e; return frexp(x, e); }
template <class T> float frexp_exponent(T x) { int e; frexp(x, e); return e; }
template <class T> float modf_fraction(T x) { T whole; return modf(x, whole); }
template <class T> float modf_whole(T x) { T whole; modf(x, whole); return whole; }
template <class T> float sincos_sine(T x) { T cosine; return precise::sincos(x, cosine); }
template <class T> float sincos_cosine(T x) { T cosine; precise::sincos(x, cosine); return cosine; }

template <class T>
float evaluate_as(float first, float second) {
  const T x = T(first), y = T(second);
  return T(EXPRESSION);
}

// The first `floats` pairs are floats; then come 65,536 pairs of halves, and as many of bfloats.
kernel void evaluate(device const float* xs, device const float* ys, device float* results,
                     constant uint& floats, uint i [[thread_position_in_grid]]) {
  if (i < floats) {
    results[i] = evaluate_as<float>(xs[i], ys[i]);
  } else if (i < floats + 65536) {
    results[i] = evaluate_as<half>(xs[i], ys[i]);
  } else {
    results[i] = evaluate_as<bfloat>(xs[i], ys[i]);
  }
}
