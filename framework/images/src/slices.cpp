#include <cartwright/text.hpp>

#include "source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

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

struct SliceName {
  std::string pattern;  // with a # for each number
  std::vector<double> numbers;
};

SliceName parts_of(const std::filesystem::path& slice) {
  SliceName name;
  bool in_number = false;
  for (const char letter : lowercase(slice.stem().string())) {
    const bool is_digit = letter >= '0' && letter <= '9';
    if (is_digit && !in_number) name.numbers.push_back(0);
    if (is_digit) name.numbers.back() = 10 * name.numbers.back() + (letter - '0');
    if (!is_digit || !in_number) name.pattern += is_digit ? '#' : letter;
    in_number = is_digit;
  }
  return name;
}

/// A stray picture or a missing slice would change the sample without a trace.
void check_series(const std::filesystem::path& folder,
                  const std::vector<std::filesystem::path>& slices) {
  std::optional<double> first_step;
  for (std::size_t i = 1; i < slices.size(); ++i) {
    const SliceName before = parts_of(slices[i - 1]);
    const SliceName own = parts_of(slices[i]);
    const auto refuse = [&](const char* fault) {
      detail::refuse_file(
          folder, fmt::format("'{}' is followed by '{}', {}", slices[i - 1].filename().string(),
                              slices[i].filename().string(), fault));
    };
    if (own.pattern != before.pattern || own.numbers.size() != before.numbers.size())
      refuse("which is named in another way; move what is no slice out of the folder");
    const auto [from, to] = std::ranges::mismatch(before.numbers, own.numbers);
    const double step = to != own.numbers.end() ? *to - *from : 0;
    if (step == 0 || step != first_step.value_or(step))
      refuse("so the numbers do not rise evenly; add the missing slices, or number them anew");
    first_step = step;
  }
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
  check_series(folder, slices);
  return slices;
}

}  // namespace cartwright
