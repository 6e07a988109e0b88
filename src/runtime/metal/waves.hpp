#pragma once

#include <span>
#include <vector>

#include "runtime/metal/commands.hpp"
#include "runtime/metal/outbox.hpp"

namespace crosswarp::apple {

/// Runs a launch that can send messages, and all that it launches, each as a dispatch of its own.
class Waves {
 public:
  /// `pipelines` are for that outbox.
  Waves(const Program& program, std::span<const Pipeline> pipelines, const Staging& root,
        const OutboxLoan& outbox, Commands& commands)
      : program_(program),
        pipelines_(pipelines),
        root_(root),
        outbox_(outbox),
        commands_(commands) {}

  /// `launch` has the bindings that `root` was made from.
  void run(const Launch& launch);

 private:
  void run_wave(std::span<ChildLaunch*> wave, LaunchTree& tree);
  void dispatch(ChildLaunch& launch, LaunchTree& tree);
  std::vector<Place> places_of(const ChildLaunch& launch, const LaunchTree& tree) const;

  const Program& program_;
  const std::span<const Pipeline> pipelines_;
  const Staging& root_;
  const OutboxLoan& outbox_;
  Commands& commands_;
  std::vector<ChildLaunch*> senders_;
  bool follows_sender_ = false;
};

}  // namespace crosswarp::apple
