// Between a field's blocks and its dataset.

#include <cartwright/comm/checksum.hpp>

#include "file_parts.hpp"
#include "hdf5_file.hpp"

#include <algorithm>

namespace cartwright::detail {
namespace {

/// The share of a box, whose `values` are in the file's order, in the checksum of its field.
std::uint64_t checksum_of(const FieldSource& field, const Box& box, const std::byte* values) {
  const int word_bytes = std::min(field.state().type.part().bytes, 8);
  const std::size_t cell_bytes = cell_bytes_of(field);
  const std::size_t row_bytes = cell_bytes * box.extent(0);
  const Cell cells = field.domain().end;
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
Hdf5Id select(const Hdf5File& file, hid_t in_file, const Box& box, int axes, int per_cell) {
  std::vector<hsize_t> shape = dataset_shape(box, per_cell);
  const std::vector<hsize_t> start = {static_cast<hsize_t>(box.begin.z),
                                      static_cast<hsize_t>(box.begin.y),
                                      static_cast<hsize_t>(box.begin.x), 0};
  shape.erase(shape.begin(), shape.begin() + (3 - axes));
  file.check(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &start[3 - axes], nullptr, shape.data(),
                                 nullptr));
  return file.space(shape);
}

/// Reads the owned cells part by part, hands each part to `use`, and returns the checksum.
std::uint64_t read_parts(const Hdf5File& file, hid_t dataset, const FieldSource& field,
                         const std::function<void(const Box&, std::span<std::byte>)>& use) {
  const std::vector<Box> parts = parts_to_read(field);
  const Hdf5Id transfer = file.checked(H5Pcreate(H5P_DATASET_XFER));
  // A damaged chunk fails only the ranks that unpack it, which would leave the others waiting.
  if (H5Pget_layout(file.checked(H5Dget_create_plist(dataset))) != H5D_CHUNKED)
    file.check(H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE));
  const Hdf5Id in_file = file.checked(H5Dget_space(dataset));
  std::vector<std::byte> values;
  std::uint64_t sum = 0;
  for (const Box& box : parts) {
    values.resize(std::max<std::int64_t>(1, box.size() * cell_bytes_of(field)));
    const Hdf5Id in_memory = select(file, in_file, box, /*axes=*/3, numbers_per_cell(field));
    file.check(H5Dread(dataset, hdf5_type(field.state().type), in_memory, in_file, transfer,
                       values.data()));
    sum += checksum_of(field, box, values.data());
    if (!box.empty()) use(box, values);
  }
  return total_of(field.grid().comm(), sum);
}

}  // namespace

// Each write is one rank's own, and has no gaps. In a collective write, Open MPI before 5.0.6
// rewrites the gaps without locking them, which silently undoes other ranks' writes
// (open-mpi/ompi#12718); a library cannot turn that off once its host has opened a file.
std::uint64_t Hdf5File::write_values(hid_t dataset, const FieldSource& field, hid_t type, int axes,
                                     int per_cell) const {
  const Hdf5Id in_file = checked(H5Dget_space(dataset));
  std::uint64_t sum = 0;
  in_stretches(field, [&](const Box& box, std::span<const std::byte> values) {
    const Hdf5Id in_memory = select(*this, in_file, box, axes, per_cell);
    check(box.empty() ? 0
                      : H5Dwrite(dataset, type, in_memory, in_file, H5P_DEFAULT, values.data()));
    sum += checksum_of(field, box, values.data());
  });
  return total_of(comm_, sum);
}

std::uint64_t Hdf5File::check_values(hid_t dataset, const FieldSource& field) const {
  return read_parts(*this, dataset, field, [](const Box&, std::span<std::byte>) {});
}

std::uint64_t Hdf5File::read_values(hid_t dataset, const AnyField& field) const {
  const FieldSource source(field);
  return read_parts(*this, dataset, source, [&](const Box& box, std::span<std::byte> values) {
    if (source.state().type.is_bool) {
      for (std::byte& value : values) value = std::min(value, std::byte{1});
    }
    set_cells(field, box, values.data());
  });
}

std::uint64_t Hdf5File::read_values(
    hid_t dataset, const FieldSource& like,
    const std::function<void(const Box&, const void*)>& take) const {
  return read_parts(*this, dataset, like, [&](const Box& box, std::span<std::byte> values) {
    const Kokkos::View<std::byte*> for_kernels(
        Kokkos::view_alloc(Kokkos::WithoutInitializing, "cartwright::io::read_values"),
        values.size());
    Buffer(for_kernels).copy_from(values.data());
    take(box, for_kernels.data());
    Kokkos::fence();
  });
}

}  // namespace cartwright::detail
