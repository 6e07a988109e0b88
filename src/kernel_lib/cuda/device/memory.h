// Loads and stores with cache hints, which change no result.
#pragma once

#include <cuda/device/basics.h>

#define __CW_LOAD(name)              \
  template <class Value>             \
  Value name(const Value* address) { \
    return *address;                 \
  }
__CW_LOAD(__ldg)
__CW_LOAD(__ldca)
__CW_LOAD(__ldcg)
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
