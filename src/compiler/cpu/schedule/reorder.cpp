#include "compiler/cpu/schedule/reorder.hpp"

#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSchedule.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>

#include "compiler/cpu/schedule/orders.hpp"

namespace crosswarp::cpu {
namespace {

using llvm::MachineInstr;
using llvm::MachineOperand;

constexpr std::size_t min_instructions = 24;
// Each load is compared with each store.
constexpr std::size_t max_instructions = 6000;
constexpr unsigned min_vector_bits = 128;

class GraphBuilder {
 public:
  GraphBuilder(const llvm::MachineFunction& function, const llvm::TargetSchedModel& timing)
      : registers_(function.getRegInfo()),
        target_(*function.getSubtarget().getInstrInfo()),
        timing_(timing) {}

  void add(MachineInstr& instruction) {
    const auto needs = needs_of(instruction);
    const unsigned node = add_node(&instruction);
    for (const Graph::Need& need : needs) graph.add_need(node, need);
    for (const MachineOperand& result : instruction.all_defs()) {
      if (!result.getReg().isVirtual()) continue;
      makers_[result.getReg()] = node;
      graph.nodes[node].makes_vector |= is_vector(result.getReg());
    }
    keep_in_order(node);
  }

  void finish() {
    for (const auto& [value, node] : makers_) {
      graph.nodes[node].is_kept |=
          instructions[node] &&
          llvm::any_of(registers_.use_nodbg_instructions(value),
                       [&](const MachineInstr& user) { return !members_.contains(&user); });
    }
  }

  Graph graph;
  std::vector<MachineInstr*> instructions;  ///< Null for a value that is given.

 private:
  unsigned add_node(MachineInstr* instruction) {
    instructions.push_back(instruction);
    members_.insert(instruction);
    Graph::Node& node = graph.nodes.emplace_back();
    node.is_given = !instruction;
    node.is_free = !instruction || instruction->isTransient();
    return instructions.size() - 1;
  }

  bool is_vector(llvm::Register value) {
    const llvm::TargetRegisterClass& kind = *registers_.getRegClass(value);
    if (registers_.getTargetRegisterInfo()->getRegSizeInBits(kind) < min_vector_bits) return false;
    graph.registers = std::max(graph.registers, kind.getNumRegs());
    return true;
  }

  llvm::SmallVector<Graph::Need> needs_of(MachineInstr& instruction) {
    llvm::SmallVector<Graph::Need> needs;
    for (MachineOperand& operand : instruction.all_uses()) {
      const llvm::Register value = operand.getReg();
      if (!value.isVirtual()) continue;
      operand.setIsKill(false);
      const bool is_wide = is_vector(value);
      if (!makers_.contains(value)) {
        if (!is_wide) continue;
        makers_[value] = add_node(nullptr);
      }
      const MachineInstr* maker = instructions[makers_[value]];
      const unsigned latency =
          maker && !maker->isTransient()
              ? timing_.computeOperandLatency(maker, registers_.getOneDef(value)->getOperandNo(),
                                              &instruction, operand.getOperandNo())
              : 0;
      needs.push_back({makers_[value], latency, is_wide});
    }
    return needs;
  }

  // The flags, and any other physical register but those that no instruction here changes.
  bool uses_machine_state(const MachineInstr& instruction) const {
    return llvm::any_of(instruction.operands(), [&](const MachineOperand& operand) {
      return operand.isReg() && operand.getReg().isPhysical() &&
             (operand.isDef() || !registers_.isReserved(operand.getReg()));
    });
  }

  bool is_prefetch(const MachineInstr& instruction) const {
    const llvm::StringRef name = target_.getName(instruction.getOpcode());
    return name.starts_with("PREFETCH") || name.starts_with("PRF");
  }

  void keep_in_order(unsigned node) {
    const MachineInstr& instruction = *instructions[node];
    const auto follow = [&](unsigned earlier) { graph.add_need(node, {earlier, 0, false}); };
    if (uses_machine_state(instruction)) {
      if (last_with_state_) follow(*last_with_state_);
      last_with_state_ = node;
    }
    if (!instruction.mayLoadOrStore() || is_prefetch(instruction) ||
        instruction.isDereferenceableInvariantLoad()) {
      return;
    }
    const auto follow_if_overlapping = [&](unsigned earlier) {
      if (instruction.hasOrderedMemoryRef() || instructions[earlier]->hasOrderedMemoryRef() ||
          instruction.mayAlias(static_cast<llvm::AAResults*>(nullptr), *instructions[earlier],
                               false)) {
        follow(earlier);
      }
    };
    const bool writes = instruction.mayStore() || instruction.hasOrderedMemoryRef();
    llvm::for_each(stores_, follow_if_overlapping);
    if (writes) llvm::for_each(loads_, follow_if_overlapping);
    (writes ? stores_ : loads_).push_back(node);
  }

  const llvm::MachineRegisterInfo& registers_;
  const llvm::TargetInstrInfo& target_;
  const llvm::TargetSchedModel& timing_;
  llvm::DenseMap<llvm::Register, unsigned> makers_;
  llvm::DenseSet<const MachineInstr*> members_;
  std::optional<unsigned> last_with_state_;
  std::vector<unsigned> loads_;
  std::vector<unsigned> stores_;
};

class Reordering : public llvm::MachineFunctionPass {
 public:
  Reordering() : MachineFunctionPass(identity) {}

  llvm::StringRef getPassName() const override { return "Reorder for fewer spills"; }

  void getAnalysisUsage(llvm::AnalysisUsage& usage) const override {
    usage.setPreservesCFG();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool runOnMachineFunction(llvm::MachineFunction& function) override {
    timing_.init(&function.getSubtarget());
    for (llvm::MachineBasicBlock& block : function) {
      std::vector<MachineInstr*> run;
      for (MachineInstr& instruction : llvm::make_early_inc_range(block)) {
        if (run.size() == max_instructions || stays(instruction)) reorder(std::exchange(run, {}));
        if (!stays(instruction)) run.push_back(&instruction);
      }
      reorder(run);
    }
    return true;
  }

 private:
  static bool stays(const MachineInstr& instruction) {
    const llvm::MachineFunction& function = *instruction.getMF();
    const llvm::TargetInstrInfo& target = *function.getSubtarget().getInstrInfo();
    const auto changes_mode = [&](const MachineOperand& result) {
      return result.getReg().isPhysical() && function.getRegInfo().isReserved(result.getReg());
    };
    return instruction.isPHI() || instruction.isCall() || instruction.isDebugInstr() ||
           (instruction.hasUnmodeledSideEffects() && !instruction.mayLoadOrStore()) ||
           llvm::any_of(instruction.all_defs(), changes_mode) ||
           target.isSchedulingBoundary(instruction, instruction.getParent(), function);
  }

  void reorder(llvm::ArrayRef<MachineInstr*> run) const {
    if (run.size() < min_instructions) return;
    llvm::MachineBasicBlock& block = *run.front()->getParent();
    GraphBuilder built(*block.getParent(), timing_);
    for (MachineInstr* instruction : run) built.add(*instruction);
    if (built.graph.registers == 0) return;
    built.finish();
    const auto end = std::next(run.back()->getIterator());
    for (const unsigned node : best_order(built.graph)) {
      if (MachineInstr* instruction = built.instructions[node])
        block.splice(end, &block, instruction);
    }
  }

  static inline char identity = 0;
  llvm::TargetSchedModel timing_;
};

}  // namespace

llvm::Pass* create_reordering_pass() { return new Reordering; }

}  // namespace crosswarp::cpu
