// LLVM calls arc4random if the glibc that it was built on has it (2.36). With this private
// definition the compiler library loads on glibc 2.35 too, which is Ubuntu 22.04's.
#include <cstdint>
#include <random>

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): --wrap names it.
extern "C" std::uint32_t __wrap_arc4random() { return std::random_device()(); }
