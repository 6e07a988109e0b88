#include "compiler/ir/services/launches.hpp"

#include <fmt/core.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/ir/memory_objects.hpp"
#include "compiler/ir/refusal.hpp"
#include "core/launch_words.hpp"
#include "core/residency.hpp"

namespace crosswarp::ir {
namespace {

using llvm::Value;

// Where a launch service has its operands.
constexpr unsigned count_at = 1, size_at = 4, shared_at = 7, stream_at = 8, arguments_at = 9;

constexpr unsigned invalid_value = 1, invalid_configuration = 9;  // CUDA's numbers.
constexpr std::uint64_t max_argument_bytes = 4096;
constexpr unsigned stream_counter_bits = 20;

class LaunchLowering {
 public:
  LaunchLowering(Sender& sender, std::span<const Relative> family, std::size_t self)
      : sender_(sender),
        builder_(sender.builder),
        family_(family),
        self_(family[self]),
        error_(sender.new_variable(builder_.getInt32Ty())),
        is_unread_(sender.new_variable(builder_.getInt1Ty())),
        streams_(sender.new_variable(builder_.getInt64Ty())) {
    for (llvm::AllocaInst*& word : failed_) word = sender.new_variable(builder_.getInt64Ty());
  }

  void report_unread_errors() {
    llvm::SmallVector<llvm::Instruction*> returns;
    for (llvm::BasicBlock& block : sender_.kernel) {
      if (llvm::isa<llvm::ReturnInst>(block.getTerminator())) returns.push_back(&block.back());
    }
    for (llvm::Instruction* end : returns) {
      builder_.SetInsertPoint(end);
      sender_.when(sender_.read(is_unread_), [&] {
        Words words{sender_.thread()};
        for (llvm::AllocaInst* word : failed_) words.push_back(sender_.read(word));
        sender_.send({.kind = MessageKind::bad_launch}, words);
      });
    }
  }

  void lower(llvm::CallInst& call) {
    builder_.SetInsertPoint(&call);
    const Service kind = service_called(call);
    if (kind == Service::last_error) {
      call.replaceAllUsesWith(last_error(call.getArgOperand(0)));
    } else if (kind == Service::new_stream) {
      call.replaceAllUsesWith(new_stream());
    } else if (kind == Service::residency) {
      call.replaceAllUsesWith(residency(kernel_named(call), call.getArgOperand(1)));
    } else {
      launch(call, kind == Service::launch);
    }
    call.eraseFromParent();
  }

 private:
  std::uint32_t kernel_named(const llvm::CallInst& call) const {
    using namespace llvm::PatternMatch;
    const Value* address = call.getArgOperand(0)->stripPointerCasts();
    if (llvm::isa<llvm::ConstantPointerNull>(address)) return 0;
    std::uint64_t number = 0;
    if (!match(address, m_IntToPtr(m_ConstantInt(number))) || number - 1 >= family_.size()) {
      refuse(call,
             "this must name a kernel that is defined in the file: choosing one through a pointer "
             "is not supported; use an `if` or a template");
    }
    return number - 1;
  }

  Value* residency(std::uint32_t kernel, Value* word) {
    constexpr unsigned words = sizeof(Residency) / sizeof(std::uint32_t);
    word =
        builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, word, builder_.getInt32(words - 1));
    Value* table = sender_.kernel.getArg(sender_.kernel.arg_size() - 1);
    Value* index = sender_.word(builder_.CreateAdd(word, builder_.getInt32(kernel * words)));
    return builder_.CreateLoad(builder_.getInt32Ty(),
                               builder_.CreateGEP(builder_.getInt32Ty(), table, index));
  }

  Value* limit(std::uint32_t kernel, std::size_t offset) {
    return sender_.word(residency(kernel, builder_.getInt32(offset / sizeof(std::uint32_t))));
  }

  Value* last_error(Value* clears) {
    Value* error = sender_.read(error_);
    builder_.CreateStore(
        builder_.CreateSelect(builder_.CreateIsNull(clears), error, builder_.getInt32(0)), error_);
    builder_.CreateStore(builder_.getFalse(), is_unread_);
    return error;
  }

  // Should two streams get one number, their launches only run in a stricter order.
  Value* new_stream() {
    Value* made = sender_.read(streams_);
    builder_.CreateStore(builder_.CreateAdd(made, builder_.getInt64(1)), streams_);
    Value* first = builder_.CreateShl(sender_.thread(), stream_counter_bits);
    return builder_.CreateAdd(builder_.CreateAdd(first, made),
                              builder_.getInt64(first_named_stream));
  }

  Words header(const llvm::CallInst& call, llvm::ArrayRef<Value*> counts, Value* origin) {
    Words halves(counts);
    for (unsigned axis = 0; axis < 3; ++axis) {
      halves.push_back(sender_.word(call.getArgOperand(size_at + axis)));
    }
    Words words;
    for (unsigned low = 0; low < halves.size(); low += 2) {
      words.push_back(builder_.CreateOr(builder_.CreateShl(halves[low + 1], 32), halves[low]));
    }
    words.append({call.getArgOperand(shared_at), call.getArgOperand(stream_at), origin});
    return words;
  }

  void launch(llvm::CallInst& call, bool counts_groups) {
    const std::uint32_t child = kernel_named(call);
    const auto is_from_one_to = [&](Value* value, Value* most) {
      return builder_.CreateICmpULT(builder_.CreateSub(value, builder_.getInt64(1)), most);
    };
    Value* max_size = limit(child, offsetof(Residency, max_group_size));
    Value* fits = builder_.getTrue();
    Value* volume = builder_.getInt64(1);
    Words counts;
    Words threads;
    for (unsigned axis = 0; axis < 3; ++axis) {
      Value* size = sender_.word(call.getArgOperand(size_at + axis));
      counts.push_back(sender_.word(call.getArgOperand(count_at + axis)));
      threads.push_back(counts_groups ? builder_.CreateMul(counts.back(), size) : counts.back());
      volume = builder_.CreateMul(volume, size);
      fits = builder_.CreateAnd(is_from_one_to(size, max_size), fits);
      fits = builder_.CreateAnd(
          is_from_one_to(threads.back(), builder_.getInt64(max_threads_per_axis)), fits);
      if (counts_groups) {  // More is a negative number.
        fits =
            builder_.CreateAnd(is_from_one_to(counts.back(), builder_.getInt64(INT32_MAX)), fits);
      }
    }
    fits = builder_.CreateAnd(builder_.CreateICmpULE(volume, max_size), fits);
    Value* has_room = builder_.CreateICmpULE(call.getArgOperand(shared_at),
                                             limit(child, offsetof(Residency, free_shared_bytes)));
    Value* is_valid = builder_.CreateAnd(fits, has_room);

    const std::size_t site_number = sender_.sites.size();
    sender_.when(is_valid, [&] {
      MessageSite site{.kind = MessageKind::launch,
                       .location = location_of(call),
                       .text = counts_groups ? "groups" : "threads",
                       .child = child};
      Words words = header(call, threads, sender_.group());
      add_arguments(call, site, words);
      sender_.send_or_stop(std::move(site), words);
    });
    sender_.when(builder_.CreateNot(is_valid), [&] {
      builder_.CreateStore(builder_.CreateSelect(fits, builder_.getInt32(invalid_value),
                                                 builder_.getInt32(invalid_configuration)),
                           error_);
      builder_.CreateStore(builder_.getTrue(), is_unread_);
      const Words words = header(call, counts, builder_.getInt64(site_number));
      for (const auto& [word, variable] : llvm::zip(words, failed_)) {
        builder_.CreateStore(word, variable);
      }
    });
  }

  void add_arguments(const llvm::CallInst& call, MessageSite& site, Words& words) {
    const Relative& child = family_[site.child];
    unsigned next = arguments_at;
    std::uint64_t bytes = 0;
    for (const auto& [parameter, is_copied] :
         llvm::zip(child.signature.parameters, child.is_copied)) {
      if (parameter.kind == ParameterKind::group_memory) continue;
      if (next == call.arg_size() || !call.getArgOperand(next)->getType()->isPointerTy()) {
        refuse(call, fmt::format("the launch of '{}' gives nothing for its parameter '{}'",
                                 child.signature.name, parameter.name));
      }
      Value* pointer = call.getArgOperand(next++);
      bytes += is_copied ? parameter.element_bytes : sizeof(void*);
      if (bytes > max_argument_bytes) {
        refuse(call, fmt::format("the arguments of '{}' take more than {} bytes; pass a pointer",
                                 child.signature.name, max_argument_bytes));
      }
      site.arguments.push_back(is_copied ? add_bytes(pointer, parameter.element_bytes, words)
                                         : add_pointer(call, pointer, parameter, words));
    }
  }

  SentArgument add_bytes(Value* source, std::uint64_t bytes, Words& words) {
    for (std::uint64_t at = 0; at < bytes;) {
      const std::uint64_t piece = llvm::bit_floor(std::min<std::uint64_t>(bytes - at, 4));
      Value* address = builder_.CreatePtrAdd(source, builder_.getInt64(at));
      Value* value = sender_.word(builder_.CreateFreeze(
          builder_.CreateAlignedLoad(builder_.getIntNTy(8 * piece), address, llvm::Align(1))));
      if (at % 8 == 0) {
        words.push_back(value);
      } else {
        words.back() = builder_.CreateOr(words.back(), builder_.CreateShl(value, at % 8 * 8));
      }
      at += piece;
    }
    return {.type = SentArgument::Type::bytes,
            .words = static_cast<std::uint32_t>(llvm::divideCeil(bytes, 8))};
  }

  // What a pointer into `object` is into, if that ends with the launching thread or its group.
  const char* short_lived(const Value* object) const {
    if (llvm::isa<llvm::AllocaInst>(object)) return "the thread's local memory";
    const auto* argument = llvm::dyn_cast<llvm::Argument>(object);
    if (!argument && !llvm::isa<llvm::GlobalVariable>(object)) return nullptr;
    if (is_group_memory(*object)) return "shared (group) memory";
    if (!argument) return "a constant of the program";
    const unsigned index = argument->getArgNo();
    return index < self_.is_copied.size() && self_.is_copied[index] ? "a by-value parameter"
                                                                    : nullptr;
  }

  SentArgument add_pointer(const llvm::CallInst& call, Value* pointer, const Parameter& parameter,
                           Words& words) {
    llvm::SmallVector<const Value*, 2> objects;
    llvm::getUnderlyingObjects(pointer, objects, nullptr, 0);
    for (const Value* object : objects) {
      if (const char* memory = short_lived(object)) {
        refuse(call, fmt::format("the launched kernel's '{}' is given a pointer to {}, which it "
                                 "cannot reach; pass the value, or a pointer to device memory",
                                 parameter.name, memory));
      }
    }
    words.push_back(sender_.word(pointer));
    const auto* source = llvm::dyn_cast_or_null<llvm::Argument>(object_of(pointer));
    return {.type = SentArgument::Type::pointer,
            .source = source ? source->getArgNo() : SentArgument::unknown_source};
  }

  Sender& sender_;
  llvm::IRBuilder<>& builder_;
  std::span<const Relative> family_;
  const Relative& self_;
  llvm::AllocaInst* error_;
  llvm::AllocaInst* is_unread_;
  llvm::AllocaInst* streams_;
  std::array<llvm::AllocaInst*, launch_words> failed_{};
};

}  // namespace

void lower_launches(llvm::ArrayRef<llvm::CallInst*> calls, Sender& sender,
                    std::span<const Relative> family, std::size_t self) {
  LaunchLowering lowering(sender, family, self);
  if (llvm::any_of(calls, [](llvm::CallInst* call) { return is_sending(service_called(*call)); })) {
    lowering.report_unread_errors();
  }
  for (llvm::CallInst* call : calls) lowering.lower(*call);
}

}  // namespace crosswarp::ir
