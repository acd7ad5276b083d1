#include <cartwright/io/hdf5.hpp>

#include "hdf5_file.hpp"
#include "snapshot_contents.hpp"

#include <fmt/format.h>

#include <array>

namespace cartwright {
namespace {

using detail::Hdf5File;
using detail::Hdf5Id;

/// A VTKHDF file from another program has none of our attributes; it gives 0.
template <class T>
T own_attribute(const Hdf5File& file, const char* name) {
  T value = 0;
  if (H5Aexists_by_name(file.id(), detail::own_group, name, H5P_DEFAULT) <= 0) return value;
  const Hdf5Id attribute =
      file.checked(H5Aopen_by_name(file.id(), detail::own_group, name, H5P_DEFAULT, H5P_DEFAULT));
  const bool single = H5Sget_simple_extent_npoints(file.checked(H5Aget_space(attribute))) == 1;
  file.check(single ? H5Aread(attribute, detail::hdf5_type(detail::scalar_type<T>), &value) : -1);
  return value;
}

Hdf5Id open_cell_data(const Hdf5File& file) {
  const int version = own_attribute<int>(file, "format_version");
  if (version > detail::field_file_version) {
    file.refuse(
        fmt::format("it has format version {} and this Cartwright knows up to {}; use a newer one",
                    version, detail::field_file_version));
  }
  if (H5Lexists(file.id(), "/VTKHDF", H5P_DEFAULT) == 0)
    file.refuse(
        "it is an HDF5 file, but no snapshot; read_dataset reads any dataset, and read_checkpoint "
        "a checkpoint");
  return file.checked(H5Gopen2(file.id(), detail::cell_data_group, H5P_DEFAULT));
}

/// The values as they lie, and not their means at the centers.
Hdf5Id open_staggered(const Hdf5File& file, const std::string& name, const AnyField& field) {
  const std::string path = fmt::format("{}/{}", detail::staggered_group, name);
  std::array<char, 16> at{"centers"};
  if (H5Aexists_by_name(file.id(), path.c_str(), "at", H5P_DEFAULT) > 0) {
    const Hdf5Id attribute =
        file.checked(H5Aopen_by_name(file.id(), path.c_str(), "at", H5P_DEFAULT, H5P_DEFAULT));
    const Hdf5Id text = file.checked(H5Tcopy(H5T_C_S1));
    file.check(H5Tset_size(text, at.size()));
    const bool single = H5Sget_simple_extent_npoints(file.checked(H5Aget_space(attribute))) == 1;
    file.check(single ? H5Aread(attribute, text, at.data()) : -1);
  } else {
    std::ignore = file.open_field(open_cell_data(file), name, FieldSource(field).at_centers());
  }
  detail::check_places(file, name, at.data(), field.at());
  return file.open_field(file.checked(H5Gopen2(file.id(), detail::staggered_group, H5P_DEFAULT)),
                         name, field);
}

Moment moment_of(const Hdf5File& file) {
  return {own_attribute<std::int64_t>(file, "step"), own_attribute<double>(file, "time")};
}

}  // namespace

Moment read_hdf5(const std::filesystem::path& path, const AnyField& field,
                 const std::string& name) {
  const Hdf5File file(field.grid().comm(), path, Hdf5File::Kind::snapshot);
  const std::string& stored = name.empty() ? field.name() : name;
  const Hdf5Id cell_data = open_cell_data(file);
  const Hdf5Id dataset = field.at() == At::centers ? file.open_field(cell_data, stored, field)
                                                   : open_staggered(file, stored, field);
  const Moment moment = moment_of(file);
  file.check_values(dataset, field);  // so that a failure leaves the field as it is
  file.read_values(dataset, field);
  return moment;
}

detail::SnapshotContents detail::read_contents(const Communicator& comm,
                                               const std::filesystem::path& path) {
  const Hdf5File file(comm, path, Hdf5File::Kind::snapshot);
  const Hdf5Id cell_data = open_cell_data(file);
  SnapshotContents contents{moment_of(file),
                            {},
                            {},
                            own_attribute<int>(file, "format_version") > 0,
                            std::max(1, own_attribute<int>(file, "stride"))};
  for (const std::string& name : file.names_in(cell_data)) {
    const Hdf5Id dataset = file.checked(H5Dopen2(cell_data, name.c_str(), H5P_DEFAULT));
    std::vector<hsize_t> shape = file.shape_of(dataset);
    shape.resize(4, 1);
    for (int axis = 0; axis < 3; ++axis)
      contents.domain.end[axis] = static_cast<int>(shape[2 - axis]);
    contents.fields.push_back({name, file.type_of(dataset), static_cast<int>(shape[3])});
  }
  return contents;
}

}  // namespace cartwright
