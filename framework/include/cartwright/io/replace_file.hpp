#pragma once

#include <filesystem>
#include <string_view>

namespace cartwright {

/// Writes `content` beside `path` and renames it into place, so that no reader ever sees a part of
/// it and a failure leaves an earlier file whole. Local.
void replace_file(const std::filesystem::path& path, std::string_view content);

namespace detail {

/// Where a file grows until it is complete.
std::filesystem::path partial_path(const std::filesystem::path& path);

}  // namespace detail
}  // namespace cartwright
