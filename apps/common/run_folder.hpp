#pragma once

#include <cartwright/comm/communicator.hpp>

#include <filesystem>

namespace cartwright::app {

/// The folder for a run's results. An earlier run's files are kept until this one is complete, and
/// other files always are. All calls are collective.
class RunFolder {
 public:
  /// Refuses a folder that holds a run, unless `overwrite` is set. It changes nothing.
  RunFolder(Communicator comm, std::filesystem::path path, bool overwrite);

  /// Refuses a folder that evidently cannot take the results. It changes nothing.
  void check(bool writes_fields) const;

  /// Makes the folder and tries writing to it.
  void prepare() const;

  /// Sets an earlier run's files aside, the first time.
  void claim();
  [[nodiscard]] bool held_results() const { return held_results_; }
  [[nodiscard]] bool is_claimed() const { return claimed_; }

  /// Deletes the earlier run's files.
  void commit() const;

  /// Puts the earlier run's files back in place of this one's, if there were any.
  void roll_back() const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  Communicator comm_;
  std::filesystem::path path_;
  bool held_results_ = false;
  bool claimed_ = false;
};

}  // namespace cartwright::app
