// Runs the hand-written C++ that stands for a kernel.
#include "workers/by_hand.hpp"

#include <omp.h>

#include <stdexcept>

#include "workers/worker.hpp"

namespace bench {

std::map<std::string, HandFunction>& hand_functions() {
  static std::map<std::string, HandFunction> functions;
  return functions;
}

std::string describe_contender() {
  return "C++ by " __VERSION__ ", OpenMP on " + std::to_string(omp_get_max_threads()) + " threads";
}

Run prepare(const Launch& launch, const std::vector<Argument>& arguments) {
  const auto found = hand_functions().find(launch.kernel);
  if (found == hand_functions().end()) {
    throw std::runtime_error("no by_hand.cpp offers " + launch.kernel);
  }
  std::vector<void*> data;
  data.reserve(arguments.size());
  for (const Argument& argument : arguments) data.push_back(argument.data.get());
  return [function = found->second, data] { function(data.data()); };
}

}  // namespace bench
