// Between a field's blocks and its dataset.

#include <cartwright/detail/checksum.hpp>

#include "comm/data/wire.hpp"
#include "grid/state.hpp"
#include "io/hdf5_file.hpp"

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

/// A box of a field as a file has it, with a cell's components side by side.
BufferParts in_file_order(const FieldState& field, const Box& box) {
  BufferParts parts = field.values.empty_parts();
  if (box.empty()) return parts;
  Strided& piece = parts.pieces.emplace_back(field.values.piece(box, 0, field.components));
  for (auto* axes : {&piece.extents, &piece.strides}) {
    std::rotate(axes->begin(), axes->begin() + 1, axes->begin() + 4);
  }
  return parts;
}

/// The same of a derived field.
BufferParts evaluated(const SourceState& field, const Box& box) {
  using Bytes = Kokkos::View<std::byte*, MemorySpace>;
  const std::int64_t size = box.size() * field.components * field.type.bytes;
  const auto bytes = std::make_shared<Bytes>(
      Kokkos::view_alloc(Kokkos::WithoutInitializing, "cartwright::io::derived_values"), size);
  BufferParts parts{.pieces = {}, .on_device = on_gpu, .owner = bytes};
  if (box.empty()) return parts;
  field.evaluate({box, nullptr, box.size(), 0, field.components, bytes->data()});
  Kokkos::fence();
  parts.pieces.emplace_back(Strided{.data = bytes->data()}).add_axis(size, 1);
  return parts;
}

/// The share of a box, whose `values` are in the file's order, in the checksum of its field.
std::uint64_t checksum_of(const SourceState& field, const Box& box, const std::byte* values) {
  const int word_bytes = std::min(field.type.bytes, 8);
  const auto cell_bytes = static_cast<std::size_t>(field.components) * field.type.bytes;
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

}  // namespace

std::uint64_t Hdf5File::transfer(hid_t dataset, const FieldSource& field, Transfer way) const {
  const SourceState& state = field.state();
  const std::int64_t cell_bytes = std::int64_t{state.components} * state.type.bytes;
  std::vector<Box> parts;
  split_into(parts, state.grid.owned(), 2,
             std::max<std::int64_t>(1, bytes_per_transfer / cell_bytes));
  parts.resize(comm_.allreduce(std::ssize(parts), op::max));

  const Hdf5Id collective = checked(H5Pcreate(H5P_DATASET_XFER));
  check(H5Pset_dxpl_mpio(collective, H5FD_MPIO_COLLECTIVE));
  const Hdf5Id in_file = checked(H5Dget_space(dataset));
  const hid_t type = hdf5_type(state.type);
  std::uint64_t sum = 0;
  for (const Box& box : parts) {
    const std::vector<hsize_t> shape = dataset_shape(box, state.components);
    const std::vector<hsize_t> start = {static_cast<hsize_t>(box.begin.z),
                                        static_cast<hsize_t>(box.begin.y),
                                        static_cast<hsize_t>(box.begin.x), 0};
    const Hdf5Id in_memory = space(shape);
    check(
        H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, shape.data(), nullptr));
    const auto move = [&](std::byte* data) {
      std::byte nothing{};
      if (box.empty()) data = &nothing;
      check(way == Transfer::write ? H5Dwrite(dataset, type, in_memory, in_file, collective, data)
                                   : H5Dread(dataset, type, in_memory, in_file, collective, data));
      sum += checksum_of(state, box, data);
    };
    if (way == Transfer::check) {
      move(std::vector<std::byte>(box.size() * cell_bytes).data());
      continue;
    }
    Wire wire(state.stored ? in_file_order(state.stored->state(), box) : evaluated(state, box));
    wire.make_row();
    if (way == Transfer::write) wire.pack();
    move(wire.row());
    if (way == Transfer::write) continue;
    if (state.type.is_bool) {
      for (std::byte& value : std::span(wire.row(), wire.size()))
        value = std::min(value, std::byte{1});
    }
    wire.unpack();
  }
  // In halves, since MPI does not promise that a sum wraps around.
  return comm_.allreduce(sum & 0xFFFFFFFFU, op::sum) +
         (comm_.allreduce(sum >> 32U, op::sum) << 32U);
}

}  // namespace cartwright::detail
