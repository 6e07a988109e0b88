// The fields of each struct that the cache stores or keys on. A structured binding must name every
// member, so a member that is added to a struct and not here fails to compile.
#pragma once

#include <concepts>
#include <tuple>
#include <type_traits>

#include "core/compiler_interface.hpp"

namespace crosswarp {

#define CROSSWARP_FIELDS(Struct, ...)                     \
  template <class T>                                      \
    requires std::same_as<std::remove_const_t<T>, Struct> \
  auto fields_of(T& object) {                             \
    auto& [__VA_ARGS__] = object;                         \
    return std::tie(__VA_ARGS__);                         \
  }

CROSSWARP_FIELDS(CompileOptions, language, defines, include_dirs, constants, math_mode, strict)
CROSSWARP_FIELDS(Source, text, name, directory, options, headers, allows_double)
CROSSWARP_FIELDS(Dependency, path, contents)
CROSSWARP_FIELDS(Parameter, name, type, kind, dtype, components, element_bytes, alignment, written)
CROSSWARP_FIELDS(Variable, parameter, shape, bytes, initial_bytes)
CROSSWARP_FIELDS(Signature, name, location, parameters, group_limit, min_resident_groups,
                 whole_groups, variables, asks_occupancy)
CROSSWARP_FIELDS(SentArgument, type, words, source, text)
CROSSWARP_FIELDS(MessageSite, kind, words, location, text, arguments, child)
CROSSWARP_FIELDS(Accumulator, parameter, dtype, operation)
CROSSWARP_FIELDS(KernelTraits, sees_groups, sees_warps, prefers_columns, has_loops, instructions,
                 shared_bytes, private_bytes, accumulators)
CROSSWARP_FIELDS(LoweredKernel, signature, traits, bitcode, error, sites, descendants)
CROSSWARP_FIELDS(FrontEndResult, kernel_names, dependencies, kernels, variables)
CROSSWARP_FIELDS(cpu::Variant, layout, group_size, edge_groups, large_buffers, reversed_views,
                 constant_inputs, private_accumulators, streamed_outputs, unguarded, checked)
CROSSWARP_FIELDS(CheckSite, event, location, memory, index, array, array_bytes, element_bytes,
                 bytes, alignment, reads, writes, is_atomic, is_volatile, combines, compares,
                 releases, within_group, may_be_own)
CROSSWARP_FIELDS(cpu::Fixup, offset, symbol)
CROSSWARP_FIELDS(cpu::FaultSite, location, parameter, array, array_bytes, element_bytes, is_read)
CROSSWARP_FIELDS(cpu::Image, bytes, fixups, fault_sites, loop_locations, check_sites, entry_offset,
                 scratch_bytes, stack_bytes, batch_groups)
CROSSWARP_FIELDS(ptx::Variant, architecture, group_size, whole_groups, native_blocks, native_grid,
                 constant_inputs, inline_values, private_accumulators, merged, guarded)
CROSSWARP_FIELDS(ptx::Slot, passing, offset)
CROSSWARP_FIELDS(ptx::Image, text, slots, parameter_bytes, shared_bytes, strides_over_groups,
                 guard_sites)
CROSSWARP_FIELDS(apple::Slot, index, is_constant, is_const)
CROSSWARP_FIELDS(apple::Function, name, slots)
CROSSWARP_FIELDS(apple::FunctionConstant, name, index, dtype, components)
CROSSWARP_FIELDS(apple::Program, text, kernel, functions, constants, dependencies, has_outbox,
                 variables)

#undef CROSSWARP_FIELDS

}  // namespace crosswarp
