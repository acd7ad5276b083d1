#pragma once

// Fields as plain arrays, for other programs. An array has one index for each of the grid's axes,
// in the order z, y, x, and then one for the components if there are several. Each rank moves its
// own part. A file appears when it is complete, and a refused one leaves the field as it was.

#include <cartwright/grid/derived_field.hpp>

#include <filesystem>
#include <string>

namespace cartwright {

/// Writes a file for numpy.load. Collective.
void write_npy(const std::filesystem::path& path, const FieldSource& field);

/// Reads a file of numpy.save, of any type of number and in either memory order. `indices` names
/// the array's indices if they have another order, as "xyz" or "cyx" does. Values are converted to
/// the field's type; one that it cannot hold is refused. Collective.
void read_npy(const std::filesystem::path& path, const AnyField& field,
              const std::string& indices = {});

/// Writes the dataset `name`, which may be a path such as "/run/u". The other contents of an
/// existing HDF5 file are kept, which takes a copy of it. Collective.
void write_dataset(const std::filesystem::path& path, const std::string& name,
                   const FieldSource& field);

/// Reads the dataset `name` of any HDF5 file, as `read_npy` does. Collective.
void read_dataset(const std::filesystem::path& path, const std::string& name, const AnyField& field,
                  const std::string& indices = {});

}  // namespace cartwright
