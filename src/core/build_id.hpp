#pragma once

/// A hash of the sources and the LLVM version that decide what the compiler produces. The runtime
/// has a private copy, and the compiler library exports its own.
extern "C" const char* crosswarp_build_id();
