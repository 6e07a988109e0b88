#include "compiler/cpu/widen/access_groups.hpp"

#include "compiler/cpu/prepare/far_indices.hpp"
#include "compiler/cpu/prepare/memory_layout.hpp"
#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::Instruction;

constexpr std::size_t max_fields = 16;
constexpr std::int64_t max_field_distance = 128;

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

}  // namespace

std::int64_t element_bytes(const Instruction& access) {
  const std::uint64_t bits = access.getDataLayout().getTypeSizeInBits(ir::accessed_type(access));
  return llvm::isPowerOf2_64(bits) && bits <= 64 ? bits / 8 : 0;
}

bool is_workers_own(llvm::Value* root) {
  const llvm::Value* object = ir::object_of(root);
  return object && (ir::is_group_memory(*object) || is_private_array(object));
}

AccessGroups::AccessGroups(llvm::Function& thread, const ShapeAnalysis& analysis) {
  for (llvm::BasicBlock& block : thread) {
    llvm::SmallVector<AccessGroup*> open;
    for (Instruction& instruction : block) {
      if (!instruction.mayReadOrWriteMemory()) continue;
      AccessGroup* own = nullptr;
      if (ir::address_operand(instruction)) {
        const Address address = address_to_widen(instruction, analysis);
        const bool groupable = is_groupable(instruction, address, analysis);
        for (AccessGroup* group : open) {
          if (groupable && belongs_to(*group, instruction, address)) own = group;
        }
        if (!own) {
          own = &groups_.emplace_back(AccessGroup{{address.root, address.offset}, {}, {}});
          if (groupable) open.push_back(own);
        }
        own->members.push_back(&instruction);
        own->fields.push_back(address.constant);
        by_member_[&instruction] = own;
      }
      llvm::erase_if(open, [&](const AccessGroup* group) {
        return group != own && !can_pass(*group, instruction);
      });
    }
  }
}

}  // namespace crosswarp::cpu
