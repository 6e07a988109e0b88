#include "compiler/cpu/widen/fetch_ahead.hpp"

#include "compiler/cpu/thread_function.hpp"
#include "compiler/cpu/widen/steps.hpp"
#include "compiler/ir/memory_objects.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;
using llvm::Value;

constexpr std::int64_t line_bytes = 64;
// What is nearer than this would be wanted before it has come.
constexpr std::int64_t least_distance = 4096;
// More places in one array are a stencil's neighbours. All but the furthest are in the cache
// already.
constexpr std::size_t max_streams = 4;

std::size_t count_streams(const AccessGroup& group) {
  llvm::SmallPtrSet<const Value*, 8> offsets;
  for (Instruction& instruction : *group.place()->getParent()) {
    if (!ir::address_operand(instruction)) continue;
    const Address address = address_of(instruction);
    if (address.root == group.address.root) offsets.insert(address.offset);
    if (offsets.size() > max_streams) break;
  }
  return offsets.size();
}

Value* distance_ahead(Lanes& lanes, const AccessGroup& group, bool is_tile) {
  const Instruction& access = *group.place();
  const llvm::Loop* loop = lanes.analysis.control().loops().getLoopFor(access.getParent());
  Value* offset = group.address.offset;
  const auto step_along = [&](unsigned axis) {
    return step_with(lanes, offset,
                     *context(*access.getFunction(), Context::group_x, axes_in(lanes.order)[axis]));
  };
  Value* step = loop ? step_in_loop(lanes, offset, *loop) : step_along(0);
  // As in the short loop that copies a tile, inside the one that goes from tile to tile.
  if (!step && loop && loop->getParentLoop())
    step = step_in_loop(lanes, offset, *loop->getParentLoop());
  if (!loop && is_zero(step)) step = step_along(1);
  if (!step || is_zero(step)) return nullptr;
  llvm::IRBuilder<>& builder = lanes.builder;
  Value* least = builder.getInt64(least_distance);
  // What follows a tile's row that closely is another row.
  return is_tile ? step : builder.CreateSelect(builder.CreateICmpULT(step, least), least, step);
}

bool shares_lines_with_an_earlier(const AccessGroup& group) {
  const AccessGroup* first = group.window ? group.window->first : &group;
  return first != &group && std::abs(first->fields.front() - group.fields.front()) < line_bytes;
}

// How far a stencil reaches beyond this access. Null unless it is the one to fetch for them all.
Value* reach_of_stencil(Lanes& lanes, const AccessGroup& group) {
  const ReadWindow* window = group.window;
  if (!window || window->first != &group || window->follows) return nullptr;
  llvm::IRBuilder<>& builder = lanes.builder;
  const auto position = [&](const AccessGroup& each) {
    return builder.CreateSExt(lanes.scalar(each.address.offset), builder.getInt64Ty());
  };
  Value* furthest = position(group);
  for (const ReadWindow* follower : window->followers) {
    const AccessGroup& other = *follower->first;
    if (other.address.root != group.address.root || !other.address.offset) continue;
    furthest = builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, furthest, position(other));
  }
  return builder.CreateSub(furthest, position(group));
}

}  // namespace

void fetch_ahead(Lanes& lanes, const AccessGroup& group, const Pattern& pattern,
                 llvm::ArrayRef<Value*> bases) {
  const std::int64_t used =
      pattern.element_bytes * pattern.shape.segment * std::ssize(group.fields);
  if (!lanes.is_full() || is_workers_own(group.address.root) || pattern.span(0).bytes > 2 * used ||
      pattern.span(0).bytes < line_bytes / 2 || shares_lines_with_an_earlier(group)) {
    return;
  }
  Value* distance = distance_ahead(lanes, group, bases.size() > 1);
  if (!distance) return;
  llvm::IRBuilder<>& builder = lanes.builder;
  if (count_streams(group) > max_streams) {
    Value* reach = reach_of_stencil(lanes, group);
    if (!reach) return;
    distance = builder.CreateAdd(distance, reach);
  }
  for (const auto& [segment, base] : llvm::enumerate(bases)) {
    const Span span = pattern.span(segment);
    Value* start = builder.CreateAddrSpaceCast(base, builder.getPtrTy());
    for (std::int64_t line = 0; line < span.bytes; line += line_bytes) {
      create_prefetch(builder, create_address(builder, {start, distance, span.start + line}));
    }
  }
}

}  // namespace crosswarp::cpu
