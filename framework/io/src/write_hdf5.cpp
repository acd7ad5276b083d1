#include <cartwright/io/hdf5.hpp>

#include <cartwright/error.hpp>

#include "whole_file.hpp"

#include <fmt/format.h>

namespace cartwright {
namespace {

using detail::Hdf5File;
using detail::Hdf5Id;

void check_fields(const std::vector<FieldSource>& fields) {
  if (fields.empty()) throw InputError("a snapshot needs at least one field");
  detail::check_field_names(fields);
  for (const FieldSource& field : fields) {
    const std::string& name = field.name();
    if (field.grid() != fields.front().grid()) {
      throw InputError(
          fmt::format("the fields '{}' and '{}' are on different grids; write each "
                      "grid to a file of its own",
                      fields.front().name(), name));
    }
  }
}

class SnapshotWriter {
 public:
  SnapshotWriter(const Hdf5File& file, const Grid& grid) : file_(file), grid_(grid) {}

  void write(const std::vector<FieldSource>& fields, const Moment& moment) const {
    describe_image();
    describe_moment(moment);
    const Hdf5Id cell_data = file_.add_group(detail::cell_data_group);
    for (const FieldSource& field : fields) file_.add_field(cell_data, field.at_centers());
    std::optional<Hdf5Id> staggered;
    for (const FieldSource& field : fields) {
      if (field.at() == At::centers) continue;
      if (!staggered) staggered = file_.add_group(detail::staggered_group);
      file_.add_field(*staggered, field);
      text(file_.checked(H5Dopen2(*staggered, field.name().c_str(), H5P_DEFAULT)), "at",
           name_of(field.at()));
    }
  }

 private:
  void describe_image() const {
    const Hdf5Id image = file_.add_group("/VTKHDF");
    const Cell cells = grid_.domain().end;
    const Point origin = grid_.geometry().origin;
    const Point spacing = detail::file_spacing(grid_.geometry());
    numbers<std::int64_t>(image, "Version", {1, 0});
    numbers<std::int64_t>(image, "WholeExtent", {0, cells.x, 0, cells.y, 0, cells.z});
    numbers<double>(image, "Origin", {origin.x, origin.y, origin.z});
    numbers<double>(image, "Spacing", {spacing.x, spacing.y, spacing.z});
    numbers<double>(image, "Direction", {1, 0, 0, 0, 1, 0, 0, 0, 1});
    text(image, "Type", "ImageData");
  }

  /// VTK reads only ASCII strings of a fixed length.
  void text(hid_t parent, const char* name, const std::string& value) const {
    const Hdf5Id type = file_.checked(H5Tcopy(H5T_C_S1));
    file_.check(H5Tset_size(type, value.size()));
    file_.check(H5Tset_strpad(type, H5T_STR_NULLPAD));
    attribute(parent, name, type, {}, value.data());
  }

  /// Beside VTK's group: the format, the moment, and the coordinates of the cells' faces for XDMF.
  void describe_moment(const Moment& moment) const {
    const Hdf5Id own = file_.add_group(detail::own_group);
    const int dimension = grid_.dimension();
    attribute(own, "format_version", H5T_NATIVE_INT, {}, &detail::field_file_version);
    attribute(own, "dimension", H5T_NATIVE_INT, {}, &dimension);
    attribute(own, "step", H5T_NATIVE_INT64, {}, &moment.step);
    attribute(own, "time", H5T_NATIVE_DOUBLE, {}, &moment.time);
    const Point spacing = detail::file_spacing(grid_.geometry());
    for (int axis = 0; axis < 3; ++axis) {
      const hsize_t count = grid_.domain().end[axis] + 1;
      const Hdf5Id faces = file_.add_dataset(own, {"xyz"[axis]}, H5T_NATIVE_DOUBLE, {count});
      std::vector<double> at(grid_.comm().rank() == 0 ? count : 0);
      for (std::size_t i = 0; i < at.size(); ++i) {
        at[i] = grid_.geometry().origin[axis] + static_cast<double>(i) * spacing[axis];
      }
      file_.check(at.empty() ? 0
                             : H5Dwrite(faces, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT,
                                        at.data()));
    }
  }

  void attribute(hid_t parent, const char* name, hid_t type, const std::vector<hsize_t>& shape,
                 const void* data) const {
    const Hdf5Id id =
        file_.checked(H5Acreate2(parent, name, type, file_.space(shape), H5P_DEFAULT, H5P_DEFAULT));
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
  const Cell cells = grid.domain().end;
  double bytes = 8.0 * cells.x + 8.0 * cells.y + 8.0 * cells.z + detail::stored_bytes(fields);
  for (const FieldSource& field : fields) {
    if (field.at() != At::centers) bytes += detail::stored_bytes({field.at_centers()});
  }
  detail::write_whole_file(
      grid.comm(), path, Hdf5File::Kind::snapshot, bytes,
      [&](const Hdf5File& file) { SnapshotWriter(file, grid).write(fields, moment); });
}

}  // namespace cartwright
