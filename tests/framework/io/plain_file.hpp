#pragma once

// Two ways to see what a snapshot holds.

#include <cartwright/io/hdf5.hpp>

#include "framework/serial_field.hpp"

#include <hdf5.h>

namespace cartwright::testing {

template <class T>
::testing::AssertionResult holds_pattern(const std::filesystem::path& path, const std::string& name,
                                         const Grid& grid, int components = 1, int first = 0) {
  const Field<T> field(name, grid, {.components = components});
  read_hdf5(path, field);
  return SerialField<T>(grid, components, first).equals(field) << " in '" << name << "'";
}

/// A file as plain, serial HDF5 sees it.
class PlainFile {
 public:
  explicit PlainFile(const std::filesystem::path& path)
      : id_(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)) {}
  PlainFile(const PlainFile&) = delete;
  PlainFile& operator=(const PlainFile&) = delete;
  ~PlainFile() { H5Fclose(id_); }

  std::vector<double> dataset(const char* name) const {
    const hid_t dataset = H5Dopen2(id_, name, H5P_DEFAULT);
    std::vector<double> values = room_for(H5Dget_space(dataset));
    H5Dread(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data());
    H5Dclose(dataset);
    return values;
  }

  haddr_t offset_of(const char* name) const {
    const hid_t dataset = H5Dopen2(id_, name, H5P_DEFAULT);
    const haddr_t offset = H5Dget_offset(dataset);
    H5Dclose(dataset);
    return offset;
  }

  std::vector<double> image_attribute(const char* name) const {
    const hid_t attribute = H5Aopen_by_name(id_, "/VTKHDF", name, H5P_DEFAULT, H5P_DEFAULT);
    std::vector<double> values = room_for(H5Aget_space(attribute));
    H5Aread(attribute, H5T_NATIVE_DOUBLE, values.data());
    H5Aclose(attribute);
    return values;
  }

 private:
  static std::vector<double> room_for(hid_t space) {
    std::vector<double> values(std::max<hssize_t>(0, H5Sget_simple_extent_npoints(space)));
    H5Sclose(space);
    return values;
  }

  hid_t id_;
};

}  // namespace cartwright::testing
