#include "runtime/cuda/card_memory.hpp"

#include <array>
#include <cstring>

#include "runtime/arithmetic.hpp"
#include "runtime/arrays/strided.hpp"
#include "runtime/cuda/strided_copy.hpp"
#include "runtime/fail.hpp"

namespace crosswarp::cuda {
namespace {

constexpr std::size_t ring_bytes = 4 << 20;
constexpr std::size_t max_ring_upload = ring_bytes / 16;

/// At each wait, the driver takes back what the pool holds unused beyond this share of the card.
constexpr std::uint64_t kept_share = 4;

}  // namespace

Pool CardMemory::pool() {
  std::call_once(pool_once_, [&] {
    const CardFacts& facts = card_.facts();
    const PoolProperties properties{.allocation_type = pool_is_pinned,
                                    .location_type = pool_is_on_card,
                                    .location = facts.ordinal};
    Pool made = nullptr;
    if (!facts.has_pools || driver().create_pool(&made, &properties) != success) return;
    std::uint64_t kept_bytes = facts.memory_bytes / kept_share;
    driver().set_pool_attribute(made, pool_release_threshold, &kept_bytes);
    pool_ = made;
  });
  return pool_;
}

std::shared_ptr<void> CardMemory::allocate(std::size_t bytes) {
  const Card::Scope scope(card_);
  // Compilers widen a load to the aligned 16 bytes around it, and an empty array needs an address.
  const std::size_t padded = round_up(std::max<std::size_t>(bytes, 1), 16);
  Address address = 0;
  const auto attempt = [&] {
    if (padded > card_.facts().memory_bytes) return error_out_of_memory;
    return pool() ? driver().allocate_in_order(&address, padded, pool_, card_.stream())
                  : driver().allocate(&address, padded);
  };
  Result result = attempt();
  if (result == error_out_of_memory && pool()) {
    card_.wait();
    card_.check(driver().trim_pool(pool_, 0), "give memory back");
    result = attempt();
  }
  if (result == error_out_of_memory) {
    std::size_t free = 0;
    std::size_t total = 0;
    card_.check(driver().get_free_memory(&free, &total), "report its memory");
    fail<Error>("out of memory: {} bytes could not be allocated on {}, which has {} free of {}",
                bytes, card_.facts().name, free, total);
  }
  card_.check(result, "allocate memory");
  return {as_pointer(address), [this](void* data) {
            clean_up(card_, [&] {
              if (pool_) return driver().free_in_order(address_of(data), card_.stream());
              card_.wait();
              return driver().free(address_of(data));
            });
          }};
}

bool CardMemory::owns(Address address) const {
  std::array<int, 3> questions = {pointer_memory_type, pointer_is_managed, pointer_card};
  int type = 0;
  int is_managed = 0;
  int ordinal = -1;
  std::array<void*, 3> answers = {&type, &is_managed, &ordinal};
  card_.check(
      driver().get_pointer_attributes(questions.size(), questions.data(), answers.data(), address),
      "look up an address");
  return is_managed != 0 || (type == memory_type_device && ordinal == card_.facts().ordinal);
}

void CardMemory::check_view(const Array& array) {
  if (array.size() == 0) return;
  const Card::Scope scope(card_);
  const Extent extent = extent_of(array);
  const Address address = address_of(array.data());
  if (owns(address - extent.before) && owns(address + extent.after - 1)) return;
  fail("the {} bytes of a view at address {} are not all in the memory of {}", extent.bytes(),
       array.data(), card_.facts().name);
}

void CardMemory::upload(const void* from, void* to, std::size_t bytes) {
  constexpr std::string_view action = "copy from the host";
  if (bytes == 0) return;
  const Card::Scope scope(card_);
  if (bytes > max_ring_upload) {
    card_.check(driver().upload(address_of(to), from, bytes, card_.stream()), action);
    return card_.wait();
  }
  const std::lock_guard lock(ring_mutex_);
  if (!ring_) card_.check(driver().allocate_pinned(&ring_, ring_bytes, 0), "pin host memory");
  if (ring_used_ + bytes > ring_bytes) {
    card_.wait();
    ring_used_ = 0;
  }
  void* pinned = std::memcpy(static_cast<std::byte*>(ring_) + ring_used_, from, bytes);
  ring_used_ += round_up(bytes, 64);
  card_.check(driver().upload(address_of(to), pinned, bytes, card_.stream()), action);
}

void CardMemory::download(const void* from, void* to, std::size_t bytes) {
  if (bytes == 0) return;
  const Card::Scope scope(card_);
  card_.check(driver().download(to, address_of(from), bytes, card_.stream()), "copy to the host");
  card_.wait();
}

void CardMemory::copy(const Array& from, const Array& to) {
  if (!from.is_row_contiguous() || !to.is_row_contiguous()) return copy_strided(from, to);
  const Card::Scope scope(card_);
  card_.check(
      driver().copy(address_of(to.data()), address_of(from.data()), from.nbytes(), card_.stream()),
      "copy an array");
}

void CardMemory::fill(const Array& to, std::uint64_t bits) {
  constexpr std::string_view action = "fill an array";
  const Card::Scope scope(card_);
  const Address address = address_of(to.data());
  const std::size_t element = size_of(to.dtype());
  const std::size_t bytes = to.nbytes();
  const auto low = static_cast<std::uint32_t>(bits);
  if (element == 1 || bits == 0) {
    card_.check(driver().fill_8(address, low, bytes, card_.stream()), action);
  } else if (element == 2 && address % 2 == 0) {
    card_.check(driver().fill_16(address, low, bytes / 2, card_.stream()), action);
  } else if ((element == 4 || (element == 8 && bits >> 32 == low)) && address % 4 == 0) {
    card_.check(driver().fill_32(address, low, bytes / 4, card_.stream()), action);
  } else {
    // The driver has no wider fill, so the filled part is doubled until it is the whole.
    upload(&bits, to.data(), element);
    for (std::size_t done = element; done < bytes; done *= 2) {
      card_.check(
          driver().copy(address + done, address, std::min(done, bytes - done), card_.stream()),
          action);
    }
  }
}

DeviceMemory::Stream CardMemory::stream() {
  const Card::Scope scope(card_);
  return address_of(card_.stream());
}

}  // namespace crosswarp::cuda
