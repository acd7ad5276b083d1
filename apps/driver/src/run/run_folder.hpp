#pragma once

#include <cartwright/driver/job.hpp>
#include "run/folder_lock.hpp"

#include <filesystem>
#include <map>
#include <optional>
#include <set>

namespace cartwright::driver {

/// The folder for a run's results. An earlier run's files are kept until this one is complete, and
/// files that no run wrote always are. All calls are collective.
class RunFolder {
 public:
  /// Refuses a folder that is in use, one that holds files with the names of results unless the
  /// options say what to do with them, and a restart without a checkpoint. It leaves no trace.
  RunFolder(Communicator comm, const Options& options);

  /// Refuses a folder that evidently cannot take the results. It changes nothing.
  void check() const;

  /// Makes the folder and takes it, if it was not there before.
  void prepare();

  /// Takes the folder's run for this one. Deletes its summary, report and lines, its pictures after
  /// `step`, and what it left half written.
  void resume(std::int64_t step);

  /// Before the file `name` is written. Throws if the folder has gone, sets an earlier run's files
  /// aside, and gives another name to a file of the user's that is in the way.
  void claim(const std::string& name);
  [[nodiscard]] bool held_results() const { return held_results_; }
  [[nodiscard]] bool is_claimed() const { return claimed_; }

  /// Deletes the earlier run's files.
  void commit() const;

  /// Puts what was set aside back in place of this run's files, if there was anything.
  void roll_back() const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path checkpoint() const;

 private:
  void lock();
  void check_contents();
  void set_results_aside() const;
  void make_way(const std::filesystem::path& file);

  /// Where an earlier run's files wait: a folder that is not there yet, or holds nothing else.
  [[nodiscard]] std::filesystem::path aside() const;

  Communicator comm_;
  Communicator alone_;
  std::filesystem::path path_;
  const Options& options_;
  std::optional<FolderLock> lock_;  // on the first rank
  std::set<std::string> claimed_names_;
  std::map<std::filesystem::path, std::filesystem::path> renamed_;  // of the user's files
  bool held_results_ = false;
  bool claimed_ = false;
};

}  // namespace cartwright::driver
