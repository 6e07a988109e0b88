#include "runtime/messages/child_launch.hpp"

#include <algorithm>

namespace crosswarp {

RecordLayout record_layout(const LoweredKernel& root, const MessageSite* site) {
  using Holds = RecordLayout::Slot::Holds;
  RecordLayout layout;
  layout.member = site ? site->child : 0;
  layout.kernel = &member_of(root, layout.member);
  layout.is_leaf =
      std::ranges::count(layout.kernel->sites, MessageKind::launch, &MessageSite::kind) == 0;
  layout.bytes = sizeof(ChildLaunch);
  layout.alignment = alignof(ChildLaunch);
  const auto add = [&](Holds holds, std::uint32_t bytes, std::uint32_t alignment) {
    const auto place = static_cast<std::uint32_t>(round_up(layout.bytes, alignment));
    layout.slots.push_back({holds, place, bytes});
    layout.bytes = place + round_up(bytes, sizeof(std::uint64_t));
    layout.alignment = std::max(layout.alignment, alignment);
  };

  std::size_t sent = 0;
  for (const Parameter& parameter : layout.kernel->signature.callers_parameters()) {
    if (!site) {
      layout.slots.push_back({Holds::roots_buffer, static_cast<std::uint32_t>(sent++)});
    } else if (parameter.kind == ParameterKind::group_memory) {
      const bool is_reference = parameter.type.find('&') != std::string::npos;
      layout.slots.push_back(
          {Holds::group_memory, 0,
           is_reference ? static_cast<std::uint32_t>(parameter.element_bytes) : 0});
    } else if (site->arguments.at(sent++).type == SentArgument::Type::pointer) {
      add(Holds::pointer, sizeof(RecordedPointer), alignof(RecordedPointer));
    } else {
      add(Holds::bytes, parameter.element_bytes, parameter.alignment);
    }
  }
  const std::size_t first_variable = root.signature.callers_parameters().size();
  for (std::size_t i = 0; i < root.signature.variables.size(); ++i) {
    layout.slots.push_back({Holds::roots_buffer, static_cast<std::uint32_t>(first_variable + i)});
  }
  return layout;
}

}  // namespace crosswarp
