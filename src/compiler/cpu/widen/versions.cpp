#include "compiler/cpu/widen/versions.hpp"

#include "compiler/cpu/prepare/interior.hpp"
#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"

namespace crosswarp::cpu {
namespace {

constexpr double assumed_trips = 8;
constexpr std::size_t base_budget = 600;

struct Extent {
  std::size_t size = 0;
  double gain = 0;  ///< Accesses that run with the mask that the code was entered with.
};

struct Candidate {
  const Region* region;
  bool is_loop;
  Extent extent;
};

bool needs_mask(llvm::Instruction& instruction, const ShapeAnalysis& analysis) {
  if (ir::intrinsic_called(instruction) >= ir::Intrinsic::shuffle) return true;
  const llvm::Use* address = ir::address_operand(instruction);
  return address && !analysis.shape(*address).is_uniform();
}

class Survey {
 public:
  explicit Survey(const ShapeAnalysis& analysis) : analysis_(analysis) {}

  std::vector<Candidate> candidates;

  Extent measure(const Region& region, double weight) {
    const double inner_weight = region.loop ? weight * assumed_trips : weight;
    Extent extent{.size = region.block->size()};
    for (llvm::Instruction& instruction : *region.block) {
      if (needs_mask(instruction, analysis_)) extent.gain += inner_weight;
    }
    add(extent, region.children, inner_weight);
    if (region.is_divergent_loop) offer(region, true, extent);
    add(extent, region.after_loop, weight);
    if (region.arrival == Arrival::some && !never_full(region)) offer(region, false, extent);
    if (region.arrival == Arrival::some) extent.gain = 0;
    return extent;
  }

 private:
  void add(Extent& extent, llvm::ArrayRef<Region*> children, double weight) {
    for (const Region* child : children) {
      const Extent part = measure(*child, starts_edge_path(*child->block) ? 0 : weight);
      extent.size += part.size;
      extent.gain += part.gain;
    }
  }

  // As after `if (lane == 0)`.
  bool never_full(const Region& region) const {
    const llvm::BasicBlock* from = region.block->getSinglePredecessor();
    const auto* branch = from ? llvm::cast<llvm::BranchInst>(from->getTerminator()) : nullptr;
    return branch && branch->isConditional() &&
           analysis_.shape(branch->getCondition()).is_constant();
  }

  void offer(const Region& region, bool is_loop, Extent& extent) {
    if (extent.gain > 0) candidates.push_back({&region, is_loop, extent});
    extent.gain = 0;
  }

  const ShapeAnalysis& analysis_;
};

}  // namespace

Versions::Versions(const ShapeAnalysis& analysis) {
  Survey survey(analysis);
  std::size_t budget = base_budget + survey.measure(analysis.control().root(), 1).size;
  std::sort(survey.candidates.begin(), survey.candidates.end(),
            [](const Candidate& a, const Candidate& b) {
              return a.extent.gain / a.extent.size > b.extent.gain / b.extent.size;
            });
  for (const auto& [region, is_loop, extent] : survey.candidates) {
    if (extent.size > budget) continue;
    budget -= extent.size;
    (is_loop ? loops_ : regions_).insert(region);
  }
}

}  // namespace crosswarp::cpu
