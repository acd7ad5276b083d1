#pragma once

#include "hdf5_file.hpp"

#include <functional>
#include <span>

namespace cartwright::detail {

/// Throws unless each field has a name of its own that HDF5 and XDMF can take.
void check_field_names(const std::vector<FieldSource>& fields);

/// A little more than the fields take in a file.
double stored_bytes(const std::vector<FieldSource>& fields);

/// The hidden file in which `path` grows. All calls but the destructor are collective.
class PartialFile {
 public:
  /// Makes it, empty.
  PartialFile(Communicator comm, std::filesystem::path path);
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;
  /// Removes it, unless it was put in place.
  ~PartialFile();

  [[nodiscard]] const std::filesystem::path& name() const { return name_; }

  /// Makes it that long, and throws unless there is room.
  void reserve(double bytes) const;

  /// Gives it the name `path`. All ranks must have brought their bytes to the disk.
  void put_in_place() const;

 private:
  Communicator comm_;
  std::filesystem::path path_;
  std::filesystem::path name_;
};

/// Writes one rank's bytes into the PartialFile of `path`, which must have its full length. It uses
/// plain system calls, so it may run on any thread. A failure is an Error on this rank alone.
class PartWriter {
 public:
  explicit PartWriter(std::filesystem::path path) : path_(std::move(path)) {}
  PartWriter(const PartWriter&) = delete;
  PartWriter& operator=(const PartWriter&) = delete;
  ~PartWriter();

  void write(std::span<const std::byte> bytes, std::int64_t offset);

  /// Returns when all is on the disk.
  void finish();

 private:
  void check(bool has_succeeded) const;

  std::filesystem::path path_;
  int file_ = -1;  // open from the first byte on
};

/// Has `write` fill an HDF5 file of at most `bytes` beside `path`, has `inspect` look at it once it
/// is on the disk, and only then puts it in place. Collective.
void write_whole_file(const Communicator& comm, const std::filesystem::path& path,
                      Hdf5File::Kind kind, double bytes,
                      const std::function<void(const Hdf5File&)>& write,
                      const std::function<void(const std::filesystem::path&)>& inspect);

}  // namespace cartwright::detail
