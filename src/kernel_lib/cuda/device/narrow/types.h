// A 16-bit float type, its pair, and their raw bits. Read once for each type.

struct alignas(2) __CW_TYPE(_raw) {
  unsigned short x;
};
struct alignas(4) __CW_TYPE(2_raw) {
  unsigned short x, y;
};

// Every other number is reached through float, which holds any value exactly.
struct alignas(2) __CW_TYPE() {
  using __Raw = __CW_TYPE(_raw);
  __CW_NATIVE __value;

  __CW_TYPE()() = default;
  constexpr explicit __CW_TYPE()(__CW_NATIVE x) : __value(x) {}
  constexpr __CW_TYPE()(__Raw raw) : __value(__cw::bit_cast<__CW_NATIVE>(raw.x)) {}
  constexpr __CW_TYPE()(float x) : __value(__CW_NATIVE(x)) {}
  template <class Number, class = __cw::enable_if<__is_integral(Number) || __is_enum(Number) ||
                                                  __is_same(Number, double)>>
  __CW_TYPE()(Number x) : __value(__cw::narrowed<__CW_NATIVE>(+x)) {}
  explicit __CW_TYPE()(__CW_OTHER x);

  // A template, so that it leaves the ordinary assignment in place.
  template <class = void>
  void operator=(__CW_TYPE() other) volatile {
    __value = other.__value;
  }

  constexpr operator float() const { return float(__value); }
  operator float() const volatile { return float(__value); }
  constexpr operator __Raw() const { return {__cw::bit_cast<unsigned short>(__value)}; }
};

struct alignas(4) __CW_TYPE(2) {
  using __Raw = __CW_TYPE(2_raw);
  __CW_TYPE() x, y;

  __CW_TYPE(2)() = default;
  constexpr __CW_TYPE(2)(__CW_TYPE() low, __CW_TYPE() high) : x(low), y(high) {}
  constexpr __CW_TYPE(2)(__Raw raw) : x(__CW_TYPE(_raw){raw.x}), y(__CW_TYPE(_raw){raw.y}) {}
  constexpr operator __Raw() const { return __cw::bit_cast<__Raw>(*this); }
};
