// Matrices, stored as columns.
#pragma once

#include <types/vector.h>

namespace metal {

#define __CW_EACH_COLUMN(count) _Pragma("unroll") for (int column = 0; column < count; ++column)

template <class T, int Columns, int Rows>
struct matrix {
  vec<T, Rows> columns[Columns];

  matrix() = default;

  /// `value` on the diagonal and zeros elsewhere.
  constexpr explicit matrix(T value) {
    __CW_EACH_COLUMN(Columns) {
      columns[column] = T(0);
      if (column < Rows) columns[column][column] = value;
    }
  }

  template <class U>
  constexpr explicit matrix(const matrix<U, Columns, Rows>& from) {
    __CW_EACH_COLUMN(Columns) columns[column] = vec<T, Rows>(from.columns[column]);
  }

  constexpr matrix(vec<T, Rows> a, vec<T, Rows> b)
    requires(Columns == 2)
      : columns{a, b} {}
  constexpr matrix(vec<T, Rows> a, vec<T, Rows> b, vec<T, Rows> c)
    requires(Columns == 3)
      : columns{a, b, c} {}
  constexpr matrix(vec<T, Rows> a, vec<T, Rows> b, vec<T, Rows> c, vec<T, Rows> d)
    requires(Columns == 4)
      : columns{a, b, c, d} {}

  template <class... Scalars>
    requires(sizeof...(Scalars) == Columns * Rows)
  constexpr matrix(Scalars... values) {
    int next = 0;
    ((columns[next / Rows][next % Rows] = __cw_convert<T>(values), ++next), ...);
  }

  template <class Self>
  constexpr auto& operator[](this Self&& self, long column) {
    return self.columns[column];
  }

  friend constexpr matrix operator+(matrix a, matrix b) {
    __CW_EACH_COLUMN(Columns) a.columns[column] += b.columns[column];
    return a;
  }
  friend constexpr matrix operator-(matrix a, matrix b) {
    __CW_EACH_COLUMN(Columns) a.columns[column] -= b.columns[column];
    return a;
  }
  friend constexpr matrix operator*(matrix a, T scale) {
    __CW_EACH_COLUMN(Columns) a.columns[column] *= scale;
    return a;
  }
  friend constexpr matrix operator/(matrix a, T divisor) {
    __CW_EACH_COLUMN(Columns) a.columns[column] /= divisor;
    return a;
  }
  friend constexpr matrix operator*(T scale, matrix a) { return a * scale; }
  friend constexpr matrix operator-(matrix a) { return a * T(-1); }

  friend constexpr vec<T, Rows> operator*(matrix a, vec<T, Columns> v) {
    vec<T, Rows> sum = a.columns[0] * v.x;
    __CW_EACH_COLUMN(Columns - 1) sum += a.columns[column + 1] * v[column + 1];
    return sum;
  }
  friend constexpr vec<T, Columns> operator*(vec<T, Rows> v, matrix a) { return transpose(a) * v; }
  friend constexpr packed_vec<T, Rows>& operator*=(packed_vec<T, Rows>& v, matrix a) {
    return v = v * a;
  }

  template <int Count>
  friend constexpr matrix<T, Count, Rows> operator*(matrix a, matrix<T, Count, Columns> b) {
    matrix<T, Count, Rows> product;
    __CW_EACH_COLUMN(Count) product.columns[column] = a * b.columns[column];
    return product;
  }

  constexpr matrix& operator+=(matrix b) { return *this = *this + b; }
  constexpr matrix& operator-=(matrix b) { return *this = *this - b; }
  constexpr matrix& operator*=(matrix<T, Columns, Columns> b) { return *this = *this * b; }
  constexpr matrix& operator*=(T scale) { return *this = *this * scale; }
  constexpr matrix& operator/=(T divisor) { return *this = *this / divisor; }
};

template <class T, int Columns, int Rows>
constexpr matrix<T, Rows, Columns> transpose(matrix<T, Columns, Rows> m) {
  matrix<T, Rows, Columns> result;
  __CW_EACH_COLUMN(Columns) {
#pragma unroll
    for (int row = 0; row < Rows; ++row) result[row][column] = m[column][row];
  }
  return result;
}

template <class T>
constexpr T determinant(matrix<T, 2, 2> m) {
  return m[0].x * m[1].y - m[1].x * m[0].y;
}

/// Expands along the first row.
template <class T, int N>
constexpr T determinant(matrix<T, N, N> m) {
  T sum = 0;
#pragma unroll
  for (int skipped = 0; skipped < N; ++skipped) {
    matrix<T, N - 1, N - 1> minor;
    __CW_EACH_COLUMN(N - 1) {
      const vec<T, N> from = m[column + (column >= skipped)];
#pragma unroll
      for (int row = 1; row < N; ++row) minor[column][row - 1] = from[row];
    }
    sum += (skipped % 2 ? -m[skipped].x : m[skipped].x) * determinant(minor);
  }
  return sum;
}

#undef __CW_EACH_COLUMN

#define __CW_MATRIX_NAMES(T, C)     \
  typedef matrix<T, C, 2> T##C##x2; \
  typedef matrix<T, C, 3> T##C##x3; \
  typedef matrix<T, C, 4> T##C##x4;

__CW_MATRIX_NAMES(half, 2)
__CW_MATRIX_NAMES(half, 3)
__CW_MATRIX_NAMES(half, 4)
__CW_MATRIX_NAMES(float, 2)
__CW_MATRIX_NAMES(float, 3)
__CW_MATRIX_NAMES(float, 4)
#undef __CW_MATRIX_NAMES

}  // namespace metal
