// What we assume of NVIDIA's driver, against the toolkit's headers.
#include <gtest/gtest.h>

#if !__has_include(<cuda_occupancy.h>)

TEST(Toolkit, AgreesWithOurDeclarations) { GTEST_SKIP() << "the CUDA toolkit is not installed"; }

#else

#include <cuda.h>
#include <cuda_occupancy.h>

#include "nvidia/stand_in/control.hpp"
#include "runtime/cuda/driver_api.hpp"
#include "support/kernels.hpp"

namespace crosswarp::test {
namespace {

/// Our type for one of NVIDIA's.
template <class T>
struct Ours : std::conditional<std::is_enum_v<T> && sizeof(T) == sizeof(int), int, T> {};
template <class T>
using OurType = typename Ours<T>::type;

// clang-format off
template <> struct Ours<void> : std::type_identity<void> {};
template <> struct Ours<CUcontext> : std::type_identity<cuda::Context> {};
template <> struct Ours<CUevent> : std::type_identity<cuda::Event> {};
template <> struct Ours<CUfunction> : std::type_identity<cuda::FunctionHandle> {};
template <> struct Ours<CUmodule> : std::type_identity<cuda::ModuleHandle> {};
template <> struct Ours<CUmemoryPool> : std::type_identity<cuda::Pool> {};
template <> struct Ours<CUstream> : std::type_identity<cuda::StreamHandle> {};
template <> struct Ours<CUmemPoolProps> : std::type_identity<cuda::PoolProperties> {};
template <class T> struct Ours<const T> : std::type_identity<const OurType<T>> {};
template <class T> struct Ours<T*> : std::type_identity<OurType<T>*> {};
template <class R, class... P> struct Ours<R(P...)> : std::type_identity<OurType<R>(OurType<P>...)> {};
// clang-format on

#define TEXT_OF(name) #name
#define EXPANDED(name) TEXT_OF(name)

TEST(Toolkit, AgreesWithOurDeclarations) {
#define CHECK_FUNCTION(ours, theirs, suffix, ...)                                          \
  EXPECT_TRUE((std::is_same_v<OurType<decltype(&theirs)>, decltype(cuda::Driver::ours)> && \
               std::string_view(EXPANDED(theirs)) == #theirs suffix))                      \
      << #theirs;
  CROSSWARP_DRIVER_FUNCTIONS(CHECK_FUNCTION)
#define CHECK_CONSTANT(ours, theirs, value) static_assert(cuda::ours == static_cast<int>(theirs));
  CROSSWARP_DRIVER_CONSTANTS(CHECK_CONSTANT)

  using Properties = cuda::PoolProperties;
  static_assert(sizeof(Properties) == sizeof(CUmemPoolProps));
  static_assert(offsetof(Properties, handle_types) == offsetof(CUmemPoolProps, handleTypes));
  static_assert(offsetof(Properties, location_type) == offsetof(CUmemPoolProps, location.type));
  static_assert(offsetof(Properties, location) == offsetof(CUmemPoolProps, location.id));
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(CU_STREAM_LEGACY), 1U);
}

/// From the table of compute capabilities in NVIDIA's programming guide.
cudaOccDeviceProp properties_of(int major, std::size_t shared_kib) {
  cudaOccDeviceProp properties;
  properties.computeMajor = major;
  properties.maxThreadsPerBlock = 1024;
  properties.maxThreadsPerMultiprocessor = 2048;
  properties.regsPerBlock = properties.regsPerMultiprocessor = 65536;
  properties.warpSize = 32;
  properties.numSms = 1;
  properties.sharedMemPerBlock = 48 << 10;
  properties.sharedMemPerMultiprocessor = shared_kib << 10;
  properties.sharedMemPerBlockOptin = (shared_kib - 1) << 10;
  properties.reservedSharedMemPerBlock = 1 << 10;
  return properties;
}

TEST(Toolkit, AgreesWithOurOccupancy) {
  const std::pair<const char*, cudaOccDeviceProp> cards[] = {{"cuda:0", properties_of(9, 228)},
                                                             {"cuda:1", properties_of(8, 164)}};
  for (const int registers : {32, 33, 56}) {
    stand_in_set_registers(registers);
    const Kernel kernel = metal_function(
        "kernel void k(device int* x, uint i [[thread_index_in_threadgroup]]) { x[i] = " +
        std::to_string(registers) + "; }");
    for (const auto& [name, properties] : cards) {
      cudaOccFuncAttributes attributes;
      attributes.maxThreadsPerBlock = 1024;
      attributes.numRegs = registers;
      attributes.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
      attributes.maxDynamicSharedSizeBytes = properties.sharedMemPerBlockOptin;
      attributes.numBlockBarriers = 1;
      const cudaOccDeviceState state;
      int grid = 0;
      int best = 0;
      ASSERT_EQ(
          cudaOccMaxPotentialOccupancyBlockSize(&grid, &best, &properties, &attributes, &state),
          CUDA_OCC_SUCCESS);
      EXPECT_EQ(kernel.info(name).registers, static_cast<std::uint32_t>(registers));
      EXPECT_EQ(kernel.launch_config(1 << 20, name).group_size.x, best);
      for (int threads = 1; threads <= 1024; threads += 31) {
        for (const int shared : {0, 1, 6144, 6145, 50'000, 166'912, 166'913, 232'448, 232'449}) {
          cudaOccResult expected{};
          ASSERT_EQ(cudaOccMaxActiveBlocksPerMultiprocessor(&expected, &properties, &attributes,
                                                            &state, threads, shared),
                    CUDA_OCC_SUCCESS);
          ASSERT_EQ(static_cast<int>(kernel.occupancy(threads, shared, name).groups_per_unit),
                    expected.activeBlocksPerMultiprocessor)
              << name << ", " << registers << " registers, " << threads << " threads, " << shared;
        }
      }
    }
  }
  stand_in_set_registers(32);
}

}  // namespace
}  // namespace crosswarp::test

#endif
