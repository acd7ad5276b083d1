#include <cartwright/detail/files.hpp>

#include <cartwright/detail/text.hpp>
#include <cartwright/error.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <fstream>

namespace cartwright::detail {

std::string read_text(const std::filesystem::path& path, std::string_view what,
                      std::size_t most_bytes) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 1 << 16> chunk{};
  while (file && text.size() <= most_bytes) {
    file.read(chunk.data(), chunk.size());
    text.append(chunk.data(), file.gcount());
  }
  if (!file.is_open() || file.bad()) {
    throw InputError(fmt::format("cannot read the {} '{}': {}", what, path.string(),
                                 std::generic_category().message(errno)));
  }
  if (text.size() > most_bytes) {
    throw InputError(fmt::format("{}: a {} may have {} at most; is this the right file?",
                                 path.string(), what,
                                 format_bytes(static_cast<double>(most_bytes))));
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  // Old Macs end lines with a lone carriage return.
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return text;
}

std::filesystem::path partial_path(const std::filesystem::path& path) {
  return path.parent_path() / fmt::format(".{}.partial", path.filename().string());
}

void replace_file(const std::filesystem::path& path, std::string_view content) {
  const std::filesystem::path partial = partial_path(path);
  int failure = 0;
  const auto check = [&](bool succeeded) {
    if (!succeeded && failure == 0) failure = errno;
  };
  std::FILE* file = std::fopen(partial.c_str(), "wb");
  check(file != nullptr);
  if (file != nullptr) {
    check(content.empty() || std::fwrite(content.data(), content.size(), 1, file) == 1);
    check(std::fflush(file) == 0);
    check(fsync(fileno(file)) == 0);
    check(std::fclose(file) == 0);
  }
  if (failure == 0) check(std::rename(partial.c_str(), path.c_str()) == 0);
  if (failure == 0) return;
  std::remove(partial.c_str());
  throw Error(fmt::format("cannot write '{}': {}", path.string(),
                          std::generic_category().message(failure)));
}

}  // namespace cartwright::detail
