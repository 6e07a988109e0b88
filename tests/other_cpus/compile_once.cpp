// compile_once ACTION FILE replaces the request in FILE by its result, or by an error's message.
#include "other_cpus/requests.hpp"

namespace crosswarp::test {
namespace {

template <class... Parts>
std::tuple<Parts...> parts_of(const std::string& request) {
  return ArchiveReader::read<std::tuple<Parts...>>(request).value();
}

std::string answer(std::string_view action, const std::string& request) {
  if (action == "image") {
    const auto [kernel, variant] = parts_of<LoweredKernel, cpu::Variant>(request);
    return archive(crosswarp_compiler()->cpu_image(kernel, variant));
  }
  const auto [records, has_headers, wanted] = parts_of<std::string, bool, std::string>(request);
  Source source = bundle::source_in(bundle::Records(records));
  if (!has_headers) source.headers.reset();
  return archive(crosswarp_compiler()->lower(source, wanted));
}

}  // namespace
}  // namespace crosswarp::test

int main(int count, char** arguments) {
  using namespace crosswarp::test;
  if (count != 3) return 2;
  try {
    write_all(arguments[2], answer(arguments[1], read_all(arguments[2])));
  } catch (const std::exception& error) {
    write_all(arguments[2], error.what());
    return 1;
  }
}
