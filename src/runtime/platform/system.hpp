// What the runtime needs of the operating system, beyond POSIX files.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

#include "runtime/platform/file.hpp"

namespace crosswarp::platform {

/// Zeroed, writable pages, or an empty span. Large mappings ask for huge pages on Linux.
std::span<std::byte> map_pages(std::size_t bytes);
void unmap_pages(std::span<std::byte> pages);

/// Turns written pages into read-only code. False if the system forbids that.
bool make_executable(std::span<std::byte> pages);

/// These two count affinity and container limits in.
std::uint32_t usable_cores();
std::uint64_t usable_memory_bytes();

/// Outputs larger than this are quicker written past the caches. The largest number if none is.
std::uint64_t streaming_threshold_bytes();

/// Empty if the user has no home.
std::filesystem::path user_cache_folder();

/// The path of the library `lib<name>` in the runtime's own folder.
std::filesystem::path sibling_library(const char* name);

/// What `dlopen` takes for a major version of a library that the system may have.
std::string installed_library(const char* name, int version);

/// A file that vanishes unless `name_file` gives it a name. Not every system or folder has these.
File create_unnamed_file(const std::filesystem::path& folder, mode_t mode);
bool name_file(int descriptor, const std::filesystem::path& name);

/// The descriptor of a file in no folder, which lasts until it is closed; negative on failure.
int create_lasting_file();
std::filesystem::path path_of_descriptor(int descriptor);

using Callback = void (*)(void* context);

/// Starts a detached thread that may use all of the process's cores and takes no outside signal.
bool start_worker_thread(Callback run, void* context, std::size_t stack_bytes);

/// What is left of this thread's stack; 0 if that is not known, as on a fibre.
std::size_t free_stack_bytes();

/// `run` must not throw.
void call_on_stack(std::span<std::byte> stack, Callback run, void* context);

}  // namespace crosswarp::platform
