// Answers each line of JSON on standard input with one on standard output.
#include "workers/worker.hpp"

#include <sys/mman.h>

#include <chrono>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <stdexcept>

namespace bench {
namespace {

using nlohmann::json;

// Every contender gets the same memory: huge pages for large arrays, as NumPy asks for.
std::shared_ptr<void> allocate(std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const std::size_t alignment = bytes >= huge_page ? huge_page : 128;
  const std::size_t rounded = (bytes + alignment - 1) / alignment * alignment;
  std::shared_ptr<void> memory(std::aligned_alloc(alignment, rounded), std::free);
  if (!memory) throw std::bad_alloc();
  if (alignment == huge_page) madvise(memory.get(), rounded, MADV_HUGEPAGE);
  return memory;
}

Argument read_argument(const json& description) {
  const std::size_t bytes = description.at("bytes");
  const std::string path = description.at("file");
  Argument argument{.data = allocate(bytes),
                    .bytes = bytes,
                    .count = description.at("count"),
                    .dtype = description.at("dtype"),
                    .is_number = description.at("is_number")};
  std::ifstream file(path, std::ios::binary);
  if (!file.read(static_cast<char*>(argument.data.get()), static_cast<std::streamsize>(bytes))) {
    throw std::runtime_error("cannot read " + path);
  }
  return argument;
}

void write_argument(const Argument& argument, const std::string& path) {
  std::ofstream file(path, std::ios::binary);
  file.write(static_cast<const char*>(argument.data.get()),
             static_cast<std::streamsize>(argument.bytes));
  if (!file.flush()) throw std::runtime_error("cannot write " + path);
}

Launch read_launch(const json& request) {
  const auto size = [&](const char* key) {
    return request.at(key).is_null() ? std::nullopt : std::optional(request[key].get<Size>());
  };
  return {.source = request.at("source"),
          .is_cuda = request.at("is_cuda"),
          .kernel = request.at("kernel"),
          .total_threads = size("total_threads"),
          .groups = size("groups"),
          .group_size = size("group_size")};
}

// Takes samples, one at least, until `seconds` have passed. Each is the mean of `batch` runs.
std::vector<double> sample(const Run& run, double seconds, int batch) {
  std::vector<double> samples;
  double spent = 0;
  do {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < batch; ++i) run();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    samples.push_back(elapsed.count() / batch);
    spent += elapsed.count();
  } while (spent < seconds);
  return samples;
}

class Worker {
 public:
  json answer(const json& request) {
    const std::string action = request.at("action");
    if (action == "describe") return describe_contender();
    if (action == "sample") return sample(run_, request.at("seconds"), request.at("batch"));
    if (action == "load") {
      run_ = nullptr;
      arguments_.clear();
      for (const json& item : request.at("arguments")) arguments_.push_back(read_argument(item));
    } else if (action == "prepare") {
      run_ = prepare(read_launch(request), arguments_);
    } else if (action == "save") {
      write_argument(arguments_.at(request.at("index")), request.at("file"));
    } else {
      throw std::runtime_error("unknown action " + action);
    }
    return nullptr;
  }

 private:
  std::vector<Argument> arguments_;
  Run run_;
};

void serve() {
  Worker worker;
  for (std::string line; std::getline(std::cin, line);) {
    json reply;
    try {
      reply["result"] = worker.answer(json::parse(line));
    } catch (const std::exception& error) {
      reply = {{"error", error.what()}};
    }
    std::cout << reply.dump(-1, ' ', false, json::error_handler_t::replace) << '\n' << std::flush;
  }
}

}  // namespace
}  // namespace bench

int main() try {
  std::ios::sync_with_stdio(false);
  bench::serve();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
