#pragma once

#include "snapshot_layout.hpp"
#include "whole_file.hpp"
#include "worker.hpp"

namespace cartwright::detail {

/// A snapshot on its way to the disk. The calling thread collects the values in parts and lays out
/// the file; a Worker compresses and writes the parts. If it ends before it is complete, it leaves
/// no file. That is local, and all else is collective.
class SnapshotWrite {
 public:
  using Copies = std::vector<std::vector<std::byte>>;

  /// Takes the values. With `copies`, which must outlive this, it keeps them there for a thread.
  /// Without, it deals with each part before it takes the next. `afterwards` is a job for the
  /// first rank's Worker, once the file is in place.
  SnapshotWrite(std::filesystem::path path, SnapshotPlan plan,
                const std::vector<FieldSource>& fields, Copies* copies,
                std::function<void()> afterwards = {});

  /// Goes on as far as it can, and tells whether the file is in place. It is, if this `waits`.
  bool complete(bool waits);

 private:
  /// What the Workers are at. All ranks end one stage before any begins the next.
  enum class Stage { packing, writing, placing };

  void take_values(const std::vector<FieldSource>& fields, Copies* copies);
  void take_part(const StoredArray& array, std::int64_t number, std::span<const std::byte> values);
  void make_file(const std::vector<std::int64_t>& packed_sizes);
  void write_packed_parts();
  void put_in_place();
  bool all_are_idle(bool waits);

  Communicator comm_;
  std::filesystem::path path_;
  SnapshotPlan plan_;
  std::function<void()> afterwards_;
  Stage stage_ = Stage::packing;
  SnapshotLayout layout_;
  std::optional<PartialFile> file_;
  PartWriter writer_;
  std::vector<std::vector<std::byte>> packed_;  // by part; those of other ranks are empty
  Worker worker_;                               // last, as its jobs use the others
};

}  // namespace cartwright::detail
