#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace cartwright::detail {

/// A user's text file, with line feeds and without a byte-order mark if it is in UTF-8. `what`
/// names the kind of file in messages.
std::string read_text(const std::filesystem::path& path, std::string_view what,
                      std::size_t most_bytes);

/// Writes `content` beside `path` and renames it into place, so that no reader ever sees a part of
/// it and a failure leaves an earlier file whole.
void replace_file(const std::filesystem::path& path, std::string_view content);

/// Where a file grows until it is complete.
std::filesystem::path partial_path(const std::filesystem::path& path);

}  // namespace cartwright::detail
