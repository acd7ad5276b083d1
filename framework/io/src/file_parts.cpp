#include "file_parts.hpp"

#include <algorithm>

namespace cartwright::detail {
namespace {

constexpr std::int64_t bytes_per_transfer = 1 << 23;

void split_into(std::vector<Box>& parts, const Box& box, int axis, std::int64_t most_cells) {
  if (box.size() <= most_cells) {
    parts.push_back(box);
    return;
  }
  const std::int64_t layer_cells = box.size() / box.extent(axis);
  const auto layers = static_cast<int>(std::max<std::int64_t>(1, most_cells / layer_cells));
  for (int low = box.begin[axis]; low < box.end[axis]; low += layers) {
    split_into(parts, box.with_range(axis, low, std::min(low + layers, box.end[axis])), axis - 1,
               most_cells);
  }
}

/// Where the box is one stretch of the file, so is each part.
std::vector<Box> parts_of(const Box& box, std::int64_t cell_bytes) {
  std::vector<Box> parts;
  split_into(parts, box, 2, std::max<std::int64_t>(1, bytes_per_transfer / cell_bytes));
  return parts;
}

/// The ranks whose blocks have the same range along the grid's last axis. Together they own one
/// stretch of a dataset, whose parts they take turns to collect.
class Layer {
 public:
  /// Collective.
  Layer(const FieldSource& field)
      : field_(field),
        read_(cell_reader(field)),
        blocks_(field.grid().comm().allgather(field.owned())) {
    const int axis = field.grid().dimension() - 1;
    const Box owned = field.owned();
    for (int rank = 0; rank < std::ssize(blocks_); ++rank) {
      if (blocks_[rank].begin[axis] == owned.begin[axis]) ranks_.push_back(rank);
    }
    parts_ = parts_of(field.domain().with_range(axis, owned.begin[axis], owned.end[axis]),
                      cell_bytes_of(field));
    rounds_ = field.grid().comm().allreduce((parts_.size() - 1) / ranks_.size() + 1, op::max);
    parts_.resize(rounds_ * ranks_.size());
  }

  [[nodiscard]] std::size_t rounds() const { return rounds_; }

  /// Returns this rank's part of a round, which may be empty, with its values. Collective.
  Box collect(std::size_t round, std::vector<std::byte>& values) const {
    const Communicator& comm = field_.grid().comm();
    const std::int64_t cell_bytes = cell_bytes_of(field_);
    Box mine;
    std::vector<int> takers;
    std::vector<std::size_t> counts;
    values.clear();
    for (std::size_t i = 0; i < ranks_.size(); ++i) {
      const Box& part = parts_[round * ranks_.size() + i];
      if (ranks_[i] == comm.rank()) mine = part;
      const Box piece = intersection(part, field_.owned());
      if (piece.empty()) continue;
      takers.push_back(ranks_[i]);
      counts.push_back(piece.size() * cell_bytes);
      values.resize(values.size() + counts.back());
      read_(piece, &values[values.size() - counts.back()]);
    }
    if (ranks_.size() == 1) return mine;  // as in all layers

    std::vector<std::byte> pieces;
    const Arrivals arrivals = comm.alltoallv_crs(takers, values, counts, pieces);
    values.resize(mine.size() * cell_bytes);
    const std::byte* next = pieces.data();
    for (const int source : arrivals.sources) {
      const Box piece = intersection(mine, blocks_[source]);
      const std::int64_t row_bytes = piece.extent(0) * cell_bytes;
      for (std::int64_t z = piece.begin.z; z < piece.end.z; ++z) {
        for (int y = piece.begin.y; y < piece.end.y; ++y, next += row_bytes) {
          const std::int64_t row = (z - mine.begin.z) * mine.extent(1) + y - mine.begin.y;
          std::copy_n(next, row_bytes,
                      &values[(row * mine.extent(0) + piece.begin.x - mine.begin.x) * cell_bytes]);
        }
      }
    }
    return mine;
  }

 private:
  const FieldSource& field_;
  CellReader read_;
  std::vector<Box> blocks_;  // of all ranks
  std::vector<int> ranks_;
  std::vector<Box> parts_;
  std::size_t rounds_;
};

}  // namespace

std::vector<Box> parts_to_read(const FieldSource& field) {
  std::vector<Box> parts = parts_of(field.owned(), cell_bytes_of(field));
  parts.resize(field.grid().comm().allreduce(std::ssize(parts), op::max));
  return parts;
}

void in_stretches(const FieldSource& field,
                  const std::function<void(const Box&, std::span<const std::byte>)>& write) {
  const Layer layer(field);
  std::vector<std::byte> values;
  for (std::size_t round = 0; round < layer.rounds(); ++round) {
    const Box box = layer.collect(round, values);
    write(box, values);
  }
}

}  // namespace cartwright::detail
