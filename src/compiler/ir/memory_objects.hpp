// Which buffer, group array or private array an access touches.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/Instructions.h>

namespace crosswarp::ir {

/// The pointer operand of a load, store or atomic; null for any other instruction.
llvm::Use* address_operand(llvm::Instruction& instruction);

/// The type that a load, store or atomic moves.
llvm::Type* accessed_type(const llvm::Instruction& access);
std::uint32_t accessed_bytes(const llvm::Instruction& access);

/// The one argument, global or alloca that `pointer` is derived from; null if that is not certain.
llvm::Value* object_of(llvm::Value* pointer);

/// Whether `pointer` may be derived from an address that was read from a buffer or an argument.
bool is_from_device_memory(const llvm::Value* pointer);

struct ObjectUses {
  llvm::SmallVector<llvm::Instruction*> accesses;
  bool escapes = false;  ///< The pointer is stored or made an integer: there may be other accesses.
};

ObjectUses uses_of(llvm::Value& object);

/// Whether `object` is a group array or a `threadgroup` parameter.
bool is_group_memory(const llvm::Value& object);

struct ArrayFacts {
  std::string name;  ///< As in the source; empty if that is not known.
  std::uint64_t bytes;
  std::uint32_t element_bytes;
};

/// Of a global or an alloca.
ArrayFacts facts_of_array(const llvm::Value& array);

/// The globals of one address space that the module still uses.
llvm::SmallVector<llvm::GlobalVariable*> arrays_in(llvm::Module& module, unsigned space);

/// A prefetch is no access: it may have any address, and a back end may drop it.
bool is_prefetch(const llvm::Value& value);

}  // namespace crosswarp::ir
