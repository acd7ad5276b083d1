#include <cartwright/io/hdf5.hpp>

#include <cartwright/detail/files.hpp>
#include <cartwright/detail/text.hpp>
#include <cartwright/error.hpp>

#include "grid/state.hpp"
#include "io/hdf5_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <set>

namespace cartwright {
namespace {

using detail::Hdf5File;
using detail::Hdf5Id;

void check_fields(const std::vector<FieldSource>& fields) {
  if (fields.empty()) throw InputError("a snapshot needs at least one field");
  std::set<std::string> names;
  for (const FieldSource& field : fields) {
    const std::string& name = field.name();
    if (field.grid() != fields.front().grid()) {
      throw InputError(
          fmt::format("the fields '{}' and '{}' are on different grids; write each "
                      "grid to a file of its own",
                      fields.front().name(), name));
    }
    // HDF5 reads '/' as a group, and XDMF ':' as the end of the file's name.
    if (name.empty() || name == "." || name.find_first_of("/:") != std::string::npos ||
        !names.insert(name).second) {
      throw InputError(
          fmt::format("cannot store a field as '{}': names must differ, and hold no "
                      "'/' or ':'",
                      name));
    }
  }
}

/// A little more than the file will take.
double file_bytes(const std::vector<FieldSource>& fields) {
  const Box domain = fields.front().grid().domain();
  constexpr double metadata_bytes = 1 << 16;
  double bytes = metadata_bytes + 8.0 * domain.end.x + 8.0 * domain.end.y + 8.0 * domain.end.z;
  for (const FieldSource& field : fields) {
    bytes += static_cast<double>(domain.size()) * field.components() * field.state().type.bytes;
  }
  return bytes;
}

/// Makes the partial file and claims its room. MPI-IO libraries give no reason when they fail, and
/// some do not notice a full disk or quota at all.
void reserve(const std::filesystem::path& path, double bytes) {
  const auto refuse = [&](const std::string& why) {
    throw Error(fmt::format("cannot write '{}': {}", path.string(), why));
  };
  const std::filesystem::path partial = detail::partial_path(path);
  std::error_code unknown;
  const auto room =
      static_cast<double>(std::filesystem::space(path.parent_path() / ".", unknown).available);
  if (!unknown && bytes > room) {
    refuse(fmt::format("it needs {} and the disk has {} free", detail::format_bytes(bytes),
                       detail::format_bytes(room)));
  }
  const int file = open(partial.c_str(), O_WRONLY | O_CREAT, 0666);
  if (file < 0) refuse(std::generic_category().message(errno));
  int failure = 0;
#ifdef __linux__  // posix_fallocate would write every block where the file system cannot reserve
  if (fallocate(file, 0, 0, static_cast<off_t>(bytes)) != 0) failure = errno;
#endif
  close(file);
  if (failure == ENOSPC || failure == EDQUOT || failure == EFBIG) {
    refuse(fmt::format("there is no room for {}: {}", detail::format_bytes(bytes),
                       std::generic_category().message(failure)));
  }
}

class SnapshotWriter {
 public:
  SnapshotWriter(const Hdf5File& file, const Grid& grid) : file_(file), grid_(grid) {}

  void write(const std::vector<FieldSource>& fields, const Moment& moment) const {
    describe_image();
    describe_moment(moment);
    const Hdf5Id cell_data = group(detail::cell_data_group);
    for (const FieldSource& field : fields) {
      const Hdf5Id values = dataset(cell_data, field.name(), detail::hdf5_type(field.state().type),
                                    detail::dataset_shape(grid_.domain(), field.components()));
      file_.transfer(values, field);
    }
  }

 private:
  void describe_image() const {
    const Hdf5Id image = group("/VTKHDF");
    const Cell cells = grid_.domain().end;
    const Point origin = grid_.geometry().origin;
    const Point spacing = detail::file_spacing(grid_.geometry());
    numbers<std::int64_t>(image, "Version", {1, 0});
    numbers<std::int64_t>(image, "WholeExtent", {0, cells.x, 0, cells.y, 0, cells.z});
    numbers<double>(image, "Origin", {origin.x, origin.y, origin.z});
    numbers<double>(image, "Spacing", {spacing.x, spacing.y, spacing.z});
    numbers<double>(image, "Direction", {1, 0, 0, 0, 1, 0, 0, 0, 1});

    // VTK reads only a fixed-length ASCII string here.
    constexpr std::string_view kind = "ImageData";
    const Hdf5Id text = file_.checked(H5Tcopy(H5T_C_S1));
    file_.check(H5Tset_size(text, kind.size()));
    file_.check(H5Tset_strpad(text, H5T_STR_NULLPAD));
    attribute(image, "Type", text, {}, kind.data());
  }

  /// Beside VTK's group: the format, the moment, and the coordinates of the cells' faces for XDMF.
  void describe_moment(const Moment& moment) const {
    const Hdf5Id own = group(detail::own_group);
    const int dimension = grid_.dimension();
    attribute(own, "format_version", H5T_NATIVE_INT, {}, &detail::field_file_version);
    attribute(own, "dimension", H5T_NATIVE_INT, {}, &dimension);
    attribute(own, "step", H5T_NATIVE_INT64, {}, &moment.step);
    attribute(own, "time", H5T_NATIVE_DOUBLE, {}, &moment.time);
    const Point spacing = detail::file_spacing(grid_.geometry());
    for (int axis = 0; axis < 3; ++axis) {
      const hsize_t count = grid_.domain().end[axis] + 1;
      const Hdf5Id faces = dataset(own, {"xyz"[axis]}, H5T_NATIVE_DOUBLE, {count});
      std::vector<double> at(grid_.comm().rank() == 0 ? count : 0);
      for (std::size_t i = 0; i < at.size(); ++i) {
        at[i] = grid_.geometry().origin[axis] + static_cast<double>(i) * spacing[axis];
      }
      file_.check(at.empty() ? 0
                             : H5Dwrite(faces, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                                        at.data()));
    }
  }

  /// Without time stamps, equal fields give equal files.
  [[nodiscard]] Hdf5Id untimed(hid_t property_class) const {
    Hdf5Id properties = file_.checked(H5Pcreate(property_class));
    file_.check(H5Pset_obj_track_times(properties, false));
    return properties;
  }

  [[nodiscard]] Hdf5Id group(const char* name) const {
    return file_.checked(
        H5Gcreate2(file_.id(), name, H5P_DEFAULT, untimed(H5P_GROUP_CREATE), H5P_DEFAULT));
  }

  [[nodiscard]] Hdf5Id space(const std::vector<hsize_t>& shape) const {
    return file_.checked(
        shape.empty() ? H5Screate(H5S_SCALAR)
                      : H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
  }

  [[nodiscard]] Hdf5Id dataset(hid_t parent, const std::string& name, hid_t type,
                               const std::vector<hsize_t>& shape) const {
    const Hdf5Id properties = untimed(H5P_DATASET_CREATE);
    file_.check(H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER));
    return file_.checked(
        H5Dcreate2(parent, name.c_str(), type, space(shape), H5P_DEFAULT, properties, H5P_DEFAULT));
  }

  void attribute(hid_t parent, const char* name, hid_t type, const std::vector<hsize_t>& shape,
                 const void* data) const {
    const Hdf5Id id =
        file_.checked(H5Acreate2(parent, name, type, space(shape), H5P_DEFAULT, H5P_DEFAULT));
    file_.check(H5Awrite(id, type, data));
  }

  template <class T>
  void numbers(hid_t parent, const char* name, const std::vector<T>& values) const {
    attribute(parent, name, detail::hdf5_type(detail::scalar_type<T>),
              std::vector<hsize_t>(1, values.size()), values.data());
  }

  const Hdf5File& file_;
  const Grid& grid_;
};

}  // namespace

void write_hdf5(const std::filesystem::path& path, const std::vector<FieldSource>& fields,
                const Moment& moment) {
  check_fields(fields);
  const Grid& grid = fields.front().grid();
  const Communicator& comm = grid.comm();
  const std::filesystem::path partial = detail::partial_path(path);
  std::error_code failure;
  const auto reserve_room = [&] {
    if (comm.rank() == 0) reserve(path, file_bytes(fields));
  };
  if (comm.rank() == 0) std::filesystem::remove(partial, failure);  // of a run that was killed
  try {
    // Before HDF5 has the file, as it crashes at exit after failing to close one, and again after
    // it has emptied it.
    comm.fail_together(reserve_room);
    Hdf5File file(comm, partial, Hdf5File::Mode::write, path);
    comm.fail_together(reserve_room);
    SnapshotWriter(file, grid).write(fields, moment);
    file.close();
    comm.fail_together([&] {
      if (comm.rank() == 0) std::filesystem::rename(partial, path, failure);
      if (failure)
        throw Error(fmt::format("cannot write '{}': {}", path.string(), failure.message()));
    });
  } catch (const Error&) {
    if (comm.rank() == 0) std::filesystem::remove(partial, failure);
    throw;
  }
}

}  // namespace cartwright
