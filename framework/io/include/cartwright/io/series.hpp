#pragma once

#include <cartwright/io/hdf5.hpp>

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace cartwright {

/// A time series: one NAME_STEP.hdf a snapshot, and NAME.xmf over them for ParaView and VisIt.
class SnapshotSeries {
 public:
  /// `name` may hold no '/' or ':'. Nothing is written yet. Local.
  explicit SnapshotSeries(std::filesystem::path folder, std::string name = "fields",
                          const SnapshotOptions& options = {});
  SnapshotSeries(const SnapshotSeries&) = delete;
  SnapshotSeries& operator=(const SnapshotSeries&) = delete;
  /// Brings NAME.xmf up to date, and warns if that fails. Local, unless a snapshot is under way. It
  /// then calls `wait`, whose failure ends the job. If an exception is leaving the series' scope,
  /// it drops that snapshot instead.
  ~SnapshotSeries();

  /// Writes a snapshot, making the folder if need be, and returns its path when it is complete. It
  /// replaces an earlier one of the same step. Collective.
  std::filesystem::path write(const std::vector<FieldSource>& fields, const Moment& moment);

  /// The same, but it returns once it has copied the values, and a thread writes them while the
  /// fields change. It first waits for the snapshot before. The file is complete once `test` says
  /// so, or a later `wait`, `start` or `write` returns; these throw on all ranks if it has failed.
  /// If MPI was started without threads, it does what `write` does. Collective.
  void start(const std::vector<FieldSource>& fields, const Moment& moment);

  /// Whether all snapshots are complete. It does not wait for one that is under way, but takes it
  /// further, so call it now and then. Collective.
  bool test();

  /// Returns when all snapshots are complete. Call it before a checkpoint, so that a restart finds
  /// no gap. Collective.
  void wait();

  /// The host memory that `start` takes for these fields, as a mean over the ranks. The series
  /// keeps it for the next snapshot. Local.
  [[nodiscard]] double bytes_per_rank(const std::vector<FieldSource>& fields) const;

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
  struct UnderWay;

  void begin(const std::vector<FieldSource>& fields, const Moment& moment, bool in_background);
  bool complete(bool waits);

  std::filesystem::path folder_;
  std::string name_;
  SnapshotOptions options_;
  std::map<std::int64_t, std::string> entries_;  // by step: the XDMF of the snapshots so far
  std::size_t unlisted_ = 0;
  std::vector<std::vector<std::byte>> copies_;  // kept, since fresh memory is slow to fill
  std::unique_ptr<UnderWay> under_way_;
  int exceptions_at_start_ = 0;
};

}  // namespace cartwright
