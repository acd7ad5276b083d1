#include <cartwright/files.hpp>

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <fstream>

namespace cartwright {
namespace {

/// Returns the first failure's errno, or 0.
int write_to_disk(const std::filesystem::path& path, const char* mode, std::string_view content) {
  std::FILE* file = std::fopen(path.c_str(), mode);
  if (file == nullptr) return errno;
  int failure = 0;
  const auto check = [&](bool succeeded) {
    if (!succeeded && failure == 0) failure = errno;
  };
  check(content.empty() || std::fwrite(content.data(), content.size(), 1, file) == 1);
  check(std::fflush(file) == 0);
  check(fsync(fileno(file)) == 0);
  check(std::fclose(file) == 0);
  return failure;
}

[[noreturn]] void refuse_write(const std::filesystem::path& path, int failure) {
  throw Error(fmt::format("cannot write '{}': {}", path.string(),
                          std::generic_category().message(failure)));
}

}  // namespace

std::string read_bytes(const std::filesystem::path& path, std::string_view what,
                       std::size_t most_bytes) {
  std::error_code unknown;  // of a pipe
  const bool is_too_long = std::filesystem::file_size(path, unknown) > most_bytes && !unknown;
  std::ifstream file(path, std::ios::binary);
  std::string text;
  std::array<char, 1 << 16> chunk{};
  while (file && !is_too_long && text.size() <= most_bytes) {
    file.read(chunk.data(), chunk.size());
    text.append(chunk.data(), file.gcount());
  }
  if (!file.is_open() || file.bad()) {
    throw InputError(fmt::format("cannot read the {} '{}': {}", what, path.string(),
                                 std::generic_category().message(errno)));
  }
  if (is_too_long || text.size() > most_bytes) {
    throw InputError(fmt::format("{}: a {} may have {} at most; is this the right file?",
                                 path.string(), what,
                                 format_bytes(static_cast<double>(most_bytes))));
  }
  return text;
}

std::string plain_text(std::string text) {
  if (text.starts_with("\uFEFF")) text.erase(0, 3);
  // Old Macs end lines with a lone carriage return.
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return text;
}

std::string read_text(const std::filesystem::path& path, std::string_view what,
                      std::size_t most_bytes) {
  std::string text = plain_text(read_bytes(path, what, most_bytes));
  if (text.find('\0') == std::string::npos) return text;
  throw InputError(
      fmt::format("{}: this is no text in UTF-8; save the {} as that", path.string(), what));
}

std::string first_bytes(const std::filesystem::path& path, std::size_t count) {
  std::error_code unknown;
  if (!std::filesystem::is_regular_file(path, unknown)) return {};
  std::string bytes(count, '\0');
  bytes.resize(
      std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

std::filesystem::path partial_path(const std::filesystem::path& path) {
  return path.parent_path() / fmt::format(".{}.partial", path.filename().string());
}

void move_into_place(const std::filesystem::path& path) {
  if (std::rename(partial_path(path).c_str(), path.c_str()) != 0) refuse_write(path, errno);
  // The new name is safe from a power cut only once the folder is on the disk too.
  const int folder = open((path.parent_path() / ".").c_str(), O_RDONLY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

void replace_file(const std::filesystem::path& path, std::string_view content) {
  const std::filesystem::path partial = partial_path(path);
  try {
    if (const int failure = write_to_disk(partial, "wb", content)) refuse_write(path, failure);
    move_into_place(path);
  } catch (const Error&) {
    std::remove(partial.c_str());
    throw;
  }
}

void append_to_file(const std::filesystem::path& path, std::string_view content) {
  std::error_code missing;
  const std::uintmax_t size = std::filesystem::file_size(path, missing);
  if (missing) refuse_write(path, missing.value());
  const int failure = write_to_disk(path, "ab", content);
  if (failure == 0) return;
  std::filesystem::resize_file(path, size, missing);
  refuse_write(path, failure);
}

}  // namespace cartwright
