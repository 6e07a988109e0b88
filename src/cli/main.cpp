#include <cstdio>
#include <exception>
#include <new>

#include "cli/commands.hpp"
#include "cli/errors.hpp"
#include "cli/output.hpp"

namespace {

int report(const char* prefix, const char* message, int status) {
  std::fprintf(stderr, "%s%s\n", prefix, message);
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  using namespace crosswarp;
  try {
    cli::report_write_failures_as_errors();
    cli::dispatch(argc, argv);
    return 0;
  } catch (const CompileError& error) {
    // No prefix: editors look for file:line:column at the start of the line.
    return report("", error.what(), cli::exit_failure);
  } catch (const LaunchError& error) {
    return report("crosswarp: ", error.what(), cli::exit_wrong_call);
  } catch (const std::bad_alloc&) {
    return report("crosswarp: ", "out of memory", cli::exit_failure);
  } catch (const std::exception& error) {
    return report("crosswarp: ", error.what(), cli::exit_failure);
  }
}
