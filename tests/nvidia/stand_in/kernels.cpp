// The stand-in's modules and launches. Kernels run in the PTX interpreter.
#include <algorithm>
#include <cstdio>

#include "nvidia/stand_in/machine.hpp"

using namespace crosswarp;
using namespace crosswarp::stand_in;

namespace {

constexpr int error_invalid_ptx = 218;
constexpr int error_not_found = 500;
constexpr std::uint32_t shared_bytes_without_opting_in = 48 << 10;

/// A module, and its one function.
struct Loaded {
  std::unique_ptr<simulator::Module> module;  ///< None once it is unloaded.
  Card* card;
  int registers;
  std::uint32_t max_dynamic_shared_bytes;
  int launches_under_way = 0;

  const simulator::Attributes& attributes() const { return module->attributes(); }
};

Loaded& loaded_of(void* handle) {
  Loaded& loaded = *static_cast<Loaded*>(handle);
  require(loaded.module && loaded.card == &current_card(),
          "the module is loaded in the current context");
  return loaded;
}

void check_fits(const simulator::Attributes& attributes, const Card& card) {
  const auto refuse_if = [](bool is_wrong, const char* why) {
    if (is_wrong) throw simulator::Error(simulator::Error::Kind::invalid_ptx, why);
  };
  refuse_if(static_cast<int>(attributes.architecture) > card.architecture, "a later target");
  refuse_if(attributes.static_shared_bytes > shared_bytes_without_opting_in,
            "too much static shared memory");
  refuse_if(attributes.parameter_bytes > 4096, "too many bytes of parameters");
}

void write_log(const char* text, unsigned count, const int* options, void** values) {
  std::map<int, void*> given;
  for (unsigned i = 0; i < count; ++i) given[options[i]] = values[i];
  if (!given[jit_error_log]) return;
  std::snprintf(static_cast<char*>(given[jit_error_log]),
                reinterpret_cast<std::uintptr_t>(given[jit_error_log_bytes]), "%s", text);
}

void run(Loaded& loaded, simulator::Launch launch, const std::vector<std::byte>& parameters) {
  using Kind = simulator::Error::Kind;
  launch.parameters = parameters;
  launch.find_allocation = [&](Address address) {
    return machine().reachable(*loaded.card, address);
  };
  try {
    loaded.module->run(launch);
  } catch (const simulator::Error& error) {
    std::fprintf(stderr, "stand-in driver: a kernel failed: %s\n", error.what());
    loaded.card->fault = error.kind == Kind::illegal_address      ? error_illegal_address
                         : error.kind == Kind::misaligned_address ? error_misaligned_address
                                                                  : error_launch_failed;
  }
  --loaded.launches_under_way;
}

}  // namespace

DRIVER_FUNCTION cuModuleLoadDataEx(ModuleHandle* handle, const void* text, unsigned count,
                                   int* options, void** values) {
  return call(__func__, Needs::context, [&] {
    static auto* modules = new std::deque<Loaded>;
    try {
      auto module = std::make_unique<simulator::Module>(static_cast<const char*>(text));
      const simulator::Attributes attributes = module->attributes();
      check_fits(attributes, current_card());
      const int most_registers = 65536 / ((attributes.max_threads + 127) / 128 * 128) / 8 * 8;
      modules->push_back({std::move(module), &current_card(),
                          std::min(machine().registers, most_registers),
                          shared_bytes_without_opting_in - attributes.static_shared_bytes});
    } catch (const simulator::Error& error) {
      write_log(error.what(), count, options, values);
      return error_invalid_ptx;
    }
    ++machine().live_modules;
    *handle = reinterpret_cast<ModuleHandle>(&modules->back());
    return success;
  });
}

DRIVER_FUNCTION cuModuleUnload(ModuleHandle handle) {
  return call(__func__, Needs::context, [&] {
    require(loaded_of(handle).launches_under_way == 0, "the module's kernels have ended");
    loaded_of(handle).module.reset();
    --machine().live_modules;
    return success;
  });
}

DRIVER_FUNCTION cuModuleGetFunction(FunctionHandle* function, ModuleHandle module,
                                    const char* name) {
  return call(__func__, Needs::context, [&] {
    *function = reinterpret_cast<FunctionHandle>(module);
    return loaded_of(module).attributes().entry == name ? success : error_not_found;
  });
}

DRIVER_FUNCTION cuFuncGetAttribute(int* value, int which, FunctionHandle function) {
  return call(__func__, Needs::context, [&] {
    const Loaded& loaded = loaded_of(function);
    const std::map<int, int> facts = {
        {function_max_threads, loaded.attributes().max_threads},
        {function_static_shared, loaded.attributes().static_shared_bytes},
        {function_registers, loaded.registers}};
    *value = facts.at(which);
    return success;
  });
}

DRIVER_FUNCTION cuFuncSetAttribute(FunctionHandle function, int which, int value) {
  return call(__func__, Needs::context, [&] {
    Loaded& loaded = loaded_of(function);
    const std::int64_t total = std::int64_t{value} + loaded.attributes().static_shared_bytes;
    require(which == function_max_dynamic_shared && value >= 0 &&
                total <= loaded.card->attribute(card_shared_per_block),
            "the shared memory that is opted in to fits the card");
    loaded.max_dynamic_shared_bytes = value;
    return success;
  });
}

DRIVER_FUNCTION cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, FunctionHandle function,
                                                            int threads, std::size_t shared_bytes) {
  return call(__func__, Needs::context, [&] {
    const Loaded& loaded = loaded_of(function);
    require(threads > 0, "a block has threads");
    const bool fits = shared_bytes <= loaded.max_dynamic_shared_bytes &&
                      threads <= static_cast<int>(loaded.attributes().max_threads);
    const std::uint64_t all_shared_bytes = shared_bytes + loaded.attributes().static_shared_bytes;
    *blocks = fits ? loaded.card->resident_blocks(loaded.registers, threads, all_shared_bytes) : 0;
    return success;
  });
}

DRIVER_FUNCTION cuLaunchKernel(FunctionHandle function, unsigned grid_x, unsigned grid_y,
                               unsigned grid_z, unsigned block_x, unsigned block_y,
                               unsigned block_z, unsigned shared_bytes, StreamHandle stream,
                               void** parameters, void** extra) {
  return call(__func__, Needs::context, [&] {
    static std::uint64_t launches = 0;
    Loaded& loaded = loaded_of(function);
    const std::uint64_t threads = std::uint64_t{block_x} * block_y * block_z;
    require(grid_x - 1 < 0x7fff'ffff && grid_y - 1 < 0xffff && grid_z - 1 < 0xffff,
            "the grid is within the card's limits");
    require(threads - 1 < loaded.attributes().max_threads && block_z <= 64,
            "the block is within the kernel's limits");
    require(shared_bytes <= loaded.max_dynamic_shared_bytes, "the shared memory was opted in to");
    require(parameters && !extra, "the parameters are given one way");
    const auto* first = static_cast<const std::byte*>(parameters[0]);
    const std::vector<std::byte> copy(first, first + loaded.attributes().parameter_bytes);
    simulator::Launch launch;
    launch.grid = {grid_x, grid_y, grid_z};
    launch.block = {block_x, block_y, block_z};
    launch.dynamic_shared_bytes = shared_bytes;
    launch.seed = ++launches;
    ++loaded.launches_under_way;
    stream_of(stream).add([&loaded, launch, copy] { run(loaded, launch, copy); });
    return success;
  });
}
