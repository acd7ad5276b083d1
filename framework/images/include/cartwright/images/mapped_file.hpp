#pragma once

#include <filesystem>
#include <string_view>

namespace cartwright {

/// A file's bytes, of which only the pages that are touched are read. The ranks of a node share
/// them.
class MappedFile {
 public:
  /// `what` names the kind of file in the InputError for one that is unreadable or empty.
  MappedFile(const std::filesystem::path& path, std::string_view what);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  /// All of them, for as long as this object lives.
  [[nodiscard]] std::string_view bytes() const { return {static_cast<const char*>(data_), size_}; }

 private:
  void* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace cartwright
