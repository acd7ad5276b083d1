#pragma once

#include <filesystem>
#include <thread>

namespace cartwright::driver {

/// Keeps other runs out of a folder. The system lifts it however this process ends.
///
/// Some file systems have no locks, or none that other nodes see. So the holder also touches the
/// lock's file every second, and one that names another host is watched before it is taken over.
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
  [[nodiscard]] bool take();
  void sign(bool is_ours);
  void release();

  std::filesystem::path path_;
  int file_ = -1;
  int folder_ = -1;
  bool is_ours_ = false;  // a file that no run made is locked, but neither written nor deleted
  std::jthread toucher_;
};

}  // namespace cartwright::driver
