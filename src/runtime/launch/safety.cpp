#include "runtime/launch/safety.hpp"

#include <cstdlib>
#include <locale>
#include <sstream>

#include "runtime/environment.hpp"
#include "runtime/fail.hpp"

namespace crosswarp {
namespace {

double time_limit_from_environment() {
  const char* text = std::getenv("CROSSWARP_TIME_LIMIT");
  if (!text || !*text) return 0;
  std::istringstream stream(text);
  stream.imbue(std::locale::classic());
  double seconds = 0;
  if (!(stream >> seconds) || !stream.eof() || seconds < 0) {
    fail("CROSSWARP_TIME_LIMIT must be a number of seconds, or 0 for no limit, but is '{}'", text);
  }
  return seconds;
}

}  // namespace

const Safety& Safety::by_default() {
  static const Safety usual{.check = environment_number("CROSSWARP_CHECK", 0, 1) == 1U,
                            .time_limit = time_limit_from_environment()};
  return usual;
}

void Safety::refuse_time_limit(double seconds) {
  fail("time_limit must be a number of seconds, or 0 for the default, but is {}", seconds);
}

}  // namespace crosswarp
