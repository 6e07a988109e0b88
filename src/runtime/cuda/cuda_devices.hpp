// The NVIDIA cards. Nothing here but `wait_for_all` may be called unless a card is wanted, as the
// first call loads the driver.
#pragma once

#include <string_view>
#include <vector>

#include "runtime/device.hpp"

namespace crosswarp::cuda {

/// Those that can run kernels, in the driver's order.
std::vector<const Device*> devices();

/// Takes "cuda", which is the first of them, or "cuda:N". Null if there is no such device.
const Device* find_device(std::string_view name);

/// What is wrong with the driver or with a card, and the remedy. Empty if nothing is.
std::string_view trouble();

/// Waits for the cards that have been used.
void wait_for_all();

}  // namespace crosswarp::cuda
