// The stand-in's allocations, copies and fills.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "nvidia/stand_in/machine.hpp"

using namespace crosswarp::stand_in;

namespace {

constexpr Address first_address = 0x00c0'0000'0000'0000;  // No host can follow these.
constexpr Address gap = 1 << 20;
constexpr std::uint64_t max_poisoned_bytes = 1 << 20;

std::uint64_t free_bytes(const Card& card) {
  return card.memory_bytes - card.used_bytes - card.idle_pool_bytes;
}

/// A pool's idle memory is one piece, which a larger allocation cannot use until it is trimmed.
Result allocate(Address* address, std::uint64_t bytes, bool is_pooled) {
  static Address next = first_address;
  Card& card = current_card();
  require(bytes > 0, "some bytes are asked for");
  if (is_pooled && bytes <= card.idle_pool_bytes) card.idle_pool_bytes -= bytes;
  if (bytes > free_bytes(card)) return error_out_of_memory;
  const std::shared_ptr<std::byte> data(static_cast<std::byte*>(std::malloc(bytes)), std::free);
  if (!data) return error_out_of_memory;
  std::memset(data.get(), 0xcd, std::min(bytes, max_poisoned_bytes));
  card.used_bytes += bytes;
  *address = next + 256;  // The driver promises no more alignment than this.
  next += (bytes / gap + 2) * gap;
  machine().blocks[*address] = {data, bytes, &card, is_pooled, !is_pooled};
  return success;
}

void mark_freed(Address address, bool is_pooled) {
  const auto found = machine().blocks.find(address);
  require(found != machine().blocks.end() && !found->second.is_freed, "the memory is allocated");
  require(found->second.card == &current_card(), "the memory is the current context's");
  require(found->second.is_pooled == is_pooled, "memory is freed as it was allocated");
  found->second.is_freed = true;
}

void release(Address address) {
  const Block block = machine().blocks.extract(address).mapped();
  block.card->used_bytes -= block.bytes;
  if (block.is_pooled) block.card->idle_pool_bytes += block.bytes;
}

std::byte* bytes_at(const Card& card, Address address, std::uint64_t bytes) {
  const auto [start, size, data] = machine().reachable(card, address);
  require(data && bytes <= start + size - address,
          "a copy or fill stays inside memory of its card that exists when it runs");
  return data + (address - start);
}

Result queue(std::string_view symbol, StreamHandle handle,
             const std::function<void(const Card&)>& work) {
  return call(symbol, Needs::context, [&] {
    Stream& stream = stream_of(handle);
    stream.add([work, card = stream.card] { work(*card); });
    return success;
  });
}

template <class T>
Result fill(std::string_view symbol, Address to, T value, std::size_t count, StreamHandle stream) {
  return queue(symbol, stream, [=](const Card& card) {
    require(to % sizeof(T) == 0, "a fill is aligned");
    std::fill_n(reinterpret_cast<T*>(bytes_at(card, to, count * sizeof(T))), count, value);
  });
}

void require_own_pool(Pool pool) {
  require(reinterpret_cast<Card*>(pool) == &current_card(), "the pool is the current card's");
}

}  // namespace

DRIVER_FUNCTION cuMemPoolCreate(Pool* pool, const PoolProperties* properties) {
  return call(__func__, Needs::context, [&] {
    Card& card = current_card();
    require(card.attribute(card_has_pools), "the card has pools");
    require(properties->allocation_type == pool_is_pinned && properties->handle_types == 0 &&
                properties->location_type == pool_is_on_card &&
                properties->location == card.ordinal && properties->zeros == PoolProperties().zeros,
            "the properties describe the current card");
    *pool = reinterpret_cast<Pool>(&card);
    return success;
  });
}

DRIVER_FUNCTION cuMemPoolSetAttribute(Pool pool, int which, void* value) {
  return call(__func__, Needs::context, [&] {
    require_own_pool(pool);
    require(which == pool_release_threshold && value, "the stand-in knows the attribute");
    return success;
  });
}

DRIVER_FUNCTION cuMemPoolTrimTo(Pool pool, std::size_t kept_bytes) {
  return call(__func__, Needs::context, [&] {
    require_own_pool(pool);
    current_card().idle_pool_bytes =
        std::min<std::uint64_t>(current_card().idle_pool_bytes, kept_bytes);
    return success;
  });
}

DRIVER_FUNCTION cuMemAllocFromPoolAsync(Address* address, std::size_t bytes, Pool pool,
                                        StreamHandle stream) {
  return call(__func__, Needs::context, [&] {
    require_own_pool(pool);
    const Result result = allocate(address, bytes, true);
    if (result != success) return result;
    stream_of(stream).add([made = *address] { machine().blocks.at(made).exists = true; });
    return success;
  });
}

DRIVER_FUNCTION cuMemFreeAsync(Address address, StreamHandle stream) {
  return call(__func__, Needs::context, [&] {
    mark_freed(address, true);
    stream_of(stream).add([address] { release(address); });
    return success;
  });
}

DRIVER_FUNCTION cuMemAlloc_v2(Address* address, std::size_t bytes) {
  return call(__func__, Needs::context, [&] { return allocate(address, bytes, false); });
}

/// The real one "may" wait for the work that uses the memory. This one does not.
DRIVER_FUNCTION cuMemFree_v2(Address address) {
  return call(__func__, Needs::context, [&] {
    mark_freed(address, false);
    release(address);
    return success;
  });
}

DRIVER_FUNCTION cuMemHostAlloc(void** data, std::size_t bytes, unsigned /*flags*/) {
  return call(__func__, Needs::context, [&] {
    *data = std::malloc(bytes);
    return *data ? success : error_out_of_memory;
  });
}

DRIVER_FUNCTION cuMemGetInfo_v2(std::size_t* free, std::size_t* total) {
  return call(__func__, Needs::context, [&] {
    *free = free_bytes(current_card());
    *total = current_card().memory_bytes;
    return success;
  });
}

DRIVER_FUNCTION cuPointerGetAttributes(unsigned count, int* questions, void** answers,
                                       Address address) {
  return call(__func__, Needs::context, [&] {
    const auto found = machine().find(address);
    const bool is_known = found != machine().blocks.end() && !found->second.is_freed;
    const std::map<int, int> facts = {{pointer_memory_type, is_known ? memory_type_device : 0},
                                      {pointer_is_managed, 0},
                                      {pointer_card, is_known ? found->second.card->ordinal : 0}};
    for (unsigned i = 0; i < count; ++i) *static_cast<int*>(answers[i]) = facts.at(questions[i]);
    return success;
  });
}

/// Host memory is touched only when the copy runs, as pinned memory is.
DRIVER_FUNCTION cuMemcpyHtoDAsync_v2(Address to, const void* from, std::size_t bytes,
                                     StreamHandle stream) {
  return queue(__func__, stream,
               [=](const Card& card) { std::memcpy(bytes_at(card, to, bytes), from, bytes); });
}

DRIVER_FUNCTION cuMemcpyDtoHAsync_v2(void* to, Address from, std::size_t bytes,
                                     StreamHandle stream) {
  return queue(__func__, stream,
               [=](const Card& card) { std::memcpy(to, bytes_at(card, from, bytes), bytes); });
}

DRIVER_FUNCTION cuMemcpyDtoDAsync_v2(Address to, Address from, std::size_t bytes,
                                     StreamHandle stream) {
  return queue(__func__, stream, [=](const Card& card) {
    require(to + bytes <= from || from + bytes <= to, "the two sides of a copy do not overlap");
    std::memcpy(bytes_at(card, to, bytes), bytes_at(card, from, bytes), bytes);
  });
}

DRIVER_FUNCTION cuMemsetD8Async(Address to, unsigned char value, std::size_t count,
                                StreamHandle stream) {
  return fill(__func__, to, value, count, stream);
}

DRIVER_FUNCTION cuMemsetD16Async(Address to, unsigned short value, std::size_t count,
                                 StreamHandle stream) {
  return fill(__func__, to, value, count, stream);
}

DRIVER_FUNCTION cuMemsetD32Async(Address to, unsigned value, std::size_t count,
                                 StreamHandle stream) {
  return fill(__func__, to, value, count, stream);
}
