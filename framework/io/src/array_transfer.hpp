#pragma once

#include "hdf5_file.hpp"

namespace cartwright::detail {

/// A number, or h5py's pair for a complex one, whose parts have the type `part`.
Hdf5Id array_type(const Hdf5File& file, hid_t part, bool is_complex);

/// The grid's axes from the last to x, and the components if there are several.
std::vector<hsize_t> array_shape(const FieldSource& field);

/// Reads `dataset`, which messages call `what`. If it `is_reversed`, it lists its indices in the
/// opposite order to the one that the user knows. Collective.
void read_array(const Hdf5File& file, hid_t dataset, const std::string& what, const AnyField& field,
                const std::string& indices, bool is_reversed = false);

}  // namespace cartwright::detail
