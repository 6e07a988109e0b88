// Loads and stores with cache hints.
#pragma once

#include <cuda/device/basics.h>

#define __CW_LOAD(name)              \
  template <class Value>             \
  Value name(const Value* address) { \
    return *address;                 \
  }
__CW_LOAD(__ldg)
__CW_LOAD(__ldca)
__CW_LOAD(__ldcs)
__CW_LOAD(__ldlu)
#undef __CW_LOAD

// Reads memory afresh each time, so a loop may poll with it.
template <class Value>
Value __ldcv(const Value* address) {
  using Part = __cw::unsigned_of<__cw::lesser<size_t>(alignof(Value), 8)>;
  struct {
    Part at[sizeof(Value) / sizeof(Part)];
  } parts;
  const volatile Part* source = reinterpret_cast<const volatile Part*>(address);
  for (Part& part : parts.at) part = *source++;
  return __cw::bit_cast<Value>(parts);
}

// Kernels read what other blocks have written with it, as it bypasses a card's incoherent L1 cache.
template <class Value>
Value __ldcg(const Value* address) {
  return __ldcv(address);
}

#define __CW_STORE(name)                                  \
  template <class Value>                                  \
  void name(Value* address, __cw::exactly<Value> value) { \
    *address = value;                                     \
  }
__CW_STORE(__stwb)
__CW_STORE(__stcg)
__CW_STORE(__stcs)
__CW_STORE(__stwt)
#undef __CW_STORE
