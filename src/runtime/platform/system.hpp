// What the runtime needs of the operating system, beyond POSIX files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>

namespace crosswarp::platform {

/// Zeroed, writable pages, or an empty span. Large mappings ask for huge pages.
std::span<std::byte> map_pages(std::size_t bytes);
void unmap_pages(std::span<std::byte> pages);

/// Turns written pages into read-only code. False if the system forbids that.
bool make_executable(std::span<std::byte> pages);

/// These two count affinity and container limits in.
std::uint32_t usable_cores();
std::uint64_t usable_memory_bytes();

/// Empty if the user has no home.
std::filesystem::path user_cache_folder();

/// The path of the library `lib<name>` in the runtime's own folder.
std::filesystem::path sibling_library(const char* name);

using Callback = void (*)(void* context);

/// Starts a detached thread that may use all of the process's cores and takes no outside signal.
bool start_worker_thread(Callback run, void* context, std::size_t stack_bytes);

/// What is left of this thread's stack; 0 if that is not known, as on a fibre.
std::size_t free_stack_bytes();

/// `run` must not throw.
void call_on_stack(std::span<std::byte> stack, Callback run, void* context);

}  // namespace crosswarp::platform
