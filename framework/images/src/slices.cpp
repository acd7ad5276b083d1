#include <cartwright/text.hpp>

#include "source.hpp"

#include <algorithm>

namespace cartwright {
namespace {

/// Sorts as people count: each number is filled with zeros to the greatest length of a name.
std::string natural_key(const std::string& name) {
  constexpr std::size_t width = 256;
  constexpr const char* digits = "0123456789";
  std::string key;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t count = std::min(name.find_first_not_of(digits, at), name.size()) - at;
    if (count > 0) key.append(width - std::min(count, width), '0');
    key.append(name, at, std::max<std::size_t>(count, 1));
    at += std::max<std::size_t>(count, 1);
  }
  return lowercase(key);
}

}  // namespace

bool detail::has_tiff_ending(const std::filesystem::path& path) {
  const std::string ending = lowercase(path.extension().string());
  return ending == ".tif" || ending == ".tiff";
}

std::vector<std::filesystem::path> Image::slices_in(const std::filesystem::path& folder) {
  std::error_code error;
  std::vector<std::pair<std::string, std::filesystem::path>> found;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::filesystem::path& path = entry.path();
    if (detail::has_tiff_ending(path) && !path.filename().string().starts_with('.'))
      found.emplace_back(natural_key(path.stem().string()), path);
  }
  if (error) detail::refuse_file(folder, error.message());
  std::ranges::sort(found);
  std::vector<std::filesystem::path> slices;
  slices.reserve(found.size());
  for (auto& [key, path] : found) slices.push_back(std::move(path));
  return slices;
}

}  // namespace cartwright
