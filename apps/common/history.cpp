#include "common/history.hpp"

#include <cartwright/detail/files.hpp>
#include <cartwright/error.hpp>

#include <fmt/format.h>

#include <cerrno>
#include <fstream>

namespace cartwright::app {
namespace {

std::string csv_text(const std::string& text) {
  if (text.find_first_of(",;\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

void History::add(const Moment& moment, const Measurements& measurements) {
  if (written_bytes_ == 0 && pending_.empty()) {
    pending_ += "step,time";
    for (const Measurement& each : measurements)
      pending_ += fmt::format(",{}", csv_text(each.label()));
    pending_ += '\n';
  }
  pending_ += fmt::format("{},{}", moment.step, moment.time);
  for (const Measurement& each : measurements) pending_ += fmt::format(",{}", each.value);
  pending_ += '\n';
}

void History::flush() {
  if (pending_.empty()) return;
  if (written_bytes_ == 0) {
    detail::replace_file(path_, pending_);
  } else if (!(std::ofstream(path_, std::ios::app | std::ios::binary) << pending_ << std::flush)) {
    const std::string reason = std::generic_category().message(errno);
    std::error_code gone;
    std::filesystem::resize_file(path_, written_bytes_, gone);
    throw Error(fmt::format("cannot write '{}': {}", path_.string(), reason));
  }
  written_bytes_ += pending_.size();
  pending_.clear();
}

}  // namespace cartwright::app
