#pragma once

#include <intrinsics.h>

// This header is read before the user's NDEBUG is, so each use looks at that macro itself.
#define __CW_ASSERT_NDEBUG(text, ...) \
  (static_cast<bool>(__VA_ARGS__) ? void(0) : __cw_fail("failed the assertion `" text "`"))
#define __CW_ASSERT_(...) void(0)
#define __CW_ASSERT_0 __CW_ASSERT_
#define __CW_ASSERT_1 __CW_ASSERT_
#define __CW_ASSERT_PASTE(state) __CW_ASSERT_##state
#define __CW_ASSERT_FOR(state) __CW_ASSERT_PASTE(state)
#define assert(...) __CW_ASSERT_FOR(NDEBUG)(#__VA_ARGS__, __VA_ARGS__)

[[noreturn]] inline void __trap() { __cw_fail("called __trap()"); }
[[noreturn]] inline void __brkpt() { __cw_fail("called __brkpt()"); }
[[noreturn]] inline void abort() { __cw_fail("called abort()"); }
