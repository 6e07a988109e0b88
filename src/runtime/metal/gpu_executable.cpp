#include "runtime/metal/gpu_executable.hpp"

#include <algorithm>

#include "runtime/cache/once_map.hpp"
#include "runtime/fail.hpp"
#include "runtime/metal/program.hpp"
#include "runtime/metal/waves.hpp"

namespace crosswarp::apple {
namespace {

Program adapted(Program program) {
  adapt_launch_sites(program);
  return program;
}

class GpuExecutable final : public Executable {
 public:
  GpuExecutable(Gpu& gpu, const LoweredKernel& kernel, const Origin& origin)
      : gpu_(gpu),
        signature_(kernel.signature),
        program_(adapted(program_for(kernel, origin))),
        matches_(match_parameters(program_, signature_)),
        library_(gpu, program_, origin.source.options),
        residency_(pipelines_for(borrow_outbox().get()).front().residency) {}

  GroupLimits group_limits() const override {
    GroupLimits limits = group_limits_of(signature_, residency_.largest_good_group);
    limits.max_size = std::min(limits.max_size, residency_.max_group_size);
    return limits;
  }

  std::uint64_t free_shared_bytes() const override { return residency_.free_shared_bytes; }
  Residency residency() const override { return residency_; }

  void run(const Launch& launch) override {
    if (launch.safety.check || launch.safety.time_limit > 0) {
      fail("kernel '{}': {} works only on the CPU; name the device 'cpu' for this launch",
           signature_.name, launch.safety.check ? "the checker" : "a time limit");
    }
    const AutoreleasePool pool;
    std::vector<Binding> bindings;
    bindings.reserve(matches_.size());
    for (const std::uint32_t match : matches_) {
      bindings.push_back(match == no_parameter ? Binding() : launch.bindings[match]);
    }
    const Signature& signature = program_.kernel.signature;
    const std::span<const Slot> slots = program_.functions.front().slots;
    const Staging staging(gpu_.memory, signature, slots, bindings, has_children());
    const std::unique_ptr<OutboxLoan> outbox = borrow_outbox();
    const std::vector<Pipeline>& pipelines = pipelines_for(outbox.get());
    const bool is_awaited = outbox || staging.must_be_awaited();
    Commands commands(gpu_.queue, signature_.name, staging.buffers(),
                      outbox ? &outbox->buffer() : nullptr, is_awaited);
    try {
      if (outbox) {
        Waves(program_, pipelines, staging, *outbox, commands)
            .run({launch.sizes, bindings, launch.poll, launch.print});
      } else {
        commands.dispatch({pipelines.front(), signature, slots}, staging.places(), launch.sizes);
        is_awaited ? commands.wait(launch.poll) : commands.commit();
      }
    } catch (...) {
      if (staging.borrows()) commands.finish();
      throw;
    }
    staging.copy_back();
  }

 private:
  bool has_children() const {
    return std::ranges::count(program_.kernel.sites, MessageKind::launch, &MessageSite::kind) != 0;
  }

  std::unique_ptr<OutboxLoan> borrow_outbox() const {
    return program_.has_outbox ? std::make_unique<OutboxLoan>(gpu_) : nullptr;
  }

  const std::vector<Pipeline>& pipelines_for(const OutboxLoan* outbox) {
    const std::uint64_t address = outbox ? outbox->buffer().gpu_address : 0;
    return pipelines_.get(address, [&] {
      return std::make_unique<std::vector<Pipeline>>(library_.pipelines(address));
    });
  }

  Gpu& gpu_;
  const Signature& signature_;
  const Program program_;
  const std::vector<std::uint32_t> matches_;
  const Library library_;
  OnceMap<std::uint64_t, std::vector<Pipeline>> pipelines_;  // By the outbox's address.
  const Residency residency_;
};

}  // namespace

std::unique_ptr<Executable> make_executable(Gpu& gpu, const LoweredKernel& kernel,
                                            const Origin& origin) {
  return std::make_unique<GpuExecutable>(gpu, kernel, origin);
}

}  // namespace crosswarp::apple
