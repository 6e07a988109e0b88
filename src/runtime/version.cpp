#include "crosswarp/crosswarp.hpp"

namespace crosswarp {

std::string_view version() { return CROSSWARP_VERSION; }

}  // namespace crosswarp
