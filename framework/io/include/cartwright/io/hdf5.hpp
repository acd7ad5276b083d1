#pragma once

#include <cartwright/grid/derived_field.hpp>
#include <cartwright/grid/field.hpp>

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cartwright {

/// When a snapshot was taken.
struct Moment {
  std::int64_t step = 0;
  double time = 0;
};

/// How to make a snapshot smaller. By default it has every value as it is.
struct SnapshotOptions {
  bool single_precision = false;  ///< wider floating-point values are rounded to `float`
  bool compress = false;          ///< without loss, by filters that every HDF5 reader has
  int stride = 1;                 ///< keeps every n-th cell along each axis, from the first on
};

/// Writes fields of one grid, under their names, to one VTKHDF file that ParaView and h5py open.
/// The file appears when it is complete, and only then replaces an earlier one. Collective.
void write_hdf5(const std::filesystem::path& path, const std::vector<FieldSource>& fields,
                const Moment& moment, const SnapshotOptions& options = {});

/// The same, at the first field's step count and time, which are 0 for a derived one.
template <std::convertible_to<FieldSource>... Fields>
void write_hdf5(const std::filesystem::path& path, const FieldSource& first,
                const Fields&... others) {
  const std::optional<AnyField>& stored = first.state().stored;
  write_hdf5(path, {first, others...}, stored ? Moment{stored->step(), stored->time()} : Moment{});
}

/// Reads the values stored under `name`, by default the field's own, on any number of ranks. The
/// cells and components must match; the value type is converted. After an InputError the field is
/// as it was. Collective.
Moment read_hdf5(const std::filesystem::path& path, const AnyField& field,
                 const std::string& name = {});

}  // namespace cartwright
