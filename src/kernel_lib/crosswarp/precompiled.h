// What every source sees, with or without an #include. The build precompiles it.
#pragma once

#define __METAL__ 1
#define __METAL_VERSION__ 310
#define __METAL_MACOS__ 1
#define __HAVE_BFLOAT__ 1
#define __CROSSWARP__ 1

// Inlined, code with no lines of its own takes the line of the user's call.
#pragma clang attribute push(__attribute__((nodebug)), apply_to = hasType(functionType))
#include <crosswarp/rewriting.h>
#include <intrinsics.h>

#include <crosswarp/print.h>

#include <metal_stdlib>
#pragma clang attribute pop
