#include "snapshot_plan.hpp"

#include <cartwright/error.hpp>

#include "whole_file.hpp"

#include <fmt/format.h>

#include <cstring>

namespace cartwright::detail {
namespace {

/// The cells of `box` whose indices are multiples of `stride`, with the indices divided by it.
Box thinned(Box box, int stride) {
  for (int axis = 0; axis < 3; ++axis) {
    for (int* index : {&box.begin[axis], &box.end[axis]})
      *index = *index / stride + (*index % stride != 0 ? 1 : 0);
  }
  return box;
}

/// Takes the `numbers` of each of `cells` cells, which lie `stride` cells apart.
using RowCopy = void (*)(const std::byte* from, std::byte* to, std::int64_t cells,
                         std::int64_t numbers, std::int64_t stride);

template <class From, class To>
void copy_row(const std::byte* from, std::byte* to, std::int64_t cells, std::int64_t numbers,
              std::int64_t stride) {
  if (stride == 1) numbers *= std::exchange(cells, 1);  // one long loop, which is vectorized
  for (std::int64_t cell = 0; cell < cells; ++cell) {
    for (std::int64_t i = 0; i < numbers; ++i) {
      From value;
      std::memcpy(&value, from + (cell * stride * numbers + i) * sizeof(From), sizeof(From));
      const auto stored = static_cast<To>(value);
      std::memcpy(to + (cell * numbers + i) * sizeof(To), &stored, sizeof(To));
    }
  }
}

/// Reads a box of an array that has fewer cells or bits than its field.
class SmallerReader {
 public:
  SmallerReader(const StoredArray& array, const FieldSource& field, int stride)
      : read_(cell_reader(field)),
        stride_(stride),
        from_bytes_(cell_bytes_of(field)),
        to_bytes_(array.cell_bytes()),
        numbers_(from_bytes_ == to_bytes_ ? to_bytes_ : array.numbers),
        copy_(from_bytes_ == to_bytes_       ? copy_row<std::byte, std::byte>
              : from_bytes_ == 2 * to_bytes_ ? copy_row<double, float>
                                             : copy_row<long double, float>) {}

  void operator()(const Box& box, std::byte* bytes) {
    // Whole planes are skipped, but no rows: a device would need a launch for each.
    const int planes = stride_ == 1 ? box.extent(2) : 1;
    for (int z = box.begin.z; z < box.end.z; z += planes) {
      Box source = box.with_range(2, z, z + planes);
      for (int axis = 0; axis < 3; ++axis) {
        source.begin[axis] *= stride_;
        source.end[axis] = (source.end[axis] - 1) * stride_ + 1;
      }
      const Parts parts(source, from_bytes_);
      for (std::int64_t i = 0; i < parts.size(); ++i) take(parts[i], box, bytes);
    }
  }

 private:
  void take(const Box& part, const Box& box, std::byte* bytes) {
    const Box kept = thinned(part, stride_);
    if (kept.empty()) return;
    values_.resize(std::max<std::size_t>(values_.size(), part.size() * from_bytes_));
    read_(part, values_.data());
    for (Cell row = kept.begin; row.z < kept.end.z; ++row.z) {
      for (row.y = kept.begin.y; row.y < kept.end.y; ++row.y) {
        const Cell source{row.x * stride_, row.y * stride_, row.z * stride_};
        copy_(&values_[index_in(part, source) * from_bytes_],
              bytes + index_in(box, row) * to_bytes_, kept.extent(0), numbers_, stride_);
      }
    }
  }

  CellReader read_;
  int stride_;
  std::int64_t from_bytes_;  // of a cell
  std::int64_t to_bytes_;
  std::int64_t numbers_;  // of a cell, as `copy_` counts them
  RowCopy copy_;
  std::vector<std::byte> values_;
};

void check_snapshot_fields(const std::vector<FieldSource>& fields) {
  if (fields.empty()) throw InputError("a snapshot needs at least one field");
  check_field_names(fields);
  for (const FieldSource& field : fields) {
    if (field.grid() == fields.front().grid()) continue;
    throw InputError(
        fmt::format("the fields '{}' and '{}' are on different grids; write each "
                    "grid to a file of its own",
                    fields.front().name(), field.name()));
  }
}

}  // namespace

void check_options(const SnapshotOptions& options) {
  if (options.stride >= 1) return;
  throw InputError(fmt::format(
      "SnapshotOptions::stride is {}; give 1 for all cells, or n for every n-th", options.stride));
}

SnapshotPlan plan_snapshot(const std::vector<FieldSource>& fields, const Moment& moment,
                           const SnapshotOptions& options) {
  check_snapshot_fields(fields);
  check_options(options);
  const Grid& grid = fields.front().grid();
  const int stride = options.stride;
  SnapshotPlan plan{moment,
                    options,
                    grid.dimension(),
                    thinned(grid.domain(), stride),
                    grid.geometry().origin,
                    grid.geometry().spacing,
                    {}};
  for (int axis = 0; axis < plan.dimension; ++axis) {
    // Each of the file's cells has its center where the cell that gave its value has.
    plan.origin[axis] -= (stride - 1) * plan.spacing[axis] / 2;
    plan.spacing[axis] *= stride;
  }
  for (int axis = plan.dimension; axis < 3; ++axis) plan.spacing[axis] = plan.spacing.x;

  for (std::size_t i = 0; i < fields.size(); ++i) {
    const FieldSource& field = fields[i];
    ScalarType type = field.state().type.part();
    if (options.single_precision && type.kind == ScalarType::Kind::floating)
      type = scalar_type<float>;
    const int numbers = numbers_per_cell(field);
    plan.arrays.push_back({i, field.name(), At::centers, type, numbers, plan.domain});
    // Every n-th face is no face of the file's cells.
    if (field.at() != At::centers && stride == 1)
      plan.arrays.push_back({i, field.name(), field.at(), type, numbers, field.domain()});
  }
  return plan;
}

SpreadArray stored_values(const StoredArray& array, const FieldSource& field, int stride) {
  const FieldSource source = array.at == At::centers ? field.at_centers() : field;
  const bool is_whole = stride == 1 && array.cell_bytes() == cell_bytes_of(source);
  return {field.grid(), array.domain, thinned(source.owned(), stride), array.cell_bytes(),
          is_whole ? cell_reader(source) : CellReader(SmallerReader(array, source, stride))};
}

}  // namespace cartwright::detail
