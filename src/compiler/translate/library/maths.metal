// The functions of C and CUDA that Metal lacks. The polynomials are those of kernel_lib/math.

//: cuda_sincos
template <class Sine, class Cosine>
void cuda_sincos(float x, Sine sine, Cosine cosine) {
  *sine = sin(x);
  *cosine = cos(x);
}

//: cuda_sincospi
template <class Sine, class Cosine>
void cuda_sincospi(float x, Sine sine, Cosine cosine) {
  *sine = sinpi(x);
  *cosine = cospi(x);
}

//: cuda_frexp
template <class Pointer>
float cuda_frexp(float x, Pointer exponent) {
  int power;
  const float fraction = frexp(x, power);
  *exponent = power;
  return fraction;
}

//: cuda_modf
template <class Pointer>
float cuda_modf(float x, Pointer whole) {
  float part;
  const float fraction = modf(x, part);
  *whole = part;
  return fraction;
}

//: log1p
// The quotient undoes the rounding of 1 + x.
inline float log1p(float x) {
  const float sum = 1 + x;
  return sum == 1 || x == INFINITY ? x : log(sum) * (x / (sum - 1));
}

//: expm1
inline float expm1(float x) {
  if (!(fabs(x) < 1)) return exp(x) - 1;
  const float power = exp(x);
  return power == 1 ? x : (power - 1) * (x / log(power));
}

//: cbrt
inline float cbrt(float x) {
  if (x == 0 || !isfinite(x)) return x;
  const float root = copysign(pow(fabs(x), 1.0f / 3), x);
  return root + (x / (root * root) - root) / 3;
}

//: rcbrt
inline float rcbrt(float x) { return 1 / cbrt(x); }

//: logb
inline float logb(float x) { return x == 0 ? -INFINITY : isfinite(x) ? float(ilogb(x)) : x * x; }

//: norm4d
inline float norm4d(float x, float y, float z, float w) {
  const float4 sizes = fabs(float4(x, y, z, w));
  const float largest = fmax(fmax(sizes.x, sizes.y), fmax(sizes.z, sizes.w));
  if (largest == INFINITY) return largest;
  const float scale = largest > 0x1p60f ? 0x1p-70f : largest < 0x1p-60f ? 0x1p90f : 1.0f;
  return sqrt(dot(sizes * scale, sizes * scale)) / scale;
}

//: norm3d
inline float norm3d(float x, float y, float z) { return norm4d(x, y, z, 0); }

//: hypot
inline float hypot(float x, float y) { return norm4d(x, y, 0, 0); }

//: cuCabsf
inline float cuCabsf(float2 z) { return hypot(z.x, z.y); }

//: rnorm4d
inline float rnorm4d(float x, float y, float z, float w) { return 1 / norm4d(x, y, z, w); }

//: rnorm3d
inline float rnorm3d(float x, float y, float z) { return 1 / norm3d(x, y, z); }

//: rhypot
inline float rhypot(float x, float y) { return 1 / hypot(x, y); }

//: cuda_norm
template <class Pointer>
float cuda_norm(int count, Pointer values) {
  float result = 0;
  for (int i = 0; i < count; ++i) result = hypot(result, values[i]);
  return result;
}

//: remquo
template <class Pointer>
float remquo(float x, float y, Pointer quotient) {
  const float divisor = fabs(y);
  float rest = fmod(fabs(x), 8 * divisor);
  int count = 0;
  for (int multiple = 4; multiple > 0; multiple /= 2) {
    if (rest < multiple * divisor) continue;
    rest -= multiple * divisor;
    count += multiple;
  }
  if (rest > divisor - rest || (rest == divisor - rest && count % 2 != 0)) {
    rest -= divisor;
    ++count;
  }
  *quotient = signbit(x) != signbit(y) ? -(count % 8) : count % 8;
  return signbit(x) ? -rest : rest;
}

//: remainder
inline float remainder(float x, float y) {
  int quotient;
  return remquo(x, y, &quotient);
}

//: cuda_polynomial
inline float cuda_polynomial(float, float sum) { return sum; }
template <class... Rest>
float cuda_polynomial(float x, float sum, float next, Rest... rest) {
  return cuda_polynomial(x, fma(sum, x, next), rest...);
}

//: erf
inline float erf(float x) {
  const float size = fabs(x) > 4 ? 4.0f : fabs(x);
  if (size < 1) {
    return fma(x, cuda_polynomial(x * x, 7.919821e-05f, -0.0008030636f, 0.0051907245f, -0.026855124f,
                                  0.11283618f, -0.3761263f, 0.12837917f), x);
  }
  return copysign(1 - exp2(cuda_polynomial(size - 1, -0.0016784983f, 0.013074847f, -0.059238724f,
                                           -1.2164997f, -3.8072152f, -2.6684167f)), x);
}

//: cuda_scaled_erfc
// exp(x * x) * erfc(x), for x >= 0.
inline float cuda_scaled_erfc(float x) {
  const float bounded = fmin(x, 0x1p60f);
  const float tail = cuda_polynomial((bounded - 3) / (bounded + 3), 7.7367804e-05f, -9.360392e-05f,
                                     -0.00072662375f, 0.0018779888f, 0.002499304f, -0.023766484f,
                                     0.068316475f, -0.119274005f, 0.12964414f, -0.047562383f,
                                     -0.13562107f, 0.25300807f);
  return fma(tail, 0.5f, 0.5f) / (x + 0.5f);
}

//: cuda_exp_of_product
// exp(a * b), with what the product's rounding loses.
inline float cuda_exp_of_product(float a, float b) {
  const float product = a * b;
  return exp(product) * (fabs(product) < 200 ? 1 + fma(a, b, -product) : 1.0f);
}

//: erfc
inline float erfc(float x) {
  const float tail = cuda_exp_of_product(-x, x) * cuda_scaled_erfc(fabs(x));
  return x < 0 ? 2 - tail : tail;
}

//: erfcx
inline float erfcx(float x) {
  return x < 0 ? 2 * cuda_exp_of_product(x, x) - cuda_scaled_erfc(-x) : cuda_scaled_erfc(x);
}

//: normcdf
inline float normcdf(float x) {
  const float tail = cuda_exp_of_product(-0.5f * x, x) * cuda_scaled_erfc(fabs(x) * M_SQRT1_2_F) / 2;
  return x > 0 ? 1 - tail : tail;
}

//: cuda_inverse_erf
// The complement is 1 - p * p.
inline float cuda_inverse_erf(float p, float complement) {
  const float w = -log(complement);
  if (!(w > 5)) {
    return p * cuda_polynomial(w - 2, -9.721658e-09f, 6.705751e-08f, 2.9969837e-07f, -4.880555e-06f,
                               7.636271e-06f, 0.00021600082f, -0.0016922323f, -0.001968265f,
                               0.24976811f, 1.3772153f);
  }
  const float root = sqrt(w), u = 1 / sqrt(root);
  if (w < 22) {
    return p * (root + cuda_polynomial(u - 0.5625f, 39663.41f, 3195.4084f, -2337.2893f, -321.90002f,
                                       50.864403f, 16.181986f, 2.1234372f, 0.9481259f, -0.04719575f,
                                       -0.16653924f));
  }
  return p * (root + cuda_polynomial(u - 0.328125f, -2.373018f, 0.6066807f, -0.8827226f, 0.9737196f,
                                     0.4271933f, -0.36780402f, -0.11382555f));
}

//: erfinv
inline float erfinv(float p) { return cuda_inverse_erf(p, fma(-p, p, 1.0f)); }

//: erfcinv
inline float erfcinv(float q) { return cuda_inverse_erf(1 - q, q * (2 - q)); }

//: normcdfinv
inline float normcdfinv(float p) { return M_SQRT2_F * (0 - erfcinv(2 * p)); }

//: cuda_stirling
// lgamma(x) - (x - 0.5) * log(x) + x, for x >= 8.
inline float cuda_stirling(float x) {
  return 0.9189385f + cuda_polynomial(1 / (x * x), 1.0f / 1260, -1.0f / 360, 1.0f / 12) / x;
}

//: lgamma
inline float lgamma(float x) {
  if (isinf(x)) return INFINITY;
  if (x == 1 || x == 2) return 0;
  float z = x < 0 ? 1 - x : x, divisor = 1;
  for (; z < 8; z += 1) divisor *= z;
  const float result = (z - 0.5f) * (log(z) - 1) + (cuda_stirling(z) - 0.5f) - log(divisor);
  return x < 0 ? log(M_PI_F / fabs(sinpi(x))) - result : fabs(x) < 0x1p-30f ? -log(fabs(x)) : result;
}

//: tgamma
inline float tgamma(float x) {
  if (x > 36) return INFINITY;
  if (x < 0 && x == floor(x)) return NAN;
  float z = x < 0 ? 1 - x : x, divisor = 1;
  for (; z < 8; z += 1) divisor *= z;
  const float root = pow(z, z / 2 - 0.25f);
  const float result = z > 36 ? INFINITY : root * exp(-z) * exp(cuda_stirling(z)) * root / divisor;
  return x < 0 ? M_PI_F / (sinpi(x) * result) : result;
}

