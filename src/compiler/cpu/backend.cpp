#include "compiler/cpu/backend.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/cpu/barriers.hpp"
#include "compiler/cpu/check/instrument.hpp"
#include "compiler/cpu/check/partial_words.hpp"
#include "compiler/cpu/driver.hpp"
#include "compiler/cpu/hoist.hpp"
#include "compiler/cpu/link.hpp"
#include "compiler/cpu/prepare/addresses.hpp"
#include "compiler/cpu/prepare/interior.hpp"
#include "compiler/cpu/prepare/locks.hpp"
#include "compiler/cpu/prepare/lower_operations.hpp"
#include "compiler/cpu/prepare/memory_layout.hpp"
#include "compiler/cpu/prepare/narrow_floats.hpp"
#include "compiler/cpu/prepare/narrow_integers.hpp"
#include "compiler/cpu/prepare/positions.hpp"
#include "compiler/cpu/prepare/proven_loops.hpp"
#include "compiler/cpu/prepare/usual_case.hpp"
#include "compiler/cpu/prepare/yields.hpp"
#include "compiler/cpu/slow_spots.hpp"
#include "compiler/cpu/target.hpp"
#include "compiler/cpu/warp_loops.hpp"
#include "compiler/cpu/widen/atomics.hpp"
#include "compiler/cpu/widen/long_strides.hpp"
#include "compiler/cpu/widen/mask_tests.hpp"
#include "compiler/cpu/widen/streaming.hpp"
#include "compiler/cpu/widen/turns.hpp"
#include "compiler/cpu/widen/variables.hpp"
#include "compiler/cpu/widen/widen.hpp"
#include "compiler/cpu/width.hpp"
#include "compiler/ir/finish.hpp"
#include "compiler/ir/intrinsics.hpp"
#include "compiler/ir/memory_objects.hpp"
#include "compiler/ir/refusal.hpp"
#include "compiler/ir/simplify.hpp"
#include "compiler/ir/unroll.hpp"
#include "core/limits.hpp"

namespace crosswarp::cpu {
namespace {

// Threads that go through a grid-stride loop together: enough to read whole pages.
constexpr unsigned streaming_threads = 4096;
constexpr unsigned shortest_column = 4;  // Lanes with a shape.

bool has_group_parameter(const llvm::Function& kernel) {
  return llvm::any_of(kernel.args(), ir::is_group_memory);
}

// Groups that share a worker's turns must not wait for each other, nor share group memory.
unsigned choose_batch(const llvm::Function& kernel, const Yields& yields, const DriverPlan& plan) {
  if (plan.variant.checked || !yields.for_streaming || yields.for_waiting ||
      has_group_parameter(kernel))
    return 1;
  return streaming_threads / (max_warps(plan.variant, plan.width) * plan.width);
}

// A size or a factor is then read once for the launch, and need not be saved at a barrier.
// It comes after the passes that merge blocks, which would drop the mark.
void mark_launch_constants(llvm::Argument& input) {
  if (input.getDereferenceableBytes() == 0 || !input.onlyReadsMemory()) return;
  for (llvm::Instruction* access : ir::uses_of(input).accesses) {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(access);
    if (load && load->isSimple() && load->getType()->isIntegerTy() &&
        load->getPointerOperand()->stripInBoundsConstantOffsets() == &input &&
        llvm::isSafeToSpeculativelyExecute(load)) {
      load->setMetadata(llvm::LLVMContext::MD_invariant_load,
                        llvm::MDNode::get(load->getContext(), {}));
    }
  }
}

void assume_of_buffers(llvm::Function& kernel, const LoweredKernel& lowered,
                       const Variant& variant) {
  if (variant.private_accumulators) {
    for (const Accumulator& accumulator : lowered.traits.accumulators) {
      make_atomics_plain(*kernel.getArg(accumulator.parameter));
    }
  }

  for (llvm::Argument& buffer : kernel.args()) {
    // Of a buffer that is written, `noalias` would also claim that barriers change nothing in it.
    if (lowered.signature.parameters[buffer.getArgNo()].written) continue;
    if (variant.constant_inputs) buffer.addAttr(llvm::Attribute::NoAlias);
    buffer.addAttr(llvm::Attribute::ReadOnly);
  }
}

class Pipeline {
 public:
  Pipeline(const LoweredKernel& kernel, const Variant& variant, bool must_widen = false) {
    plan_.variant = variant;
    llvm::Function& thread = prepare_in_best_form(kernel, must_widen);
    plan_.streams = variant.streamed_outputs && choose_streamed_outputs(thread, plan_.width);
    Widened widened = widen(thread, plan_.width, unit_, plan_.variant, plan_.order);
    fault_sites_ = std::move(widened.fault_sites);
    loop_locations_ = std::move(widened.loop_locations);
    slow_spots_ = take_slow_spots(*module_, kernel.signature);
    llvm::Function& warp = *widened.warp;
    llvm::StripDebugInfo(*module_);
    plan_.group_bytes = place_arrays(warp, ir::group_space, Context::group_memory);
    plan_.private_bytes = place_arrays(warp, private_space, Context::private_memory);
    ir::step_done(warp, "widening");
    promote_variables(warp);
    passes_.run(warp, "instsimplify,adce");
    if (!plan_.variant.checked) keep_warps_abreast(warp);
    simplify_mask_tests(warp, plan_.width, unit_, passes_);
    passes_.run(warp, "lcssa");
    plan_.machine = run_warps_in_turn(warp);
    add_early_ends(*plan_.machine.warp);
    ir::step_done(*plan_.machine.warp, "splitting at barriers");
    driver_ = build_driver(plan_);
    target_.adopt(*driver_.entry);
    passes_.run(*driver_.entry, "mem2reg,early-cse,simplifycfg,adce");
    hoist_launch_constants(*driver_.entry);
    hoist_group_constants(*driver_.entry);
    passes_.run(*module_, "globaldce");
    ir::step_done(*driver_.entry, "building the driver");
  }

  Image image() {
    const MachineCode code = target_.emit_object(*module_);
    Image image = link_image(code.bytes, entry_name);
    image.fault_sites = fault_sites_;
    image.loop_locations = loop_locations_;
    image.check_sites = check_sites_;
    image.scratch_bytes = driver_.scratch_bytes;
    image.stack_bytes = code.stack_bytes;
    image.batch_groups = plan_.batch_groups;
    return image;
  }

  std::string listing(CodeFormat format) {
    if (format == CodeFormat::assembly) return target_.emit_assembly(*module_);
    std::string text;
    llvm::raw_string_ostream(text) << *module_;
    return text;
  }

  const std::vector<SlowSpot>& slow_spots() const { return slow_spots_; }

 private:
  llvm::Function& load(const LoweredKernel& kernel) {
    auto parsed = llvm::parseBitcodeFile(llvm::MemoryBufferRef(kernel.bitcode, "kernel"), context_);
    if (!parsed) ir::internal_error(llvm::toString(parsed.takeError()));
    module_ = std::move(*parsed);
    llvm::Function& source = *module_->getFunction(ir::kernel_function_name);
    unit_ = target_.adopt(source);
    return source;
  }

  // A kernel that cannot tell where its warps end gets those that suit the CPU.
  llvm::Function& prepare_in_best_form(const LoweredKernel& kernel, bool must_widen) {
    const Variant& variant = plan_.variant;
    const KernelTraits& traits = kernel.traits;
    llvm::Function& source = load(kernel);
    plan_.width = warp_size;
    if (variant.checked || !(traits.has_loops || traits.prefers_columns) ||
        has_warp_bounds(source)) {
      return prepare(source, kernel);
    }
    plan_.width = choose_width(source, unit_);
    if (traits.prefers_columns && variant.group_size[1] >= shortest_column &&
        variant.group_size[2] == 1) {
      plan_.order = LaneOrder::columns;
    }
    // Preparing a group of one warp removes them.
    const bool has_barriers = llvm::any_of(llvm::instructions(source), is_stop);
    llvm::Function& thread = prepare(source, kernel);
    if (must_widen || has_barriers || yields_.for_waiting ||
        !(is_quicker_unwidened(thread, plan_.width) ||
          is_too_divergent_to_widen(thread, plan_.width)))
      return thread;
    plan_.width = 1;
    return prepare(load(kernel), kernel);
  }

  StateMachine run_warps_in_turn(llvm::Function& warp) const {
    const Variant& variant = plan_.variant;
    const auto loops =
        variant.layout == Layout::fixed && !variant.checked
            ? loop_over_warps(warp, max_warps(variant, plan_.width), plan_.private_bytes)
            : std::nullopt;
    return loops ? *loops : split_at_barriers(warp);
  }

  // Everything that is easier to do to one thread's code.
  llvm::Function& prepare(llvm::Function& kernel, const LoweredKernel& lowered) {
    Variant& variant = plan_.variant;
    // Scalars gain nothing from short offsets.
    variant.large_buffers |= has_one_lane(variant, plan_.width);
    assume_of_buffers(kernel, lowered, variant);
    if (lowered.traits.has_loops) keep_critical_sections_in_their_loops(kernel);
    passes_.run(kernel, "lower-switch,fix-irreducible,loop-simplify");
    yields_ = insert_yields(kernel);
    // A kernel is given one lane only if its threads need not take turns.
    plan_.batch_groups = plan_.width == 1 ? 1 : choose_batch(kernel, yields_, plan_);
    if (plan_.width == 1 ||
        (plan_.batch_groups * max_warps(variant, plan_.width) == 1 && !variant.checked)) {
      remove_stops(kernel);
    }

    llvm::Function& thread = bind_positions(kernel, variant, plan_.width, plan_.order);
    target_.adopt(thread);
    ir::forbid_speculative_reads(thread, variant.checked);
    ir::tidy(thread, passes_);
    if (lowered.traits.has_loops) {
      passes_.run(thread, "loop-simplify,lcssa");
      drop_needless_signs(thread, plan_.width);
      ir::unroll_sequential_loops(thread);
      if (!variant.checked) ir::unroll_own_walks(thread);
    }
    ir::simplify(thread, passes_);
    ir::step_done(thread, "binding positions");

    passes_.run(thread, "scalarizer<load-store>");
    if (variant.constant_inputs && !variant.checked)
      llvm::for_each(thread.args(), mark_launch_constants);
    if (!variant.checked && !variant.unguarded) narrow_partial_words(thread, lowered.signature);
    lower_operations(thread);
    lower_narrow_floats(thread);

    passes_.run(thread, "lower-switch,unreachableblockelim,fix-irreducible");
    if (variant.checked) {
      check_sites_ = instrument(thread, lowered, variant);
    } else {
      narrow_integers(thread, plan_.width);
      passes_.run(thread, "loop-simplify,lcssa");
      if (!has_one_lane(variant, plan_.width) && add_usual_case(thread, plan_.width)) {
        passes_.run(thread, "early-cse,adce,loop-simplify,lcssa");
      }
      if (plan_.width > 1 && add_interior_paths(thread, plan_.width)) {
        passes_.run(thread, "instsimplify");
      }
    }
    ir::forbid_speculative_reads(thread, false);
    split_addresses(thread, variant.large_buffers ? 64 : 32, !variant.unguarded);
    merge_private_arrays(thread, plan_.width);
    passes_.run(thread,
                "early-cse,adce,unreachableblockelim,"
                "loop-mssa(licm<allowspeculation>),loop-simplify,lcssa");
    if (has_one_lane(variant, plan_.width) && !variant.checked &&
        add_proven_loops(thread, variant)) {
      passes_.run(thread, "early-cse,adce,loop-simplify,lcssa");
    }
    ir::step_done(thread, "preparing");
    return thread;
  }

  llvm::LLVMContext context_;
  Target target_;
  std::unique_ptr<llvm::Module> module_;
  ir::Passes passes_{&target_.machine()};
  VectorUnit unit_;
  DriverPlan plan_;
  Yields yields_;
  Driver driver_;
  std::vector<FaultSite> fault_sites_;
  std::vector<std::string> loop_locations_;
  std::vector<CheckSite> check_sites_;
  std::vector<SlowSpot> slow_spots_;
};

}  // namespace

Image compile_image(const LoweredKernel& kernel, const Variant& variant) {
  return Pipeline(kernel, variant).image();
}

std::string compile_listing(const LoweredKernel& kernel, const Variant& variant,
                            CodeFormat format) {
  return Pipeline(kernel, variant).listing(format);
}

std::vector<SlowSpot> find_slow_spots(const LoweredKernel& kernel, const Variant& variant) {
  // What keeps a kernel from being widened at all is the slowest thing in it.
  return Pipeline(kernel, variant, /*must_widen=*/true).slow_spots();
}

}  // namespace crosswarp::cpu
