#include "compiler/ir/intrinsics.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <array>

namespace crosswarp::ir {
namespace {

constexpr llvm::StringLiteral prefix = "__cw_";

struct Description {
  llvm::StringLiteral name;
  Intrinsic kind;
  unsigned arguments;
};

constexpr std::array<Description, 21> descriptions{{
    {"global_id", Intrinsic::global_id, 1},
    {"local_id", Intrinsic::local_id, 1},
    {"local_index", Intrinsic::local_index, 0},
    {"lane", Intrinsic::lane, 0},
    {"warp", Intrinsic::warp, 0},
    {"group_id", Intrinsic::group_id, 1},
    {"group_count", Intrinsic::group_count, 1},
    {"group_size", Intrinsic::group_size, 1},
    {"launch_group_size", Intrinsic::launch_group_size, 1},
    {"total_threads", Intrinsic::total_threads, 1},
    {"send", Intrinsic::send, 1},
    {"check", Intrinsic::check, 1},
    {"barrier", Intrinsic::barrier, 0},
    {"yield", Intrinsic::yield, 0},
    {"warp_barrier", Intrinsic::warp_barrier, 0},
    {"opaque_zero", Intrinsic::opaque_zero, 0},
    {"ballot", Intrinsic::ballot, 1},
    {"shuffle", Intrinsic::shuffle, 2},
    {"reduce", Intrinsic::reduce, 2},
    {"scan", Intrinsic::scan, 2},
    {"exclusive_scan", Intrinsic::exclusive_scan, 2},
}};

const Description& describe(Intrinsic kind) {
  return *llvm::find_if(descriptions, [&](const Description& each) { return each.kind == kind; });
}

bool is_overloaded(Intrinsic kind) { return kind >= Intrinsic::reduce; }

Intrinsic intrinsic_named(llvm::StringRef name) {
  if (!name.consume_front(prefix)) return Intrinsic::none;
  const bool typed =
      name.consume_back("_i32") || name.consume_back("_i64") || name.consume_back("_f32");
  for (const Description& each : descriptions) {
    if (each.name == name && typed == is_overloaded(each.kind)) return each.kind;
  }
  return Intrinsic::none;
}

llvm::FunctionType* type_of(Intrinsic kind, llvm::Type* value_type) {
  llvm::LLVMContext& context = value_type->getContext();
  llvm::Type* word = llvm::Type::getInt32Ty(context);
  if (is_overloaded(kind)) return llvm::FunctionType::get(value_type, {word, value_type}, false);
  const bool returns_nothing = kind >= Intrinsic::barrier && kind <= Intrinsic::warp_barrier;
  const llvm::SmallVector<llvm::Type*, 2> arguments(describe(kind).arguments, word);
  return llvm::FunctionType::get(returns_nothing ? llvm::Type::getVoidTy(context) : word, arguments,
                                 kind == Intrinsic::send || kind == Intrinsic::check);
}

void annotate(llvm::Function& function, Intrinsic kind) {
  function.setAttributes({});
  function.setDoesNotThrow();
  function.setWillReturn();
  if (is_position(kind)) {
    function.setDoesNotAccessMemory();
    function.setSpeculatable();
    return;
  }
  function.setConvergent();
  function.addFnAttr(llvm::Attribute::NoMerge);
  // The set of active lanes is hidden state: two equal calls are not the same value.
  if (kind >= Intrinsic::opaque_zero || kind == Intrinsic::send) {
    function.setOnlyAccessesInaccessibleMemory();
  }
}

std::uint64_t first_argument(const llvm::CallInst& call) {
  return llvm::cast<llvm::ConstantInt>(call.getArgOperand(0))->getZExtValue();
}

}  // namespace

Intrinsic intrinsic_called(const llvm::Value& value) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
  const llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee && callee->isDeclaration() ? intrinsic_named(callee->getName()) : Intrinsic::none;
}

bool is_well_formed(const llvm::CallInst& call) {
  const Intrinsic kind = intrinsic_called(call);
  // Their sites must be ones that we made.
  if (kind == Intrinsic::send || kind == Intrinsic::check) return false;
  llvm::Type* result = call.getType();
  if (is_overloaded(kind) && !result->isFloatTy() && !result->isIntegerTy()) return false;
  if (call.getFunctionType() != type_of(kind, result)) return false;
  if (!is_overloaded(kind) && (!is_position(kind) || call.arg_empty())) return true;
  if (!llvm::isa<llvm::ConstantInt>(call.getArgOperand(0))) return false;
  if (is_position(kind)) return first_argument(call) < 3;
  return first_argument(call) <=
         static_cast<unsigned>(result->isFloatTy() ? WarpOp::max : WarpOp::bit_xor);
}

unsigned axis_of(const llvm::CallInst& call) { return first_argument(call); }

WarpOp operation_of(const llvm::CallInst& call) {
  return static_cast<WarpOp>(first_argument(call));
}

llvm::Function& declare(llvm::Module& module, Intrinsic kind) {
  llvm::FunctionCallee callee = module.getOrInsertFunction(
      (prefix + describe(kind).name + (is_overloaded(kind) ? "_i32" : "")).str(),
      type_of(kind, llvm::Type::getInt32Ty(module.getContext())));
  auto& function = *llvm::cast<llvm::Function>(callee.getCallee());
  annotate(function, kind);
  return function;
}

void annotate_intrinsics(llvm::Module& module) {
  for (llvm::Function& function : module) {
    const Intrinsic kind = intrinsic_named(function.getName());
    if (kind == Intrinsic::none || !function.isDeclaration()) continue;
    annotate(function, kind);
    for (llvm::User* user : function.users()) {
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(user)) call->setAttributes({});
    }
  }
}

}  // namespace crosswarp::ir
