#include <cartwright/io/replace_file.hpp>

#include <cartwright/error.hpp>

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>

namespace cartwright {

std::filesystem::path detail::partial_path(const std::filesystem::path& path) {
  return path.parent_path() / fmt::format(".{}.partial", path.filename().string());
}

void replace_file(const std::filesystem::path& path, std::string_view content) {
  const std::filesystem::path partial = detail::partial_path(path);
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

}  // namespace cartwright
