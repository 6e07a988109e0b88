#include "image/vips/connection.hpp"

#include <algorithm>
#include <cstdio>

namespace crosswarp::image::vips {

struct Connection::State {
  FileRange file;
  std::vector<Patch> patches;
  std::int64_t position = 0;
  std::exception_ptr failure{};
};

namespace {

using Shared = std::shared_ptr<Connection::State>;

template <class Transfer>
std::int64_t advance(Connection::State& state, const Transfer& transfer) noexcept {
  try {
    const std::int64_t count = transfer();
    state.position += count;
    return count;
  } catch (const std::exception&) {
    if (!state.failure) state.failure = std::current_exception();
    return -1;
  }
}

std::int64_t on_read(void*, std::byte* bytes, std::int64_t count, Shared* shared) {
  Connection::State& state = **shared;
  return advance(state, [&] {
    const std::uint64_t start = state.position;
    const std::size_t size = state.file.read(start, std::span(bytes, count));
    for (const Patch& patch : state.patches) {
      const std::uint64_t first = std::max(patch.start, start);
      const std::uint64_t end = std::min<std::uint64_t>(patch.end, start + size);
      if (first < end) std::fill_n(bytes + (first - start), end - first, std::byte{patch.value});
    }
    return size;
  });
}

std::int64_t on_write(void*, const std::byte* bytes, std::int64_t count, Shared* shared) {
  Connection::State& state = **shared;
  return advance(state, [&] {
    state.file.write(state.position, std::span(bytes, count));
    return count;
  });
}

std::int64_t on_seek(void*, std::int64_t offset, int whence, Shared* shared) {
  Connection::State& state = **shared;
  const std::uint64_t base = whence == SEEK_SET   ? 0
                             : whence == SEEK_CUR ? state.position
                                                  : state.file.size();
  const auto position = static_cast<std::int64_t>(base + offset);
  return position < 0 ? -1 : state.position = position;
}

template <class Handler>
void connect(void* object, const char* signal, Handler* handler, const Shared& state) {
  const auto release = [](void* shared, void*) { delete static_cast<Shared*>(shared); };
  api().g_signal_connect_data(object, signal, reinterpret_cast<Callback*>(handler),
                              new Shared(state), release, 0);
}

}  // namespace

Connection::Connection(FileRange file, std::vector<Patch> patches)
    : state_(std::make_shared<State>(State{std::move(file), std::move(patches)})) {}

Reference<Source> Connection::source() const {
  Reference<Source> made(api().vips_source_custom_new());
  state_->position = 0;
  connect(made.get(), "read", on_read, state_);
  connect(made.get(), "seek", on_seek, state_);
  return made;
}

Reference<Target> Connection::target() const {
  Reference<Target> made(api().vips_target_custom_new());
  connect(made.get(), "write", on_write, state_);
  connect(made.get(), "read", on_read, state_);
  connect(made.get(), "seek", on_seek, state_);
  return made;
}

const FileRange& Connection::file() const { return state_->file; }

void Connection::check() const {
  if (state_->failure) std::rethrow_exception(state_->failure);
}

}  // namespace crosswarp::image::vips
