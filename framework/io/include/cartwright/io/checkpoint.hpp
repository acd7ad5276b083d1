#pragma once

#include <cartwright/grid/derived_field.hpp>
#include <cartwright/grid/field.hpp>
#include <cartwright/io/checkpoint_values.hpp>

#include <filesystem>
#include <vector>

namespace cartwright {

/// Stores the bits of `fields` under their names, with their step counts and times, and the first
/// rank's `values`. The grids may differ if they have the same ranks. The file replaces an earlier
/// one only once it is on the disk and has been read back right. Collective.
void write_checkpoint(const std::filesystem::path& path, const std::vector<FieldSource>& fields,
                      const CheckpointValues& values = {});

/// Gives `fields` the values, step counts and times stored under their names, on any number of
/// ranks, and returns the values. Throws an InputError if the shapes, places or types differ, or
/// the file is damaged; all fields are then as they were. Collective.
CheckpointValues read_checkpoint(const std::filesystem::path& path,
                                 const std::vector<AnyField>& fields);

/// The values alone, as needed to set up the fields. Collective.
CheckpointValues read_checkpoint_values(const Communicator& comm,
                                        const std::filesystem::path& path);

}  // namespace cartwright
