// Between a field's blocks and its dataset.

#include <cartwright/comm/checksum.hpp>
#include <cartwright/grid/cell_bytes.hpp>

#include "hdf5_file.hpp"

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

/// Parts of `box` that are small enough to move at once. Where the box is one stretch of the file,
/// so is each part.
std::vector<Box> parts_of(const Box& box, std::int64_t cell_bytes) {
  std::vector<Box> parts;
  split_into(parts, box, 2, std::max<std::int64_t>(1, bytes_per_transfer / cell_bytes));
  return parts;
}

std::int64_t cell_bytes_of(const SourceState& field) {
  return std::int64_t{field.components} * field.type.bytes;
}

/// The share of a box, whose `values` are in the file's order, in the checksum of its field.
std::uint64_t checksum_of(const SourceState& field, const Box& box, const std::byte* values) {
  const int word_bytes = std::min(field.type.bytes, 8);
  const std::size_t cell_bytes = cell_bytes_of(field);
  const std::size_t row_bytes = cell_bytes * box.extent(0);
  const Cell cells = field.grid.domain().end;
  std::uint64_t sum = 0;
  for (std::int64_t z = box.begin.z; z < box.end.z; ++z) {
    for (int y = box.begin.y; y < box.end.y; ++y, values += row_bytes) {
      const std::uint64_t first_cell = (z * cells.y + y) * cells.x + box.begin.x;
      sum += checksum({values, row_bytes}, word_bytes, first_cell * (cell_bytes / word_bytes));
    }
  }
  return sum;
}

/// In halves, since MPI does not promise that a sum wraps around. Collective.
std::uint64_t total_of(const Communicator& comm, std::uint64_t share) {
  return comm.allreduce(share & 0xFFFFFFFFU, op::sum) +
         (comm.allreduce(share >> 32U, op::sum) << 32U);
}

/// Selects `box` in a dataset's space, and returns a space for its values in memory. Collective.
Hdf5Id select(const Hdf5File& file, hid_t in_file, const Box& box, int components) {
  const std::vector<hsize_t> shape = dataset_shape(box, components);
  const std::vector<hsize_t> start = {static_cast<hsize_t>(box.begin.z),
                                      static_cast<hsize_t>(box.begin.y),
                                      static_cast<hsize_t>(box.begin.x), 0};
  file.check(
      H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, shape.data(), nullptr));
  return file.space(shape);
}

/// Reads the owned cells part by part, hands each part to `use`, and returns the checksum.
std::uint64_t read_parts(const Hdf5File& file, hid_t dataset, const SourceState& field,
                         const std::function<void(const Box&, std::span<std::byte>)>& use) {
  const Communicator& comm = field.grid.comm();
  std::vector<Box> parts = parts_of(field.grid.owned(), cell_bytes_of(field));
  parts.resize(comm.allreduce(std::ssize(parts), op::max));
  const Hdf5Id collective = file.checked(H5Pcreate(H5P_DATASET_XFER));
  file.check(H5Pset_dxpl_mpio(collective, H5FD_MPIO_COLLECTIVE));
  const Hdf5Id in_file = file.checked(H5Dget_space(dataset));
  std::vector<std::byte> values;
  std::uint64_t sum = 0;
  for (const Box& box : parts) {
    values.resize(std::max<std::int64_t>(1, box.size() * cell_bytes_of(field)));
    const Hdf5Id in_memory = select(file, in_file, box, field.components);
    file.check(
        H5Dread(dataset, hdf5_type(field.type), in_memory, in_file, collective, values.data()));
    sum += checksum_of(field, box, values.data());
    if (!box.empty()) use(box, values);
  }
  return total_of(comm, sum);
}

/// The ranks whose blocks have the same range along the grid's last axis. Together they own one
/// stretch of a dataset, whose parts they take turns to collect.
class Layer {
 public:
  /// Collective.
  Layer(const SourceState& field, CellReader read)
      : field_(field),
        read_(std::move(read)),
        blocks_(field.grid.comm().allgather(field.grid.owned())) {
    const int axis = field.grid.dimension() - 1;
    const Box owned = field.grid.owned();
    for (int rank = 0; rank < std::ssize(blocks_); ++rank) {
      if (blocks_[rank].begin[axis] == owned.begin[axis]) ranks_.push_back(rank);
    }
    parts_ = parts_of(field.grid.domain().with_range(axis, owned.begin[axis], owned.end[axis]),
                      cell_bytes_of(field));
    rounds_ = field.grid.comm().allreduce((parts_.size() - 1) / ranks_.size() + 1, op::max);
    parts_.resize(rounds_ * ranks_.size());
  }

  [[nodiscard]] std::size_t rounds() const { return rounds_; }

  /// Returns this rank's part of a round, which may be empty, with its values. Collective.
  Box collect(std::size_t round, std::vector<std::byte>& values) const {
    const Communicator& comm = field_.grid.comm();
    const std::int64_t cell_bytes = cell_bytes_of(field_);
    Box mine;
    std::vector<int> takers;
    std::vector<std::size_t> counts;
    values.clear();
    for (std::size_t i = 0; i < ranks_.size(); ++i) {
      const Box& part = parts_[round * ranks_.size() + i];
      if (ranks_[i] == comm.rank()) mine = part;
      const Box piece = intersection(part, field_.grid.owned());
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
  const SourceState& field_;
  CellReader read_;
  std::vector<Box> blocks_;  // of all ranks
  std::vector<int> ranks_;
  std::vector<Box> parts_;
  std::size_t rounds_;
};

}  // namespace

// Each write is one rank's own, and has no gaps. In a collective write, Open MPI before 5.0.6
// rewrites the gaps without locking them, which silently undoes other ranks' writes
// (open-mpi/ompi#12718); a library cannot turn that off once its host has opened a file.
std::uint64_t Hdf5File::write_values(hid_t dataset, const FieldSource& field) const {
  const SourceState& state = field.state();
  const Layer layer(state, cell_reader(field));
  const Hdf5Id in_file = checked(H5Dget_space(dataset));
  std::vector<std::byte> values;
  std::uint64_t sum = 0;
  for (std::size_t round = 0; round < layer.rounds(); ++round) {
    const Box box = layer.collect(round, values);
    const Hdf5Id in_memory = select(*this, in_file, box, state.components);
    check(box.empty() ? 0
                      : H5Dwrite(dataset, hdf5_type(state.type), in_memory, in_file, H5P_DEFAULT,
                                 values.data()));
    sum += checksum_of(state, box, values.data());
  }
  return total_of(comm_, sum);
}

std::uint64_t Hdf5File::check_values(hid_t dataset, const FieldSource& field) const {
  return read_parts(*this, dataset, field.state(), [](const Box&, std::span<std::byte>) {});
}

std::uint64_t Hdf5File::read_values(hid_t dataset, const AnyField& field) const {
  const SourceState state = FieldSource(field).state();
  return read_parts(*this, dataset, state, [&](const Box& box, std::span<std::byte> values) {
    if (state.type.is_bool) {
      for (std::byte& value : values) value = std::min(value, std::byte{1});
    }
    set_cells(field, box, values.data());
  });
}

}  // namespace cartwright::detail
