#pragma once

#include "common/folder_lock.hpp"
#include "common/job.hpp"

#include <filesystem>
#include <optional>

namespace cartwright::app {

/// The folder for a run's results. An earlier run's files are kept until this one is complete, and
/// other files always are. All calls are collective.
class RunFolder {
 public:
  /// Refuses a folder that is in use, one that holds a run unless the options say what to do with
  /// it, and a restart without a checkpoint. It leaves no trace.
  RunFolder(Communicator comm, const Options& options);

  /// Refuses a folder that evidently cannot take the results. It changes nothing.
  void check() const;

  /// Makes the folder and takes it, if it was not there before.
  void prepare();

  /// Takes the folder's run for this one. Deletes its summary, its pictures after `step`, and what
  /// it left half written.
  void resume(std::int64_t step);

  /// Before each write. Throws if the folder has gone, and sets an earlier run's files aside.
  void claim();
  [[nodiscard]] bool held_results() const { return held_results_; }
  [[nodiscard]] bool is_claimed() const { return claimed_; }

  /// Deletes the earlier run's files.
  void commit() const;

  /// Puts the earlier run's files back in place of this one's, if there were any.
  void roll_back() const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path checkpoint() const;

 private:
  void lock();
  void check_contents();

  Communicator comm_;
  std::filesystem::path path_;
  const Options& options_;
  std::optional<FolderLock> lock_;  // on the first rank
  bool held_results_ = false;
  bool claimed_ = false;
};

}  // namespace cartwright::app
