// What tests can ask of the stand-in driver, beside NVIDIA's functions.
//
// The environment sets up the machine: STAND_IN_CARDS lists architectures (default "90,80"),
// STAND_IN_VERSION is the driver's, STAND_IN_INIT is cuInit's result, and STAND_IN_NO_POOLS=1 takes
// memory pools away. STAND_IN_CAPTURING=1 has streams say so. The second card is small.
#pragma once

#include <cstdint>

#pragma GCC visibility push(default)
extern "C" {

/// The next `times` calls of the function, named without a suffix, do nothing and give `result`.
void stand_in_fail(const char* function, int result, int times);

std::int64_t stand_in_calls(const char* function);

/// Allocations that were not freed, and modules that were not unloaded.
std::int64_t stand_in_live_allocations();
std::int64_t stand_in_live_modules();

/// Work that has been queued, and has not run yet.
std::int64_t stand_in_pending_work();

/// What the kernels loaded from now on use for each thread.
void stand_in_set_registers(int registers);
}
#pragma GCC visibility pop
