// The stand-in's own checks can fail.
#include <gmock/gmock.h>

#include "runtime/metal/metal_api.hpp"

using crosswarp::apple::Id;

extern "C" {
void* sel_registerName(const char* name);
void* objc_autoreleasePoolPush();
void objc_autoreleasePoolPop(void* pool);
Id objc_msgSend(Id receiver, void* selector, ...);
Id MTLCopyAllDevices();
}

namespace {

template <class... Arguments>
Id send(Id receiver, const char* selector, Arguments... arguments) {
  return objc_msgSend(receiver, sel_registerName(selector), arguments...);
}

TEST(StandInDeathTest, RefusesEachKindOfMisuse) {
  Id all = MTLCopyAllDevices();
  EXPECT_DEATH(send(all, "count"), "no autorelease pool");
  void* pool = objc_autoreleasePoolPush();
  Id device = send(all, "objectAtIndex:", 0UL);
  Id queue = send(device, "newCommandQueue");
  Id commands = send(queue, "commandBuffer");
  Id encoder = send(commands, "computeCommandEncoder");
  const crosswarp::apple::Size one{1, 1, 1};
  const std::array<char, 8192> bytes{};

  EXPECT_DEATH(send(device, "newCommandQueue:"), "does not recognise");
  EXPECT_DEATH(send(encoder, "setComputePipelineState:", queue), "wrong class");
  EXPECT_DEATH(send(encoder, "dispatchThreads:threadsPerThreadgroup:", one, one), "no pipeline");
  EXPECT_DEATH(send(encoder, "setBytes:length:atIndex:", bytes.data(), 4097UL, 0UL), "4097");
  EXPECT_DEATH(send(encoder, "setBytes:length:atIndex:", bytes.data(), 4UL, 31UL), "last index");
  EXPECT_DEATH(send(encoder, "setThreadgroupMemoryLength:atIndex:", 8UL, 0UL), "multiple of 16");
  EXPECT_DEATH(send(device, "newBufferWithBytesNoCopy:length:options:deallocator:", bytes.data(),
                    100UL, 0UL, nullptr),
               "whole pages");
  EXPECT_DEATH(send(commands, "commit"), "encoder is open");
  EXPECT_DEATH(send(commands, "waitUntilCompleted"), "not committed");
  EXPECT_DEATH(objc_autoreleasePoolPop(pool), "without endEncoding");
  send(encoder, "endEncoding");
  EXPECT_DEATH((send(commands, "release"), objc_autoreleasePoolPop(pool)),
               "after its last release");
  send(queue, "release");
  send(all, "release");
  objc_autoreleasePoolPop(pool);
}

}  // namespace
