// Queues, command buffers and encoders. Work runs as late as it can, on our CPU device, so that a
// missing wait gives a wrong result.
#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <optional>

#include "apple/stand_in/metal.hpp"
#include "crosswarp/error.hpp"

namespace stand_in {
namespace {

namespace cw = crosswarp;

enum Status : std::uint8_t { not_enqueued = 0, committed = 2, completed = 4, failed = 5 };

constexpr NSInteger page_fault = 3;
constexpr std::size_t max_unfinished = 64;  // More would block.

struct Dispatch {
  std::shared_ptr<Code> code;
  cw::LaunchSizes sizes;
  std::vector<cw::Binding> bindings;
  bool uses_resources;
};

struct CommandBuffer;

struct Queue : Object {
  Queue() : Object("MTLCommandQueue") {}
  std::deque<CommandBuffer*> waiting;
};

struct CommandBuffer : Object {
  explicit CommandBuffer(Queue& owner) : Object("MTLCommandBuffer"), queue(owner) {}
  void end() override {
    let_go();
    if (error) release(error);
  }

  void let_go() {
    for (Object* object : std::exchange(held, {})) release(object);
    dispatches = std::vector<Dispatch>();
    copies = std::vector<cw::Array>();
  }

  void hold(Object* object) {
    retain(object);
    held.push_back(object);
  }

  Queue& queue;
  Status status = not_enqueued;
  bool is_encoding = false;
  std::int64_t polls = 0;
  Error* error = nullptr;
  std::vector<Dispatch> dispatches;
  std::vector<Object*> held;
  std::vector<cw::Array> copies;
};

struct Bound {
  cw::Binding binding;
  bool is_bytes = false;
};

struct Encoder : Object {
  struct Tables {
    std::array<std::optional<Bound>, table_entries> buffers;
    std::array<std::optional<NSUInteger>, table_entries> memory;
  };

  explicit Encoder(CommandBuffer& owner) : Object("MTLComputeCommandEncoder"), commands(owner) {}
  void end() override { require(!tables, "an encoder is released without endEncoding"); }

  Tables& open(NSUInteger index = 0) const {
    require(tables != nullptr, "the encoder has ended");
    require(index < table_entries, "{} is beyond the last index", index);
    living(&commands);
    return *tables;
  }

  CommandBuffer& commands;
  std::unique_ptr<Tables> tables = std::make_unique<Tables>();
  Pipeline* pipeline = nullptr;
  bool uses_resources = false;
};

void run(CommandBuffer& commands) {
  static const std::function<void()> no_poll;
  // Strict mode leaves only os_log, which is silent unless a program turns logging on.
  static const std::function<void(std::string_view)> no_print = [](std::string_view) {};
  if (const NSInteger code = std::exchange(control().next_error, 0)) {
    commands.error = new Error(code, fmt::format("the stand-in's error {}", code));
  }
  for (const Dispatch& dispatch : commands.dispatches) {
    if (commands.error) break;
    try {
      // The guards know only bound buffers, so a kernel faults if it reaches any other unasked.
      dispatch.code->executable->run({dispatch.sizes,
                                      dispatch.bindings,
                                      no_poll,
                                      no_print,
                                      {.guards = !dispatch.uses_resources}});
    } catch (const cw::Error& fault) {
      commands.error = new Error(page_fault, fmt::format("GPU Address Fault ({})", fault.what()));
    }
  }
  commands.status = commands.error ? failed : completed;
  commands.let_go();
}

void run_oldest(Queue& queue) {
  CommandBuffer* oldest = queue.waiting.front();
  queue.waiting.pop_front();
  run(*oldest);
  release(oldest);
}

void finish(CommandBuffer& commands) {
  require(commands.status != not_enqueued, "a wait for what is not committed never ends");
  while (commands.status == committed) run_oldest(commands.queue);
}

cw::Binding checked_buffer(const Encoder& self, const cw::Parameter& parameter,
                           const cw::apple::Slot& slot) {
  const std::optional<Bound>& bound = self.open().buffers[slot.index];
  require(bound.has_value(), "no buffer is bound at index {} for '{}'", slot.index, parameter.name);
  const cw::Binding& binding = bound->binding;
  if (!binding.data) return binding;
  require(!bound->is_bytes || slot.is_const, "bytes are bound to '{}', which is writable",
          parameter.name);
  require(binding.extent.after >= parameter.element_bytes, "'{}' has no room for one element",
          parameter.name);
  const NSUInteger alignment = std::clamp(parameter.alignment, slot.is_constant ? 4U : 1U, 16U);
  require(binding.extent.before % alignment == 0, "the offset {} of '{}' is no multiple of {}",
          binding.extent.before, parameter.name, alignment);
  return binding;
}

void dispatch(Encoder& self, MTLSize count, MTLSize group, bool counts_groups) {
  const Encoder::Tables& tables = self.open();
  require(self.pipeline != nullptr, "no pipeline is set");
  Dispatch made{self.pipeline->code, {}, {}, self.uses_resources};
  for (int axis = 0; axis < 3; ++axis) {
    const NSUInteger threads = count.axes[axis] * (counts_groups ? group.axes[axis] : 1);
    require(threads > 0 && threads <= UINT32_MAX, "an axis cannot have {} threads", threads);
    require(group.axes[axis] > 0 && group.axes[axis] <= 1024, "a group's side is out of range");
    made.sizes.total_threads[axis] = threads;
    made.sizes.group_size[axis] = group.axes[axis];
  }
  require(cw::volume(made.sizes.group_size) <= self.pipeline->max_threads,
          "the group is larger than the pipeline's limit of {}", self.pipeline->max_threads);
  NSUInteger memory = self.pipeline->static_memory();
  const cw::apple::Program& program = made.code->program;
  for (const cw::apple::Slot& slot : program.functions.front().slots) {
    const cw::Parameter& parameter = program.kernel.signature.parameters[made.bindings.size()];
    if (parameter.kind != cw::ParameterKind::group_memory) {
      made.bindings.push_back(checked_buffer(self, parameter, slot));
      continue;
    }
    require(tables.memory[slot.index].has_value(), "'{}' is given no length", parameter.name);
    const NSUInteger length = tables.memory[slot.index].value_or(0);
    memory += length;
    made.bindings.push_back({.extent = {.after = length}});
  }
  require(memory <= max_threadgroup_memory, "{} bytes of threadgroup memory are too many", memory);
  self.commands.dispatches.push_back(std::move(made));
}

void define_encoders() {
  const Methods encoder{"MTLComputeCommandEncoder"};
  encoder("setComputePipelineState:", [](Encoder& self, Pipeline* pipeline) {
    self.open();
    self.commands.hold(self.pipeline = pipeline);
  });
  encoder("setBuffer:offset:atIndex:",
          [](Encoder& self, Nullable<Buffer> given, NSUInteger offset, NSUInteger index) {
            Bound& bound = self.open(index).buffers[index].emplace();
            control().last_indices.push_back(index);
            Buffer* buffer = given.object;
            require(offset < (buffer ? buffer->length : 1), "the offset is beyond the buffer");
            if (!buffer) return;
            self.commands.hold(buffer);
            bound.binding = {buffer->on_gpu + offset, {offset, buffer->length - offset}};
          });
  encoder("setBytes:length:atIndex:", [](Encoder& self, const void* bytes, NSUInteger length,
                                         NSUInteger index) {
    require(bytes && length > 0 && length <= 4096, "{} bytes cannot be set", length);
    control().last_indices.push_back(index);
    void* copy =
        self.commands.copies.emplace_back(cw::Array::empty({NSInteger(length)}, cw::Dtype::uint8))
            .data();
    self.open(index).buffers[index] = {{std::memcpy(copy, bytes, length), {0, length}}, true};
  });
  encoder("setThreadgroupMemoryLength:atIndex:",
          [](Encoder& self, NSUInteger length, NSUInteger index) {
            require(length % 16 == 0, "the length {} is no multiple of 16", length);
            self.open(index).memory[index] = length;
          });
  encoder("useResource:usage:", [](Encoder& self, Buffer* buffer, NSUInteger usage) {
    self.open();
    require(usage == 3, "the stand-in cannot keep a kernel to reading or to writing");
    self.commands.hold(buffer);
    self.uses_resources = true;
  });
  encoder("dispatchThreadgroups:threadsPerThreadgroup:",
          [](Encoder& self, MTLSize count, MTLSize group) { dispatch(self, count, group, true); });
  encoder("dispatchThreads:threadsPerThreadgroup:",
          [](Encoder& self, MTLSize count, MTLSize group) { dispatch(self, count, group, false); });
  encoder("endEncoding", [](Encoder& self) {
    self.open();
    self.tables.reset();
    self.commands.is_encoding = false;
  });
}

}  // namespace

void define_commands() {
  define_encoders();
  Methods{"MTLDevice"}("newCommandQueue", [](Device&) { return new Queue; });
  Methods{"MTLCommandQueue"}("commandBuffer", [](Queue& self) {
    if (self.waiting.size() >= max_unfinished) run_oldest(self);
    return autoreleased(new CommandBuffer(self));
  });

  const Methods commands{"MTLCommandBuffer"};
  commands("computeCommandEncoder", [](CommandBuffer& self) {
    require(self.status == not_enqueued, "the command buffer is committed");
    require(!std::exchange(self.is_encoding, true), "another encoder is open");
    control().last_indices.clear();
    return autoreleased(new Encoder(self));
  });
  commands("commit", [](CommandBuffer& self) {
    require(!self.is_encoding, "an encoder is open");
    require(std::exchange(self.status, committed) == not_enqueued, "it is committed twice");
    retain(&self);
    self.queue.waiting.push_back(&self);
  });
  commands("waitUntilCompleted", finish);
  commands("status", [](CommandBuffer& self) {
    if (self.status == committed && ++self.polls > control().polls_to_finish) finish(self);
    return NSUInteger{self.status};
  });
  commands("error", [](CommandBuffer& self) { return self.error; });
}

}  // namespace stand_in
