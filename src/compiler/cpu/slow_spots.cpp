#include "compiler/cpu/slow_spots.hpp"

#include <fmt/format.h>
#include <llvm/IR/Module.h>

#include <map>

#include "compiler/cpu/analysis/loop_facts.hpp"
#include "compiler/cpu/analysis/shape_analysis.hpp"
#include "compiler/cpu/prepare/addresses.hpp"
#include "compiler/cpu/prepare/memory_layout.hpp"
#include "compiler/ir/memory_objects.hpp"
#include "compiler/ir/refusal.hpp"

namespace crosswarp::cpu {
namespace {

constexpr const char* notes_name = "crosswarp.slow_spots";
constexpr std::uint32_t no_parameter = ~0U;

enum class Cause : std::uint8_t { read, write, private_read, private_write, loop, locked_update };

struct Wording {
  const char* kind;
  const char* message;  ///< Takes the array's name.
  const char* hint;
};

constexpr const char* use_constant_indices =
    "index a thread's own array by constants, or alike in all threads";

constexpr Wording wordings[] = {
    {"gather", "each thread reads {} by itself",
     "let neighbouring threads read neighbouring elements, or all the same one"},
    {"scatter", "each thread writes {} by itself",
     "let neighbouring threads write neighbouring elements"},
    {"gather", "each thread reads {} by itself", use_constant_indices},
    {"scatter", "each thread writes {} by itself", use_constant_indices},
    {"divergent_loop", "threads leave this loop at different turns, and wait for the last",
     "give neighbouring threads like amounts of work"},
    {"contended_atomic", "each update of {} is locked, and cores wait for each other's",
     "combine updates in group memory first, or only add to the buffer and ignore the old values"},
};

void note(llvm::Module& module, Cause cause, const std::string& location,
          const llvm::Value* object) {
  llvm::LLVMContext& context = module.getContext();
  const auto number = [&](std::uint32_t value) {
    return llvm::ConstantAsMetadata::get(
        llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), value));
  };
  const auto* parameter = llvm::dyn_cast_or_null<llvm::Argument>(object);
  const std::string array = object && !parameter ? ir::facts_of_array(*object).name : "";
  module.getOrInsertNamedMetadata(notes_name)
      ->addOperand(llvm::MDNode::get(
          context,
          {number(static_cast<std::uint32_t>(cause)), llvm::MDString::get(context, location),
           number(parameter ? parameter->getArgNo() : no_parameter),
           llvm::MDString::get(context, array)}));
}

llvm::Value* object_accessed(llvm::Instruction& access) {
  return ir::object_of(address_of(access).root);
}

bool compares_unrelated_lanes(const llvm::Value* condition, const ShapeAnalysis& analysis,
                              unsigned depth = 4) {
  if (!analysis.shape(condition).is_varying()) return false;
  if (const auto* test = llvm::dyn_cast<llvm::ICmpInst>(condition)) {
    return llvm::any_of(test->operands(), [&](const llvm::Value* operand) {
      return analysis.likely_shape(operand).is_varying();
    });
  }
  if (depth == 0 || !llvm::isa<llvm::BinaryOperator, llvm::SelectInst, llvm::FreezeInst>(condition))
    return true;
  return llvm::any_of(llvm::cast<llvm::User>(condition)->operands(), [&](const llvm::Value* part) {
    return compares_unrelated_lanes(part, analysis, depth - 1);
  });
}

/// The file and the line of "file:line:column".
std::pair<std::string, unsigned> line_of(llvm::StringRef location) {
  const auto [file, digits] = location.rsplit(':').first.rsplit(':');
  unsigned line = 0;
  digits.getAsInteger(10, line);
  return {file.str(), line};
}

}  // namespace

void note_lane_by_lane(llvm::Instruction& access) {
  llvm::Value* object = object_accessed(access);
  const bool is_private = object && is_private_array(object);
  const Cause cause = llvm::isa<llvm::LoadInst>(access)
                          ? (is_private ? Cause::private_read : Cause::read)
                          : (is_private ? Cause::private_write : Cause::write);
  note(*access.getModule(), cause, ir::location_of(access), object);
}

void note_locked_update(llvm::Instruction& atomic) {
  note(*atomic.getModule(), Cause::locked_update, ir::location_of(atomic), object_accessed(atomic));
}

void note_divergent_loop(const llvm::Loop& loop, const ShapeAnalysis& analysis) {
  llvm::SmallVector<llvm::BasicBlock*> exits;
  loop.getExitingBlocks(exits);
  const bool parts_early = llvm::any_of(exits, [&](const llvm::BasicBlock* block) {
    const auto* branch = llvm::cast<llvm::BranchInst>(block->getTerminator());
    return branch->isConditional() && compares_unrelated_lanes(branch->getCondition(), analysis);
  });
  if (parts_early) note(*loop.getHeader()->getModule(), Cause::loop, location_of(loop), nullptr);
}

std::vector<SlowSpot> take_slow_spots(llvm::Module& module, const Signature& signature) {
  llvm::NamedMDNode* notes = module.getOrInsertNamedMetadata(notes_name);
  std::map<std::tuple<std::pair<std::string, unsigned>, std::string, std::string>, SlowSpot>
      by_line;
  for (const llvm::MDNode* each : notes->operands()) {
    const auto number = [&](unsigned index) {
      return llvm::mdconst::extract<llvm::ConstantInt>(each->getOperand(index))->getZExtValue();
    };
    const auto text = [&](unsigned index) {
      return llvm::cast<llvm::MDString>(each->getOperand(index))->getString().str();
    };
    const Wording& wording = wordings[number(0)];
    const std::string location = text(1);
    const std::string array =
        number(2) < signature.parameters.size() ? signature.parameters[number(2)].name : text(3);
    const std::string subject = array.empty() ? "memory" : fmt::format("'{}'", array);
    by_line.try_emplace(
        {line_of(location), wording.kind, array},
        SlowSpot{wording.kind, location, array, fmt::format(fmt::runtime(wording.message), subject),
                 wording.hint});
  }
  notes->eraseFromParent();
  const auto spots = llvm::make_second_range(by_line);
  return {spots.begin(), spots.end()};
}

}  // namespace crosswarp::cpu
