#pragma once

#include <cartwright/io/checkpoint_values.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace cartwright::detail {

/// All of a checkpoint but its fields' cells. The manual describes its text.
struct CheckpointHeader {
  static constexpr std::size_t most_bytes = std::size_t{1} << 27U;

  struct FieldEntry {
    std::int64_t step;
    std::uint64_t checksum;
    std::optional<double> time = {};
    std::string at = "centers";
  };

  std::map<std::string, FieldEntry> fields;
  CheckpointValues values;
};

std::string text_of(const CheckpointHeader& header);

/// `lines`, followed by the line with their checksum.
std::string sealed(std::string_view lines);

/// Throws an InputError that names the file as `shown`.
CheckpointHeader parse_checkpoint_header(std::string_view text, const std::string& shown);

[[noreturn]] void refuse_as_damaged(const std::string& shown, const std::string& why);

}  // namespace cartwright::detail
