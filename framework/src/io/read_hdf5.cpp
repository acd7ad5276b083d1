#include <cartwright/io/hdf5.hpp>

#include <cartwright/error.hpp>

#include "io/hdf5_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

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

std::vector<std::string> names_in(const Hdf5File& file, hid_t group) {
  std::vector<std::string> names;
  const auto add = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return herr_t{0};
  };
  file.check(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names));
  return names;
}

std::vector<hsize_t> shape_of(const Hdf5File& file, hid_t dataset) {
  const Hdf5Id space = file.checked(H5Dget_space(dataset));
  std::vector<hsize_t> shape(H5S_MAX_RANK);
  const int axes = H5Sget_simple_extent_dims(space, shape.data(), nullptr);
  file.check(axes);
  shape.resize(axes);
  return shape;
}

}  // namespace

Moment read_hdf5(const std::filesystem::path& path, const AnyField& field,
                 const std::string& name) {
  const Communicator& comm = field.grid().comm();
  const auto refuse = [&](const std::string& why) {
    throw InputError(fmt::format("cannot read '{}': {}", path.string(), why));
  };
  comm.fail_together([&] {
    if (access(path.c_str(), R_OK) != 0) refuse(std::generic_category().message(errno));
    if (!std::filesystem::is_regular_file(path)) refuse("it is not a file");
  });
  const Hdf5File file(comm, path, Hdf5File::Mode::read, path);
  const int version = own_attribute<int>(file, "format_version");
  if (version > detail::field_file_version) {
    refuse(
        fmt::format("it has format version {} and this Cartwright knows up to {}; use a newer one",
                    version, detail::field_file_version));
  }

  const Hdf5Id cell_data = file.checked(H5Gopen2(file.id(), detail::cell_data_group, H5P_DEFAULT));
  const std::string& wanted = name.empty() ? field.name() : name;
  const std::vector<std::string> names = names_in(file, cell_data);
  if (std::ranges::find(names, wanted) == names.end()) {
    refuse(fmt::format("it has no field '{}', only: {}", wanted, fmt::join(names, ", ")));
  }
  const Hdf5Id dataset = file.checked(H5Dopen2(cell_data, wanted.c_str(), H5P_DEFAULT));
  const auto stored = shape_of(file, dataset);
  const auto expected = detail::dataset_shape(field.grid().domain(), field.components());
  if (stored != expected) {
    refuse(
        fmt::format("'{}' has the shape ({}) and the field needs ({}), as z, y, x and components",
                    wanted, fmt::join(stored, ", "), fmt::join(expected, ", ")));
  }
  file.transfer(dataset, field);
  return {own_attribute<std::int64_t>(file, "step"), own_attribute<double>(file, "time")};
}

}  // namespace cartwright
