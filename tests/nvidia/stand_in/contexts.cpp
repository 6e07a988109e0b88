// The stand-in's cards, contexts, streams and events.
#include <pthread.h>

#include <chrono>
#include <cstdio>

#include "nvidia/stand_in/machine.hpp"

using namespace crosswarp::stand_in;

namespace {

// A handle is not its ordinal, so that mixing the two up shows.
constexpr int first_handle = 100;

struct Recorded {
  Card* card;
  std::vector<Stream::Mark> marks{};
  std::chrono::steady_clock::time_point time{};
};

Card& card_of(int handle) {
  const auto index = static_cast<std::size_t>(handle - first_handle);
  require(index < machine().cards.size(), "the card came from cuDeviceGet");
  return machine().cards[index];
}

template <class T>
Result give(T* to, T value) {
  *to = value;
  return success;
}

Result finish(Stream& stream) {
  stream.add([] {});
  Stream::finish(stream.mark());
  return stream.card->fault;
}

const char* name_of(Result result) {
#define CROSSWARP_NAME(ours, theirs, value) \
  if (result == (value) && std::string_view(#theirs).starts_with("CUDA_")) return #theirs;
  CROSSWARP_DRIVER_CONSTANTS(CROSSWARP_NAME)
#undef CROSSWARP_NAME
  return nullptr;
}

}  // namespace

DRIVER_FUNCTION cuDriverGetVersion(int* version) {
  return give(version, setting("STAND_IN_VERSION", 13'000));
}

DRIVER_FUNCTION cuGetErrorName(Result result, const char** name) {
  *name = name_of(result);
  return *name ? success : error_invalid_value;
}

DRIVER_FUNCTION cuGetErrorString(Result result, const char** text) {
  *text = name_of(result) ? "the stand-in failed" : nullptr;
  return *text ? success : error_invalid_value;
}

DRIVER_FUNCTION cuInit(unsigned flags) {
  return call(__func__, Needs::nothing, [&] {
    require(flags == 0, "the flags are 0");
    const Result result = machine().cards.empty() ? error_no_card : setting("STAND_IN_INIT", 0);
    machine().is_initialised = result == success;
    if (result == success) pthread_atfork(nullptr, nullptr, [] { machine().is_forked = true; });
    return result;
  });
}

DRIVER_FUNCTION cuDeviceGetCount(int* count) {
  return call(__func__, Needs::init, [&] { return give<int>(count, machine().cards.size()); });
}

DRIVER_FUNCTION cuDeviceGet(int* handle, int ordinal) {
  return call(__func__, Needs::init,
              [&] { return give(handle, first_handle + card_of(first_handle + ordinal).ordinal); });
}

DRIVER_FUNCTION cuDeviceGetName(char* name, int bytes, int handle) {
  return call(__func__, Needs::init, [&] {
    std::snprintf(name, bytes, "Stand-in for sm_%d (not a GPU)", card_of(handle).architecture);
    return success;
  });
}

DRIVER_FUNCTION cuDeviceTotalMem_v2(std::size_t* bytes, int handle) {
  return call(__func__, Needs::init,
              [&] { return give<std::size_t>(bytes, card_of(handle).memory_bytes); });
}

DRIVER_FUNCTION cuDeviceGetAttribute(int* value, int which, int handle) {
  return call(__func__, Needs::init, [&] { return give(value, card_of(handle).attribute(which)); });
}

DRIVER_FUNCTION cuDevicePrimaryCtxRetain(Context* context, int handle) {
  return call(__func__, Needs::init, [&] {
    card_of(handle).is_retained = true;
    return give(context, reinterpret_cast<Context>(&card_of(handle)));
  });
}

DRIVER_FUNCTION cuCtxGetCurrent(Context* context) {
  return call(__func__, Needs::init, [&] {
    Card* current = context_stack().empty() ? nullptr : &current_card();
    return give(context, reinterpret_cast<Context>(current));
  });
}

DRIVER_FUNCTION cuCtxPushCurrent_v2(Context context) {
  return call(__func__, Needs::init, [&] {
    auto* card = reinterpret_cast<Card*>(context);
    require(card && card->is_retained, "the context was retained");
    context_stack().push_back(card);
    return success;
  });
}

DRIVER_FUNCTION cuCtxPopCurrent_v2(Context* context) {
  return call(__func__, Needs::init, [&] {
    *context = reinterpret_cast<Context>(&current_card());
    context_stack().pop_back();
    return success;
  });
}

DRIVER_FUNCTION cuCtxSynchronize() {
  return call(__func__, Needs::context, [] {
    current_card().finish();
    return current_card().fault;
  });
}

DRIVER_FUNCTION cuStreamCreate(StreamHandle* stream, unsigned flags) {
  return call(__func__, Needs::context, [&] {
    Card& card = current_card();
    card.streams.push_back({.card = &card, .is_blocking = flags == stream_is_blocking});
    return give(stream, reinterpret_cast<StreamHandle>(&card.streams.back()));
  });
}

DRIVER_FUNCTION cuStreamSynchronize(StreamHandle stream) {
  return call(__func__, Needs::context, [&] { return finish(stream_of(stream)); });
}

/// Each query lets one more piece of work run.
DRIVER_FUNCTION cuStreamQuery(StreamHandle handle) {
  return call(__func__, Needs::context, [&] {
    Stream& stream = stream_of(handle);
    if (stream.queue.empty()) return success;
    Stream::finish({&stream, stream.done + 1});
    return error_not_ready;
  });
}

DRIVER_FUNCTION cuStreamIsCapturing(StreamHandle stream, int* status) {
  return call(__func__, Needs::context, [&] {
    stream_of(stream);
    return give(status, setting("STAND_IN_CAPTURING", stream_not_capturing));
  });
}

DRIVER_FUNCTION cuEventCreate(Event* event, unsigned /*flags*/) {
  return call(__func__, Needs::context, [&] {
    static auto* events = new std::deque<Recorded>;
    events->push_back({&current_card()});
    return give(event, reinterpret_cast<Event>(&events->back()));
  });
}

DRIVER_FUNCTION cuEventRecord(Event event, StreamHandle handle) {
  return call(__func__, Needs::context, [&] {
    Recorded& recorded = *reinterpret_cast<Recorded*>(event);
    Stream& stream = stream_of(handle);
    require(recorded.card == stream.card, "the event and the stream share a context");
    stream.add([&recorded] { recorded.time = std::chrono::steady_clock::now(); });
    recorded.marks = {stream.mark()};
    return success;
  });
}

DRIVER_FUNCTION cuStreamWaitEvent(StreamHandle stream, Event event, unsigned flags) {
  return call(__func__, Needs::context, [&] {
    const Recorded& recorded = *reinterpret_cast<Recorded*>(event);
    require(flags == 0 && !recorded.marks.empty(), "the event was recorded, and the flags are 0");
    stream_of(stream).add([] {}, recorded.marks);
    return success;
  });
}

/// Only the benchmark calls this. The figure is the interpreter's, and means nothing.
DRIVER_FUNCTION cuEventElapsedTime(float* milliseconds, Event start, Event end) {
  return call(__func__, Needs::context, [&] {
    const auto time_of = [](Event event) { return reinterpret_cast<Recorded*>(event)->time; };
    return give(milliseconds,
                std::chrono::duration<float, std::milli>(time_of(end) - time_of(start)).count());
  });
}
