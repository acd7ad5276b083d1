#pragma once

#include <cartwright/grid/derived_field.hpp>

#include <cartwright/comm/blocking_section.hpp>

#include <hdf5.h>

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

namespace cartwright::detail {

inline constexpr int field_file_version = 1;
inline constexpr const char* cell_data_group = "/VTKHDF/CellData";
inline constexpr const char* own_group = "/Cartwright";
inline constexpr const char* staggered_group = "/Cartwright/staggered";

// A large dataset begins at a multiple of Lustre's usual stripe. The numbers are fixed, so that a
// file is the same wherever it was written.
inline constexpr hsize_t alignment_bytes = 1 << 20;
inline constexpr hsize_t least_aligned_bytes = 16 * alignment_bytes;

#ifdef OPEN_MPI  // it aborts unless the path, a suffix and the rank fit in 256 bytes
inline constexpr std::size_t longest_path_for_mpi = 236;
#else
inline constexpr std::size_t longest_path_for_mpi = std::string::npos;
#endif

struct Hdf5Outline;

/// An HDF5 object, closed at the end.
class Hdf5Id {
 public:
  explicit Hdf5Id(hid_t id = H5I_INVALID_HID) : id_(id) {}
  Hdf5Id(Hdf5Id&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Hdf5Id& operator=(Hdf5Id&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Hdf5Id() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_;
};

/// Keeps HDF5 from printing its error stack while it lives.
class QuietHdf5 {
 public:
  QuietHdf5();
  QuietHdf5(const QuietHdf5&) = delete;
  QuietHdf5& operator=(const QuietHdf5&) = delete;
  ~QuietHdf5();

 private:
  H5E_auto2_t printer_ = nullptr;
  void* printer_data_ = nullptr;
};

/// A file that all ranks have open. Its calls are collective and fail on all ranks or on none.
class Hdf5File {
 public:
  enum class Kind { snapshot, checkpoint, arrays };

  /// For reading.
  Hdf5File(Communicator comm, const std::filesystem::path& path, Kind kind);

  /// An empty one in each rank's memory, to read the bytes of `path` through.
  Hdf5File(Communicator comm, const std::filesystem::path& path);

  /// A snapshot that each rank writes into its `outline`, and not to `path`.
  Hdf5File(Communicator comm, const std::filesystem::path& path, Hdf5Outline& outline);

  /// For writing to `partial`, which must exist. Messages name `path`. A file of arrays keeps what
  /// `partial` holds, if that is HDF5.
  Hdf5File(Communicator comm, const std::filesystem::path& path, Kind kind,
           const std::filesystem::path& partial);

  [[nodiscard]] const std::string& shown() const { return shown_; }
  [[nodiscard]] hid_t id() const { return file_; }

  /// Throws unless `status`, an HDF5 call's result, is a success on every rank.
  void check(std::int64_t status) const;
  [[nodiscard]] Hdf5Id checked(hid_t id) const;

  /// Throws an InputError on the calling rank: the file is sound, but does not suit.
  [[noreturn]] void refuse(const std::string& why) const;

  [[nodiscard]] Hdf5Id space(const std::vector<hsize_t>& shape) const;
  [[nodiscard]] Hdf5Id add_group(const char* name) const;
  [[nodiscard]] Hdf5Id dataset_properties() const;
  [[nodiscard]] Hdf5Id add_dataset(hid_t parent, const std::string& name, hid_t type,
                                   const std::vector<hsize_t>& shape) const;
  /// A complex value counts as two components. Returns the checksum.
  std::uint64_t add_field(hid_t parent, const FieldSource& field) const;

  [[nodiscard]] std::vector<std::string> names_in(hid_t group) const;
  [[nodiscard]] std::vector<hsize_t> shape_of(hid_t dataset) const;
  [[nodiscard]] ScalarType type_of(hid_t dataset) const;
  /// The dataset `name`, which must have the shape of `field`.
  [[nodiscard]] Hdf5Id open_field(hid_t group, const std::string& name,
                                  const FieldSource& field) const;

  // Values move a few megabytes at a time.

  /// Reads all of `dataset`, which has the shape of `field`, and keeps nothing but its checksum.
  std::uint64_t check_values(hid_t dataset, const FieldSource& field) const;

  /// Sets the field's owned cells, and returns the checksum.
  std::uint64_t read_values(hid_t dataset, const AnyField& field) const;

  /// The same for a FieldSink.
  std::uint64_t read_values(hid_t dataset, const FieldSource& like,
                            const std::function<void(const Box&, const void*)>& take) const;

  /// Writes all values, which have the HDF5 `type`, and returns the checksum. `axes` are the last
  /// so many of z, y and x; `per_cell` values of the type lie along one more, unless it is 1.
  std::uint64_t write_values(hid_t dataset, const FieldSource& field, hid_t type, int axes,
                             int per_cell) const;

  void close();

 private:
  void check_readable() const;
  [[nodiscard]] Hdf5Id access() const;
  [[nodiscard]] Hdf5Id untimed(hid_t property_class) const;
  [[nodiscard]] std::string name_for_mpi(std::string path) const;

  BlockingSection section_;
  QuietHdf5 quiet_;
  Communicator comm_;
  Kind kind_;
  bool writes_;
  std::string shown_;
  Hdf5Id outline_access_;  // holds the driver, which HDF5 uses until the file is closed
  Hdf5Id file_;
};

/// Throws if the MPI library cannot open so long a path. `shown` is the path that the message
/// names.
void check_path_length(const std::string& path, const std::string& shown);

/// Throws unless the values `name`, which are stored `at` such places, suit a field.
void check_places(const Hdf5File& file, const std::string& name, std::string_view at, At needed);

/// Of a complex type, that of its parts.
hid_t hdf5_type(ScalarType type);

/// (nz, ny, nx), and the components if there are several.
std::vector<hsize_t> dataset_shape(const Box& box, int components);

/// How many numbers a cell has in snapshots and checkpoints.
inline int numbers_per_cell(const FieldSource& field) {
  return field.components() * field.state().type.parts();
}

}  // namespace cartwright::detail
