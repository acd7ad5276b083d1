#pragma once

#include <cartwright/grid/derived_field.hpp>
#include <cartwright/grid/field.hpp>
#include <cartwright/io/checkpoint_values.hpp>

#include <filesystem>
#include <functional>
#include <vector>

namespace cartwright {

/// Stores the bits of `fields` under their names, with their step counts and times, and the first
/// rank's `values`. The grids may differ if they have the same ranks. The file replaces an earlier
/// one only once it is on the disk and has been read back right. Collective.
void write_checkpoint(const std::filesystem::path& path, const std::vector<FieldSource>& fields,
                      const CheckpointValues& values = {});

/// Takes back what a DerivedField has stored.
struct FieldSink {
  FieldSource like;  ///< gives the name, the grid, the type and the components
  /// Gets the owned cells box by box, in the kernels' memory: x fastest, and the components of a
  /// cell side by side.
  std::function<void(const Box&, const void* values)> take;
};

/// Gives `fields` the values, step counts and times stored under their names, on any number of
/// ranks, and returns the values. Throws an InputError if the shapes, places or types differ, or
/// the file is damaged; all fields are then as they were, and no sink was called. Collective.
CheckpointValues read_checkpoint(const std::filesystem::path& path,
                                 const std::vector<AnyField>& fields,
                                 const std::vector<FieldSink>& sinks = {});

/// The values alone, as needed to set up the fields. Collective.
CheckpointValues read_checkpoint_values(const Communicator& comm,
                                        const std::filesystem::path& path);

}  // namespace cartwright
