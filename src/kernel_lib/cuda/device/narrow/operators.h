// The operators of a 16-bit float type and of its pair. Read once for each type. They have their
// own namespaces, because a program may switch either set off and write its own.

#define __CW_ARITHMETIC(Value, sign, assignment, function)                              \
  inline Value operator sign(const Value& a, const Value& b) { return function(a, b); } \
  inline Value& operator assignment(Value& a, const Value& b) { return a = function(a, b); }
#define __CW_STEP(Value, step, change, one)                      \
  inline Value& operator step(Value& x) { return x change one; } \
  inline Value operator step(Value& x, int) {                    \
    const Value before = x;                                      \
    step x;                                                      \
    return before;                                               \
  }
#define __CW_RELATION(Value, relation, function) \
  inline bool operator relation(const Value& a, const Value& b) { return function(a, b); }

#define __CW_OPERATORS(Value, two, compare, divide, one)            \
  __CW_ARITHMETIC(Value, +, +=, __hadd##two)                        \
  __CW_ARITHMETIC(Value, -, -=, __hsub##two)                        \
  __CW_ARITHMETIC(Value, *, *=, __hmul##two)                        \
  __CW_ARITHMETIC(Value, /, /=, divide)                             \
  __CW_STEP(Value, ++, +=, one)                                     \
  __CW_STEP(Value, --, -=, one)                                     \
  inline Value operator+(const Value& x) { return x; }              \
  inline Value operator-(const Value& x) { return __hneg##two(x); } \
  __CW_RELATION(Value, ==, compare##eq##two)                        \
  __CW_RELATION(Value, !=, compare##neu##two)                       \
  __CW_RELATION(Value, <, compare##lt##two)                         \
  __CW_RELATION(Value, <=, compare##le##two)                        \
  __CW_RELATION(Value, >, compare##gt##two)                         \
  __CW_RELATION(Value, >=, compare##ge##two)

namespace __single_operators {
__CW_OPERATORS(__Single, , __h, __hdiv, __Single(1.0f))
}
namespace __pair_operators {
__CW_OPERATORS(__Pair, 2, __hb, __h2div, __Pair(1.0f, 1.0f))
}

#undef __CW_OPERATORS
#undef __CW_RELATION
#undef __CW_STEP
#undef __CW_ARITHMETIC
