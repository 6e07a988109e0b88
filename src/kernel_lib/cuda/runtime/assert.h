#pragma once

#include <intrinsics.h>

// This header is read before the user's NDEBUG is, so each use looks at that macro itself.
// Only while it is undefined does the pasted name give a comma, which moves the check up a place.
#define __CW_ASSERT_ON(text, ...) \
  (static_cast<bool>(__VA_ARGS__) ? void(0) : __cw_fail("failed the assertion `" text "`"))
#define __CW_ASSERT_OFF(...) void(0)
#define __CW_ASSERT_IF_NDEBUG , __CW_ASSERT_ON
#define __CW_ASSERT_SECOND(first, second, ...) second
#define __CW_ASSERT_PICK(...) __CW_ASSERT_SECOND(__VA_ARGS__, __CW_ASSERT_OFF, )
#define __CW_ASSERT_PASTE(state) __CW_ASSERT_PICK(__CW_ASSERT_IF_##state)
#define __CW_ASSERT_FOR(state) __CW_ASSERT_PASTE(state)
#define assert(...) __CW_ASSERT_FOR(NDEBUG)(#__VA_ARGS__, __VA_ARGS__)

[[noreturn]] inline void __trap() { __cw_fail("called __trap()"); }
[[noreturn]] inline void __brkpt() { __cw_fail("called __brkpt()"); }
[[noreturn]] inline void abort() { __cw_fail("called abort()"); }
