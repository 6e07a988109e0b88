#include "compiler/ir/services/prints.hpp"

#include <llvm/Analysis/ValueTracking.h>

#include "compiler/ir/refusal.hpp"
#include "core/print_format.hpp"

namespace crosswarp::ir {
namespace {

using llvm::Value;
using Type = SentArgument::Type;

// Sends up to `limit` characters, eight to a message, and then a NUL.
void send_text(Sender& sender, Value* text, Value* limit) {
  llvm::IRBuilder<>& builder = sender.builder;
  llvm::AllocaInst* index = sender.new_variable(builder.getInt32Ty());
  llvm::AllocaInst* packed = sender.new_variable(builder.getInt64Ty());
  llvm::AllocaInst* character = sender.new_variable(builder.getInt8Ty());
  builder.CreateStore(builder.getInt32(0), index);
  llvm::BasicBlock* loop = builder.GetInsertBlock()->splitBasicBlock(builder.GetInsertPoint());
  llvm::BasicBlock* done = loop->splitBasicBlock(loop->begin());
  llvm::Instruction* jump = loop->getTerminator();
  builder.SetInsertPoint(jump);

  Value* at = sender.read(index);
  builder.CreateStore(builder.getInt8(0), character);
  sender.when(
      builder.CreateAnd(builder.CreateIsNotNull(text), builder.CreateICmpULT(at, limit)), [&] {
        builder.CreateStore(
            builder.CreateLoad(builder.getInt8Ty(), builder.CreatePtrAdd(text, sender.word(at))),
            character);
      });
  Value* place = sender.word(builder.CreateAnd(at, 7));
  Value* shifted =
      builder.CreateShl(sender.word(sender.read(character)), builder.CreateShl(place, 3));
  builder.CreateStore(builder.CreateOr(sender.read(packed), shifted), packed);
  Value* is_last = builder.CreateIsNull(sender.read(character));
  sender.when(builder.CreateOr(is_last, builder.CreateICmpEQ(place, builder.getInt64(7))), [&] {
    sender.send({.kind = MessageKind::text}, {sender.thread(), sender.read(packed)});
    builder.CreateStore(builder.getInt64(0), packed);
  });
  builder.CreateStore(builder.CreateAdd(at, builder.getInt32(1)), index);
  builder.CreateCondBr(is_last, done, loop);
  jump->eraseFromParent();
  builder.SetInsertPoint(&done->front());
}

// For each argument that a `%s` takes, the most characters to read. Null for the others.
Words text_limits(const Format& format, llvm::ArrayRef<Value*> arguments,
                  llvm::IRBuilder<>& builder) {
  Words limits(arguments.size());
  std::size_t end = 0;
  for (const FormatPiece& piece : format.pieces) {
    end += piece.arguments();
    if (piece.letter != 's' || end > arguments.size()) continue;
    // An absent or negative precision is a huge unsigned one.
    const bool is_given = piece.precision == FormatPiece::from_argument &&
                          arguments[end - 2]->getType()->isIntegerTy(32);
    limits[end - 1] = is_given ? arguments[end - 2]
                               : builder.getInt32(static_cast<std::uint32_t>(piece.precision));
  }
  return limits;
}

}  // namespace

void lower_print(llvm::CallInst& call, Sender& sender) {
  llvm::IRBuilder<>& builder = sender.builder;
  builder.SetInsertPoint(&call);
  const Words arguments(llvm::drop_begin(call.args()));
  llvm::StringRef text;
  const bool is_constant = llvm::getConstantStringInfo(call.getArgOperand(0), text);
  if (!is_constant) send_text(sender, call.getArgOperand(0), builder.getInt32(~0U));
  MessageSite site{.location = location_of(call), .text = is_constant ? text.str() : ""};
  const Format format = parse_format(site.text);

  Words words{sender.thread()};
  for (const auto& [value, limit] : llvm::zip(arguments, text_limits(format, arguments, builder))) {
    SentArgument& sent = site.arguments.emplace_back();
    llvm::Type* type = value->getType();
    if (type->isFloatingPointTy()) {
      sent.type = Type::real;
      words.push_back(builder.CreateBitCast(builder.CreateFPCast(value, builder.getDoubleTy()),
                                            builder.getInt64Ty()));
    } else if (type->isIntegerTy(32) || type->isIntegerTy(64)) {
      sent.type = type->isIntegerTy(32) ? Type::int32 : Type::int64;
      words.push_back(sender.word(value));
    } else if (type->isPointerTy()) {
      sent.type = Type::pointer;
      if (llvm::getConstantStringInfo(value, text)) {
        sent = {.type = Type::constant_text, .text = text.str()};
      } else if (limit) {
        sent.type = Type::sent_text;
        send_text(sender, value, limit);
      }
      words.push_back(sender.word(limit ? builder.CreateIsNotNull(value) : value));
    } else {
      refuse(call, "printf takes only numbers, pointers and strings; print each member by itself");
    }
  }
  if (const auto problem = misfit(format, site.arguments, IntegerWidths::ignored)) {
    refuse(call, *problem);
  }
  if (!is_constant || !site.text.empty()) sender.send_or_stop(std::move(site), words);
  call.replaceAllUsesWith(builder.getInt32(arguments.size()));
  call.eraseFromParent();
}

}  // namespace crosswarp::ir
