#include <array>

#include "ops/scatter/indices.hpp"
#include "runtime/fail.hpp"

namespace crosswarp {

using namespace ops::scatter;

ScatterPlan::ScatterPlan(const Array& refs, std::int64_t bins, const GatherOptions& options) {
  constexpr std::array<std::string_view, 1> names{"refs"};
  const Site site("ScatterPlan", options.device, options.poll, std::span(&refs, 1), names);
  if (bins < 0) fail("{}: bins must not be negative, but is {}", site.function, bins);
  const Dtype dtype = bins <= INT32_MAX ? Dtype::uint32 : Dtype::uint64;
  const Indices own{Matrix::empty(refs.size(), 1, dtype, site.device), bins};
  const Refs given = refs;
  GivenIndices indices(site, given, bins);
  indices.check(&own.list);

  const Array& memory = own.list.memory;
  State state{.refs = Array::view(memory.data(), refs.shape(), dtype,
                                  {.owner = std::make_shared<Array>(memory),
                                   .read_only = true,
                                   .device = std::string(site.device)}),
              .bins = bins,
              .is_ascending = indices.is_ascending(),
              .sorted = indices.is_ascending() ? std::nullopt : sort_if_scattered(site, own)};
  state_ = std::make_shared<const State>(std::move(state));
}

std::int64_t ScatterPlan::bins() const { return state_->bins; }
const Array& ScatterPlan::refs() const { return state_->refs; }

}  // namespace crosswarp
