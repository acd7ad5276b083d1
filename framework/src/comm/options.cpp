#include "comm/options.hpp"

#include <cartwright/detail/text.hpp>
#include <cartwright/error.hpp>

#include "comm/data/device.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace cartwright::detail {
namespace {

constexpr std::array<std::string_view, 4> algorithm_names{"auto", "mpi", "direct", "combining"};

/// Launchers do not always pass the environment to every node, so rank 0 speaks for all.
bool switch_from_environment(const Communicator& everyone, const char* name, bool usual) {
  const char* value = std::getenv(name);
  std::string text(trim(value == nullptr ? "" : value));
  everyone.bcast(text);
  const std::string word = lowercase(text);
  if (word.empty()) return usual;
  if (word == "1" || word == "on" || word == "true" || word == "yes") return true;
  if (word == "0" || word == "off" || word == "false" || word == "no") return false;
  throw InputError(fmt::format("{} is '{}'; set it to 1 or 0", name, text));
}

}  // namespace

std::string_view name_of(Algorithm algorithm) {
  return algorithm_names.at(static_cast<std::size_t>(algorithm));
}

Algorithm algorithm_named(std::string_view name) {
  const auto* found = std::ranges::find(algorithm_names, lowercase(trim(name)));
  if (found == algorithm_names.end()) {
    throw InputError(fmt::format("there is no algorithm '{}'; the algorithms are {}", name,
                                 fmt::join(algorithm_names, ", ")),
                     "algorithm");
  }
  return static_cast<Algorithm>(found - algorithm_names.begin());
}

void set_staging(CommOptions& options, bool on) {
  options.all_on_device = on && !has_device();
  options.gpu_aware = !on && mpi_is_gpu_aware();
}

CommOptions default_options(const Communicator& everyone) {
  CommOptions options;
  options.checks = switch_from_environment(everyone, "CARTWRIGHT_CHECK", false);
  options.shared_memory = switch_from_environment(everyone, "CARTWRIGHT_SHARED_MEMORY", true);
  set_staging(options, switch_from_environment(everyone, "CARTWRIGHT_STAGING", false));
  return options;
}

}  // namespace cartwright::detail
