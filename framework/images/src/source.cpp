#include "source.hpp"

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace cartwright::detail {

void refuse_file(const std::filesystem::path& path, const std::string& why) {
  throw InputError(fmt::format("cannot read '{}': {}", path.string(), why));
}

void check_not_cut_short(const std::filesystem::path& path, double needed, std::uint64_t offset,
                         std::uint64_t file_size) {
  const auto present = static_cast<double>(file_size - std::min(offset, file_size));
  if (offset <= file_size && needed <= present) return;
  refuse_file(path, fmt::format("it is cut short: its array needs {}, of which {} are missing; "
                                "save or copy it again",
                                format_bytes(needed), format_bytes(needed - present)));
}

}  // namespace cartwright::detail
