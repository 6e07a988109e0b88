#include "compiler/cpu/widen/access_groups.hpp"

#include "compiler/cpu/prepare/far_indices.hpp"
#include "compiler/cpu/prepare/memory_layout.hpp"
#include "compiler/cpu/prepare/motion.hpp"
#include "compiler/cpu/prepare/proven_loops.hpp"
#include "compiler/cpu/thread_function.hpp"
#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;

constexpr std::size_t max_fields = 16;
constexpr std::int64_t max_field_distance = 128;
// A window that is partly out of range is copied whole.
constexpr std::int64_t max_window_bytes = 1024;
constexpr std::size_t max_windows = 32;  // In a block.

bool is_groupable(const Instruction& access, const Address& address,
                  const ShapeAnalysis& analysis) {
  if (access.isAtomic() || access.isVolatile() || element_bytes(access) == 0) return false;
  if (!analysis.shape(address.root).is_uniform()) return true;
  if (!address.offset) return false;
  const Shape shape = analysis.likely_shape(address.offset);
  return !shape.has_stride(0) && !shape.has_stride(element_bytes(access));
}

bool belongs_to(const AccessGroup& group, const Instruction& access, const Address& address) {
  const Instruction& first = *group.members.front();
  return first.getOpcode() == access.getOpcode() && group.members.size() < max_fields &&
         group.address.root == address.root && group.address.offset == address.offset &&
         element_bytes(first) == element_bytes(access) &&
         !ir::accessed_type(first)->isPointerTy() && !ir::accessed_type(access)->isPointerTy() &&
         std::abs(group.fields.front() - address.constant) < max_field_distance;
}

// A likely shape is tested by what the offset is computed from, which a far test would hide.
Address address_to_widen(Instruction& access, const ShapeAnalysis& analysis) {
  Address address = address_of(access);
  if (address.offset && is_far_test(*address.offset) &&
      analysis.shape(address.offset).is_varying() &&
      !analysis.likely_shape(address.offset).is_varying()) {
    address.offset = llvm::cast<Instruction>(address.offset)->getOperand(0);
  }
  return address;
}

bool is_apart_from_all(const llvm::Value* object) {
  const auto* buffer = llvm::dyn_cast<llvm::Argument>(object);
  return !buffer || buffer->hasNoAliasAttr() || ir::is_group_memory(*buffer);
}

bool may_overlap(llvm::Value* a, llvm::Value* b) {
  const llvm::Value* first = ir::object_of(a);
  const llvm::Value* second = ir::object_of(b);
  if (!first || !second || first == second) return true;
  return !is_apart_from_all(first) && !is_apart_from_all(second);
}

// Whether the group's accesses may move past `instruction`.
bool can_pass(const AccessGroup& group, Instruction& instruction) {
  if (!ir::address_operand(instruction)) {
    return !instruction.mayReadOrWriteMemory() ||
           ir::intrinsic_called(instruction) >= ir::Intrinsic::ballot;
  }
  if (instruction.isAtomic() || instruction.isVolatile()) return false;
  if (llvm::isa<llvm::LoadInst>(instruction) && llvm::isa<llvm::LoadInst>(group.members.front())) {
    return true;
  }
  return !may_overlap(group.address.root, address_of(instruction).root);
}

// A group that may still get members.
class OpenGroup {
 public:
  explicit OpenGroup(AccessGroup& group) : group(&group) {}

  bool takes(const Instruction& access, const Address& address) const {
    return belongs_to(*group, access, address) && !overlaps(passed_stores_, address.constant);
  }

  /// False if the group must end before `instruction`.
  bool pass(Instruction& instruction, const ShapeAnalysis& analysis) {
    if (can_pass(*group, instruction)) return true;
    // As in `x[4 * i + k] *= 2`. Only through group memory may lanes see each other's fields.
    const llvm::Value* object = ir::object_of(group->address.root);
    if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) || instruction.isAtomic() ||
        instruction.isVolatile() || !object || ir::is_group_memory(*object)) {
      return false;
    }
    const Address address = address_to_widen(instruction, analysis);
    const Instruction& first = *group->members.front();
    if (address.root != group->address.root || address.offset != group->address.offset ||
        element_bytes(instruction) != element_bytes(first)) {
      return false;
    }
    if (llvm::isa<llvm::StoreInst>(first)) return !overlaps(group->fields, address.constant);
    passed_stores_.push_back(address.constant);
    return true;
  }

  AccessGroup* group;

 private:
  bool overlaps(llvm::ArrayRef<std::int64_t> fields, std::int64_t field) const {
    const std::int64_t bytes = element_bytes(*group->members.front());
    return llvm::any_of(fields, [&](std::int64_t each) { return std::abs(each - field) < bytes; });
  }

  llvm::SmallVector<std::int64_t> passed_stores_;
};

std::pair<std::int64_t, std::int64_t> extent_of(const AccessGroup& group) {
  const auto [low, high] = std::ranges::minmax(group.fields);
  return {low, high + ir::accessed_bytes(*group.members.front())};
}

bool is_surely_within(const AccessGroup& group, const Ranges& ranges) {
  if (llvm::all_of(llvm::make_pointee_range(group.members), is_proven_within)) return true;
  const auto [root, offset, constant] = group.address;
  const llvm::Function& thread = *group.place()->getFunction();
  if (root == context(thread, Context::sizes) || root == context(thread, Context::buffers)) {
    return true;
  }
  if (!llvm::isa<llvm::Argument, llvm::GlobalVariable>(root)) return false;
  const auto size = static_cast<std::int64_t>(least_bytes(root));
  const auto [start, end] = extent_of(group);
  if (!offset) return start >= 0 && end <= size;
  const llvm::ConstantRange range = ranges.of(offset);
  return range.getSignedMin().sge(-start) && range.getSignedMax().sle(size - end);
}

Shape offset_shape(const AccessGroup& group, const ShapeAnalysis& analysis) {
  return group.address.offset ? analysis.shape(group.address.offset)
                              : Shape::uniform(analysis.width());
}

bool can_share_guard(const AccessGroup& group, const ShapeAnalysis& analysis) {
  Instruction& first = *group.members.front();
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(&first);
  const Shape shape = offset_shape(group, analysis);
  if (!load || !load->isSimple() || group.is_within || shape.is_varying() ||
      element_bytes(first) == 0 || !analysis.shape(group.address.root).is_uniform() ||
      (shape.is_uniform() && store_that_updates(first))) {
    return false;
  }
  const std::int64_t limit = 2 * max_window_bytes / shape.leaders();
  return llvm::all_of(llvm::seq(shape.width), [&](unsigned lane) {
    return -limit < shape.from_leader(lane) && shape.from_leader(lane) < limit;
  });
}

// Computes the group's address before `place`, if what it reads cannot change in between.
bool prepare_to_guard_at(Instruction& place, const AccessGroup& group) {
  Inside inside;
  for (Instruction* between = &place; between != group.place(); between = between->getNextNode()) {
    if (!can_pass(group, *between)) return false;
    inside.insert(between);
  }
  if (!llvm::isa<llvm::Argument, llvm::GlobalVariable>(group.address.root) ||
      !can_compute_first(group.address.offset, inside)) {
    return false;
  }
  compute_before(group.address.offset, place, inside);
  return true;
}

}  // namespace

std::int64_t element_bytes(const Instruction& access) {
  const std::uint64_t bits = access.getDataLayout().getTypeSizeInBits(ir::accessed_type(access));
  return llvm::isPowerOf2_64(bits) && bits <= 64 ? bits / 8 : 0;
}

bool is_gather(Instruction& access, const ShapeAnalysis& analysis) {
  const llvm::Use* address = ir::address_operand(access);
  if (!address || !analysis.shape(*address).is_varying()) return false;
  const llvm::Value* offset = address_of(access).offset;
  return !offset || analysis.likely_shape(offset).is_varying();
}

bool is_workers_own(llvm::Value* root) {
  const llvm::Value* object = ir::object_of(root);
  return object && (ir::is_group_memory(*object) || is_private_array(object));
}

Instruction* store_that_updates(Instruction& load) {
  constexpr int max_distance = 16;
  Instruction* next = load.getNextNode();
  for (int distance = 0; next && distance < max_distance; ++distance, next = next->getNextNode()) {
    if (!next->mayHaveSideEffects()) continue;
    const bool updates = llvm::isa<llvm::StoreInst>(next) &&
                         next->getOperand(1) == load.getOperand(0) &&
                         ir::accessed_bytes(*next) == ir::accessed_bytes(load);
    return updates ? next : nullptr;
  }
  return nullptr;
}

std::uint64_t least_bytes(const llvm::Value* object) {
  if (const auto* array = llvm::dyn_cast<llvm::GlobalVariable>(object)) {
    return array->getDataLayout().getTypeAllocSize(array->getValueType());
  }
  return llvm::cast<llvm::Argument>(object)->getDereferenceableBytes();
}

AccessGroups::AccessGroups(llvm::Function& thread, const ShapeAnalysis& analysis,
                           const Ranges& ranges) {
  for (llvm::BasicBlock& block : thread) group_accesses(block, analysis);
  for (AccessGroup& group : groups_) group.is_within = is_surely_within(group, ranges);
  for (llvm::BasicBlock& block : thread) open_windows(block, analysis);
}

void AccessGroups::group_accesses(llvm::BasicBlock& block, const ShapeAnalysis& analysis) {
  llvm::SmallVector<OpenGroup> open;
  for (Instruction& instruction : block) {
    if (!instruction.mayReadOrWriteMemory()) continue;
    AccessGroup* own = nullptr;
    if (ir::address_operand(instruction)) {
      const Address address = address_to_widen(instruction, analysis);
      const bool groupable = is_groupable(instruction, address, analysis);
      for (const OpenGroup& each : open) {
        if (groupable && each.takes(instruction, address)) own = each.group;
      }
      if (!own) {
        own = &groups_.emplace_back(AccessGroup{{address.root, address.offset}, {}, {}});
        if (groupable) open.emplace_back(*own);
      }
      own->members.push_back(&instruction);
      own->fields.push_back(address.constant);
      by_member_[&instruction] = own;
    }
    llvm::erase_if(open, [&](OpenGroup& each) {
      return each.group != own && !each.pass(instruction, analysis);
    });
  }
}

void AccessGroups::open_windows(llvm::BasicBlock& block, const ShapeAnalysis& analysis) {
  const std::size_t first_window = windows_.size();
  llvm::SmallVector<ReadWindow*> open;
  ReadWindow* leader = nullptr;
  for (Instruction& instruction : block) {
    if (!instruction.mayReadOrWriteMemory()) continue;
    llvm::erase_if(open,
                   [&](ReadWindow* window) { return !can_pass(*window->first, instruction); });
    AccessGroup* group = by_member_.lookup(&instruction);
    if (!group || group->place() != &instruction || !can_share_guard(*group, analysis)) continue;
    const auto [start, end] = extent_of(*group);
    const auto* near = llvm::find_if(open, [&](const ReadWindow* window) {
      const Address& address = window->first->address;
      return address.root == group->address.root && address.offset == group->address.offset &&
             std::max(end, window->end) - std::min(start, window->start) <= max_window_bytes;
    });
    if (near != open.end()) {
      by_member_[(*near)->first->place()]->window = group->window = *near;
      (*near)->start = std::min((*near)->start, start);
      (*near)->end = std::max((*near)->end, end);
    } else if (windows_.size() - first_window < max_windows) {
      ReadWindow& window =
          *open.emplace_back(&windows_.emplace_back(ReadWindow{group, start, end}));
      if (leader && prepare_to_guard_at(*leader->first->place(), *group)) {
        leader->followers.push_back(&window);
        window.follows = true;
        by_member_[leader->first->place()]->window = leader;
        group->window = &window;
      } else {
        leader = &window;
      }
    }
  }
  std::int64_t slot = 0;
  for (ReadWindow& window : llvm::drop_begin(windows_, first_window)) {
    if (!window.first->window) continue;
    const Shape shape = offset_shape(*window.first, analysis);
    for (unsigned segment = 0; segment < shape.leaders(); ++segment) {
      const auto [least, greatest] = shape.extremes(segment);
      const std::int64_t bytes = greatest - least + window.end - window.start;
      window.parts.push_back({least + window.start, bytes, slot});
      slot += static_cast<std::int64_t>(llvm::alignTo(bytes, 8));
    }
  }
}

}  // namespace crosswarp::cpu
