#pragma once

#include <cartwright/comm/communicator.hpp>

#include <filesystem>

namespace cartwright::app {

/// The folder for a run's results. An earlier run's files stay until this one has something to
/// write, and other files always do. All calls are collective.
class RunFolder {
 public:
  /// Refuses a folder that holds a run, unless `overwrite` is set. It changes nothing.
  RunFolder(Communicator comm, std::filesystem::path path, bool overwrite);

  /// Makes the folder and tries writing to it.
  void prepare() const;

  /// Removes an earlier run's files, the first time.
  void claim();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  Communicator comm_;
  std::filesystem::path path_;
  bool claimed_ = false;
};

}  // namespace cartwright::app
