#include "options.hpp"

#include <cartwright/text.hpp>
#include <cartwright/error.hpp>

#include "data/device.hpp"
#include "run/server.hpp"

#include <fmt/format.h>

#include <cstdlib>

namespace cartwright::detail {
namespace {

bool switch_from_environment(const Communicator& everyone, const char* name, bool usual) {
  const std::string text = setting_of_first_rank(everyone, name);
  const std::string word = lowercase(text);
  if (word.empty()) return usual;
  if (word == "1" || word == "on" || word == "true" || word == "yes") return true;
  if (word == "0" || word == "off" || word == "false" || word == "no") return false;
  throw InputError(fmt::format("{} is '{}'; set it to 1 or 0", name, text));
}

}  // namespace

std::string setting_of_first_rank(const Communicator& everyone, const char* name) {
  const char* value = std::getenv(name);
  std::string text(trim(value == nullptr ? "" : value));
  everyone.bcast(text);
  return text;
}

bool may_serve(const Communicator& everyone) {
  return switch_from_environment(everyone, "CARTWRIGHT_SERVING",
                                 everyone.allreduce(Server::is_in_program, op::logical_or));
}

void set_staging(CommOptions& options, bool on) {
  options.all_on_device = on && !has_device();
  options.gpu_aware = !on && mpi_is_gpu_aware();
}

CommOptions default_options(const Communicator& everyone) {
  CommOptions options;
  options.checks =
      switch_from_environment(everyone, "CARTWRIGHT_CHECK", false) ? Checks::all : Checks::some;
  options.shared_memory = switch_from_environment(everyone, "CARTWRIGHT_SHARED_MEMORY", true);
  set_staging(options, switch_from_environment(everyone, "CARTWRIGHT_STAGING", false));
  return options;
}

}  // namespace cartwright::detail
