#include "compiler/ptx/parameters.hpp"

#include <llvm/IR/Module.h>

#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"
#include "compiler/ir/refusal.hpp"
#include "compiler/ptx/memory.hpp"

namespace crosswarp::ptx {
namespace {

using llvm::Value;

constexpr std::uint64_t max_static_shared_bytes = 48 << 10;

// Parameter space has no generic addresses, so each use must be traced to a load.
bool is_only_loaded(const Value& pointer) {
  return llvm::all_of(pointer.users(), [](const llvm::User* user) {
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(user)) return load->isSimple();
    return llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst>(user) &&
           is_only_loaded(*user);
  });
}

// The same loads, from a pointer of another address space.
void load_from(Value& pointer, Value* replacement) {
  for (llvm::User* user : llvm::make_early_inc_range(pointer.users())) {
    auto* instruction = llvm::cast<llvm::Instruction>(user);
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(instruction)) {
      load->setOperand(0, replacement);
      mark_unchanging(*load);
      continue;
    }
    Value* derived = replacement;
    if (auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(instruction)) {
      derived =
          llvm::IRBuilder<>(element).CreateGEP(element->getSourceElementType(), replacement,
                                               llvm::to_vector_of<Value*>(element->indices()));
    }
    load_from(*instruction, derived);
    instruction->eraseFromParent();
  }
}

bool is_accumulator(const KernelTraits& traits, unsigned parameter) {
  return llvm::any_of(traits.accumulators,
                      [&](const Accumulator& each) { return each.parameter == parameter; });
}

}  // namespace

Value* BlockReader::read(llvm::Type* type, std::uint64_t offset) const {
  llvm::LoadInst* load = builder.CreateAlignedLoad(
      type, builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), block, offset),
      llvm::commonAlignment(llvm::Align(parameter_alignment), offset));
  mark_unchanging(*load);
  return load;
}

Value* BlockReader::address(std::uint64_t offset) const {
  return read(builder.getPtrTy(ir::device_space), offset);
}

void lay_out_parameters(llvm::Function& kernel, const LoweredKernel& lowered,
                        const Variant& variant, Image& image) {
  std::uint64_t end = sizeof(Header);
  if (variant.guarded) end += sizeof(GuardWords) + kernel.arg_size() * sizeof(GuardedExtent);
  const auto place = [&](Passing passing, std::uint64_t bytes, std::uint64_t alignment) {
    const std::uint64_t offset = llvm::alignTo(end, alignment);
    end = offset + bytes;
    image.slots.push_back({passing, static_cast<std::uint32_t>(offset)});
  };
  for (const llvm::Argument& argument : kernel.args()) {
    const Parameter& parameter = lowered.signature.parameters[argument.getArgNo()];
    const std::uint64_t room_for_others =
        (kernel.arg_size() - argument.getArgNo()) * sizeof(Table) + parameter_alignment;
    if (parameter.kind == ParameterKind::group_memory) {
      place(Passing::group_memory, 4, 4);
    } else if (image.strides_over_groups && is_accumulator(lowered.traits, argument.getArgNo())) {
      place(Passing::table, sizeof(Table), alignof(Table));
    } else if (parameter.kind == ParameterKind::value && variant.inline_values &&
               !parameter.written && parameter.alignment <= parameter_alignment &&
               end + parameter.element_bytes + room_for_others <= max_parameter_bytes &&
               is_only_loaded(argument)) {
      place(Passing::bytes, parameter.element_bytes, parameter.alignment);
    } else {
      place(Passing::address, 8, 8);
    }
  }
  image.parameter_bytes = llvm::alignTo(end, parameter_alignment);
  if (variant.guarded && image.parameter_bytes > max_parameter_bytes) {
    ir::refuse(kernel, "it has too many parameters for guards on a card; check it on the CPU");
  }
}

llvm::Constant* dynamic_shared_memory(llvm::Module& module) {
  constexpr const char* name = "cw_shared";
  if (llvm::GlobalVariable* known = module.getNamedGlobal(name)) return known;
  auto* memory = new llvm::GlobalVariable(
      module, llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()), 0), false,
      llvm::GlobalValue::ExternalLinkage, nullptr, name, nullptr, llvm::GlobalValue::NotThreadLocal,
      ir::group_space);
  memory->setAlignment(llvm::Align(shared_alignment));
  return memory;
}

std::uint32_t move_large_group_arrays(llvm::Module& module) {
  const llvm::DataLayout& layout = module.getDataLayout();
  llvm::SmallVector<std::pair<llvm::GlobalVariable*, std::uint64_t>> offsets;
  std::uint64_t end = 0;
  for (llvm::GlobalVariable* array : ir::arrays_in(module, ir::group_space)) {
    const std::uint64_t bytes = layout.getTypeAllocSize(array->getValueType());
    array->setInitializer(llvm::UndefValue::get(array->getValueType()));
    // Kernels cast their tiles to vectors without asking for the alignment.
    array->setAlignment(std::max(layout.getPreferredAlign(array),
                                 llvm::Align(bytes >= shared_alignment ? shared_alignment : 4)));
    offsets.emplace_back(array, llvm::alignTo(end, *array->getAlign()));
    end = offsets.back().second + bytes;
  }
  // The assembler chooses their order, and so their padding.
  if (offsets.size() <= 1 ? end <= max_static_shared_bytes
                          : end + offsets.size() * shared_alignment <= max_static_shared_bytes) {
    return 0;
  }
  auto* memory = llvm::cast<llvm::GlobalVariable>(dynamic_shared_memory(module));
  llvm::IRBuilder<> builder(module.getContext());
  for (const auto& [array, offset] : offsets) {
    memory->setAlignment(std::max(*memory->getAlign(), *array->getAlign()));
    array->replaceAllUsesWith(builder.CreatePtrAdd(memory, builder.getInt64(offset)));
    array->eraseFromParent();
  }
  return end;
}

void bind_parameters(llvm::Function& kernel, const Signature& signature, const Image& image,
                     const BlockReader& reader) {
  llvm::IRBuilder<>& builder = reader.builder;
  bool is_first_shared = !image.strides_over_groups;
  for (llvm::Argument& argument : kernel.args()) {
    const Slot& slot = image.slots[argument.getArgNo()];
    std::uint32_t alignment = signature.parameters[argument.getArgNo()].alignment;
    if (slot.passing == Passing::bytes) {
      load_from(argument,
                builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), reader.block, slot.offset));
      continue;
    }
    Value* pointer = nullptr;
    if (slot.passing == Passing::group_memory) {
      alignment = std::max(alignment, shared_alignment);
      auto* memory = llvm::cast<llvm::GlobalVariable>(dynamic_shared_memory(*kernel.getParent()));
      memory->setAlignment(std::max(*memory->getAlign(), llvm::Align(alignment)));
      Value* offset = std::exchange(is_first_shared, false)
                          ? builder.getInt32(llvm::alignTo(image.shared_bytes, alignment))
                          : builder.CreateAnd(reader.word(slot.offset), -alignment);
      pointer = builder.CreatePtrAdd(memory, builder.CreateZExt(offset, builder.getInt64Ty()));
    } else {
      pointer = reader.address(slot.offset);
      llvm::cast<llvm::LoadInst>(pointer)->setMetadata(
          llvm::LLVMContext::MD_align,
          llvm::MDNode::get(builder.getContext(),
                            llvm::ConstantAsMetadata::get(builder.getInt64(alignment))));
    }
    argument.replaceAllUsesWith(builder.CreateAddrSpaceCast(pointer, argument.getType()));
  }
}

}  // namespace crosswarp::ptx
