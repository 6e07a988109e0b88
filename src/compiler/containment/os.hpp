// What containment needs beyond POSIX. linux.cpp and macos.cpp each define it.
#pragma once

#include <pthread.h>

#include <chrono>

namespace crosswarp::os {

/// For `mmap`: a large stack, of which little is ever touched.
extern const int stack_mapping_flags;

/// Zero if it is not known.
std::chrono::nanoseconds processor_time_of(pthread_t thread);

/// Whether a signal, with this context, came while this library's own code was running.
bool was_in_our_code(const void* context);

}  // namespace crosswarp::os
