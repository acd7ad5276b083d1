#pragma once

#include <filesystem>

namespace cartwright::app {

/// Keeps other runs out of a folder. The system lifts it however this process ends.
class FolderLock {
 public:
  /// Throws an InputError if another process has the folder, and a system_error if it cannot be
  /// written to.
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  /// Takes the lock again if only its file is gone. False once the folder has been deleted, moved
  /// or replaced.
  [[nodiscard]] bool renew();

 private:
  [[nodiscard]] bool is_in_place() const;
  [[nodiscard]] bool try_to_take();

  std::filesystem::path path_;
  int file_ = -1;
  int folder_ = -1;
};

}  // namespace cartwright::app
