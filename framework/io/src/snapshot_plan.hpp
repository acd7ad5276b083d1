#pragma once

// What a snapshot is to hold of its fields.

#include <cartwright/io/hdf5.hpp>

#include "file_parts.hpp"

namespace cartwright::detail {

/// One dataset of values.
struct StoredArray {
  std::size_t field;  ///< its place in the list of fields
  std::string name;
  At at;
  ScalarType type;  ///< of one number in the file
  int numbers;      ///< in a cell
  Box domain;

  [[nodiscard]] std::int64_t cell_bytes() const { return std::int64_t{numbers} * type.bytes; }
  [[nodiscard]] Parts parts() const { return {domain, cell_bytes()}; }
};

/// It refers to no field, so it may outlive them.
struct SnapshotPlan {
  Moment moment;
  SnapshotOptions options;
  int dimension;
  Box domain;  ///< of the file's cells, as are the origin and the spacing
  Point origin;
  Point spacing;
  std::vector<StoredArray> arrays;
};

/// Throws an InputError unless they are valid.
void check_options(const SnapshotOptions& options);

/// Throws an InputError unless the fields can share a snapshot. Local.
SnapshotPlan plan_snapshot(const std::vector<FieldSource>& fields, const Moment& moment,
                           const SnapshotOptions& options);

/// The present values of `array`, which every `stride`-th cell of `field` gives. Collective.
SpreadArray stored_values(const StoredArray& array, const FieldSource& field, int stride);

}  // namespace cartwright::detail
