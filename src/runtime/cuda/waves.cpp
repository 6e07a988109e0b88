#include "runtime/cuda/waves.hpp"

#include <algorithm>
#include <cstring>

namespace crosswarp::cuda {
namespace {

/// A larger child is worth a grid of its own.
constexpr std::uint64_t max_merged_groups = 512;
constexpr std::size_t max_merged_launches = 1 << 13;
constexpr std::size_t max_table_bytes = 16 << 20;

/// After this many launches a wave ends, so that the caller's `poll` gets its turn.
constexpr std::size_t max_queued_launches = 1 << 16;

auto kind_of(const ChildLaunch* launch) {
  return std::pair(launch->layout->member, launch->sizes.group_size);
}

}  // namespace

void Waves::run(std::span<ChildLaunch*> wave) {
  if (wave.front() == &tree_.root()) {
    queue_launch({root_.function, root_.sizes, root_.bindings, outbox_.add_sender(tree_.root()),
                  root_.strays});
    return outbox_.deliver(tree_);
  }
  // The card's one stream keeps the steps in order, so launches that send nothing need no wait.
  std::vector<ChildLaunch**> places(wave.size());
  std::ranges::transform(wave, places.begin(), [](ChildLaunch*& place) { return &place; });
  for (std::size_t queued = 0;;) {
    std::vector<ChildLaunch*> step(places.size());
    std::ranges::transform(places, step.begin(), [](ChildLaunch** place) { return *place; });
    run_step(std::move(step));
    queued += places.size();
    std::erase_if(places, [](ChildLaunch** place) {
      return !(*place)->next || !(*place)->kernel().sites.empty();
    });
    if (places.empty() || queued >= max_queued_launches) break;
    for (ChildLaunch** place : places) *place = (*place)->next;
  }
  flush();
  outbox_.deliver(tree_);
}

void Waves::run_step(std::vector<ChildLaunch*> launches) {
  std::erase_if(launches, [&](ChildLaunch* launch) {
    const std::uint64_t groups = volume(launch->sizes.groups());
    if (groups > max_merged_groups) run_alone(*launch);
    return groups == 0 || groups > max_merged_groups;
  });
  std::ranges::sort(launches, {}, kind_of);
  for (std::span<ChildLaunch* const> rest = launches; !rest.empty();) {
    const auto end = std::ranges::upper_bound(rest, kind_of(rest.front()), {}, kind_of);
    const std::size_t count = std::min<std::size_t>(end - rest.begin(), max_merged_launches);
    count == 1 ? run_alone(*rest.front()) : merge(rest.first(count));
    rest = rest.subspan(count);
  }
}

void Waves::bind(const ChildLaunch& launch) {
  bindings_.resize(launch.layout->slots.size());
  tree_.bind(launch, bindings_);
  if (launch.kernel().signature.asks_occupancy) bindings_.push_back(root_.bindings.back());
}

/// Children differ in their arguments, and each variant costs a compile, so these assume little.
ptx::Variant Waves::variant_of(const ChildLaunch& launch) const {
  ptx::Variant variant =
      ptx::variant_for(memory_.card().facts().architecture, sizes_of(launch.sizes));
  variant.inline_values = true;
  variant.guarded = root_.strays != nullptr;
  return variant;
}

void Waves::run_alone(ChildLaunch& launch) {
  flush();
  const Function& function = family_[launch.layout->member].function(variant_of(launch));
  bind(launch);
  Staging staging(memory_);
  staging.add(function.signature(), function.image(), bindings_);
  queue_launch({function, launch.sizes, bindings_, outbox_.add_sender(launch), root_.strays});
}

void Waves::merge(std::span<ChildLaunch* const> launches) {
  const ChildLaunch& first = *launches.front();
  ptx::Variant variant = variant_of(first);
  variant.merged = true;
  variant.whole_groups = std::ranges::all_of(
      launches, [&](const ChildLaunch* launch) { return variant_of(*launch).whole_groups; });
  const Function& function = family_[first.layout->member].function(variant);
  const std::size_t record_bytes = function.image().parameter_bytes;

  MergedGrid grid{.function = &function, .group_size = first.sizes.group_size};
  grid.records_offset = tables_.size();
  grid.groups_offset = grid.records_offset + launches.size() * record_bytes;
  tables_.resize(grid.groups_offset);
  Staging& staging = stagings_.emplace_back(memory_);
  for (std::uint32_t record = 0; record < launches.size(); ++record) {
    ChildLaunch& launch = *launches[record];
    bind(launch);
    staging.add(function.signature(), function.image(), bindings_);
    const std::uint64_t shared_bytes =
        fill_block(&tables_[grid.records_offset + record * record_bytes],
                   {function, launch.sizes, bindings_, outbox_.add_sender(launch), root_.strays});
    grid.shared_bytes = std::max(grid.shared_bytes, shared_bytes);
    const auto [width, height, depth] = launch.sizes.groups();
    for (std::uint32_t i = 0; i < width * height * depth; ++i, ++grid.groups) {
      const ptx::MergedGroup group{record, {i % width, i / width % height, i / width / height}};
      const auto bytes = std::as_bytes(std::span(&group, 1));
      tables_.insert(tables_.end(), bytes.begin(), bytes.end());
    }
  }
  grids_.push_back(grid);
  if (tables_.size() > max_table_bytes) flush();
}

void Waves::flush() {
  if (grids_.empty()) return;
  const std::shared_ptr<void> block = memory_.allocate(tables_.size());
  memory_.upload(tables_.data(), block.get(), tables_.size());
  const Address tables = address_of(block.get());
  for (const MergedGrid& grid : grids_) {
    ptx::MergedLaunch parameters{tables + grid.groups_offset, tables + grid.records_offset};
    grid.function->launch({grid.groups, 1, 1}, grid.group_size, grid.shared_bytes, &parameters);
  }
  grids_.clear();
  tables_.clear();
  stagings_.clear();
}

}  // namespace crosswarp::cuda
