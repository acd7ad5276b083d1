#pragma once

#include <cartwright/io/hdf5.hpp>

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace cartwright {

/// A time series: one NAME_STEP.hdf a snapshot, and NAME.xmf over them for ParaView and VisIt.
class SnapshotSeries {
 public:
  /// `name` may hold no '/' or ':'. Nothing is written yet. Local.
  explicit SnapshotSeries(std::filesystem::path folder, std::string name = "fields");
  SnapshotSeries(const SnapshotSeries&) = delete;
  SnapshotSeries& operator=(const SnapshotSeries&) = delete;
  /// Brings NAME.xmf up to date, and warns if that fails. Local.
  ~SnapshotSeries();

  /// Writes a snapshot, making the folder if need be, and returns its path. It replaces an
  /// earlier one of the same step. Collective.
  std::filesystem::path write(const std::vector<FieldSource>& fields, const Moment& moment);

  /// After a restart: takes up the folder's snapshots up to `step`, and deletes later ones. It
  /// leaves files that only have such a name. Collective, with the communicator of the fields'
  /// grid.
  void resume(const Communicator& comm, std::int64_t step);

  /// Whether `file`, in any folder, is a snapshot or the list of a series of this name, by its name
  /// and its content. `alone` holds only the calling rank.
  [[nodiscard]] bool recognizes(const Communicator& alone, const std::filesystem::path& file) const;

  /// A long series rewrites NAME.xmf only now and then. This, like the destructor, brings it up to
  /// date. Local.
  void flush();

  /// Where the snapshot of `step` goes.
  [[nodiscard]] std::filesystem::path path_of(std::int64_t step) const;

 private:
  std::filesystem::path folder_;
  std::string name_;
  std::map<std::int64_t, std::string> entries_;  // by step: the XDMF of the snapshots so far
  std::size_t unlisted_ = 0;
};

}  // namespace cartwright
