#include "runtime/metal/commands.hpp"

#include "runtime/fail.hpp"
#include "runtime/launch/group_memory.hpp"

namespace crosswarp::apple {
namespace {

/// The GPU can start on a long list of children while the rest is encoded.
constexpr std::size_t max_dispatches = 1024;

Size size_of(const Counts& counts) { return {counts[0], counts[1], counts[2]}; }

}  // namespace

Commands::Commands(Queue& queue, const std::string& kernel,
                   std::span<const std::shared_ptr<Buffer>> buffers, Buffer* outbox,
                   bool is_awaited)
    : queue_(queue),
      kernel_(kernel),
      buffers_(buffers),
      outbox_(outbox),
      outcome_(is_awaited ? std::make_shared<std::exception_ptr>() : nullptr) {}

Commands::~Commands() {
  // Metal aborts the process if an open encoder is released.
  if (encoder_) api().end_encoding(encoder_.get());
}

void Commands::begin() {
  const AutoreleasePool pool;
  command_buffer_ = Owned::retaining(queue_.new_command_buffer());
  Id encoder = api().encoder(command_buffer_.get());
  if (!encoder) fail<Error>("metal could not make a command encoder");
  encoder_ = Owned::retaining(encoder);
  if (outbox_) api().use_resource(encoder, outbox_->object.get(), usage_read_write);
}

void Commands::bind(const Callee& callee, std::span<const Place> places) {
  Id encoder = encoder_.get();
  std::uint64_t shared_bytes = 0;
  const std::uint64_t free_bytes = callee.pipeline.residency.free_shared_bytes;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const Place& place = places[i];
    const std::uint32_t index = callee.slots[i].index;
    if (callee.signature.parameters[i].kind == ParameterKind::group_memory) {
      // Metal's validation takes an empty binding for a missing one.
      const std::uint64_t least = shared_bytes < free_bytes ? 1 : 0;
      const std::uint64_t bytes = round_up(std::max(place.size, least), shared_granule);
      shared_bytes += bytes;
      if (shared_bytes > free_bytes) {
        refuse_shared_bytes(callee.signature, free_bytes, shared_bytes);
      }
      api().set_shared_bytes(encoder, bytes, index);
    } else if (place.bytes) {
      api().set_bytes(encoder, place.bytes, place.size, index);
    } else {
      api().set_buffer(encoder, place.buffer ? place.buffer->object.get() : nullptr, place.offset,
                       index);
    }
  }
}

void Commands::dispatch(const Callee& callee, std::span<const Place> places,
                        const LaunchSizes& sizes) {
  const AutoreleasePool pool;
  if (!encoder_) begin();
  api().set_pipeline(encoder_.get(), callee.pipeline.state.get());
  bind(callee, places);
  bool is_whole = true;
  for (int axis = 0; axis < 3; ++axis) {
    is_whole &= sizes.total_threads[axis] % sizes.group_size[axis] == 0;
  }
  if (is_whole) {
    api().dispatch_groups(encoder_.get(), size_of(sizes.groups()), size_of(sizes.group_size));
  } else {
    api().dispatch_threads(encoder_.get(), size_of(sizes.total_threads), size_of(sizes.group_size));
  }
  if (++dispatches_ == max_dispatches) commit();
}

void Commands::commit() {
  if (!encoder_) return;
  const AutoreleasePool pool;
  api().end_encoding(std::exchange(encoder_, {}).get());
  ticket_ = queue_.commit(std::exchange(command_buffer_, {}).get(), kernel_, outcome_);
  dispatches_ = 0;
  for (const std::shared_ptr<Buffer>& buffer : buffers_) buffer->note_use(ticket_);
  if (outbox_) outbox_->note_use(ticket_);
}

void Commands::wait(const std::function<void()>& poll) {
  commit();
  queue_.wait(ticket_, poll);
  queue_.throw_if_failed(outcome_);
}

}  // namespace crosswarp::apple
