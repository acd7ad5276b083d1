#include "io/hdf5_file.hpp"

#include <cartwright/error.hpp>

#include "comm/data/wire.hpp"
#include "comm/state.hpp"
#include "grid/state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>

namespace cartwright::detail {
namespace {

constexpr std::int64_t bytes_per_transfer = 1 << 23;

/// The innermost message on HDF5's error stack.
std::string last_hdf5_error() {
  std::string message = "HDF5 gave no reason";
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* text) {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &message);
  return message;
}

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

}  // namespace

void check_path_length([[maybe_unused]] const std::string& path,
                       [[maybe_unused]] const std::string& shown) {
#ifdef OPEN_MPI
  // It aborts unless the path, a suffix and the rank fit in 256 bytes.
  constexpr std::size_t longest = 236;
  if (path.size() > longest) {
    throw InputError(fmt::format(
        "cannot open '{}': the path is {} characters too long for Open MPI; use a shorter or a "
        "relative one",
        shown, path.size() - longest));
  }
#endif
}

QuietHdf5::QuietHdf5() {
  H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

QuietHdf5::~QuietHdf5() { H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_); }

Hdf5File::Hdf5File(Communicator comm, const std::filesystem::path& path, Mode mode,
                   const std::filesystem::path& shown)
    : section_(*comm.state().group), comm_(std::move(comm)), mode_(mode), shown_(shown.string()) {
  // Open MPI 4.1 rewrites the gaps between a rank's pieces without locking them, which silently
  // undoes other ranks' writes (open-mpi/ompi#12718). It reads this when it opens its first file.
  setenv("OMPI_MCA_fbtl_posix_write_datasieving", "0", /*overwrite=*/0);
  const Hdf5Id access = checked(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_fapl_mpio(access, comm_.state().group->library.get(), MPI_INFO_NULL));
  const std::string name = name_for_mpi(path);
  file_ = checked(mode == Mode::write ? H5Fcreate(name.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access)
                                      : H5Fopen(name.c_str(), H5F_ACC_RDONLY, access));
}

std::string Hdf5File::name_for_mpi(std::string path) const {
  check_path_length(path, shown_);
  if (path.find(':') == std::string::npos) return path;
  // ROMIO takes what stands before the first colon for a file system, and OMPIO does not.
  if (comm_.rank() == 0) {
    MPI_File probe = MPI_FILE_NULL;
    if (MPI_File_open(MPI_COMM_SELF, path.c_str(), MPI_MODE_RDONLY, MPI_INFO_NULL, &probe) ==
        MPI_SUCCESS) {
      MPI_File_close(&probe);
    } else {
      path.insert(0, "ufs:");
    }
  }
  comm_.bcast(path);
  return path;
}

void Hdf5File::check(std::int64_t status) const {
  comm_.fail_together([&] {
    if (status >= 0) return;
    if (mode_ == Mode::read) {
      throw InputError(
          fmt::format("cannot read '{}' as a field file: {}", shown_, last_hdf5_error()));
    }
    throw Error(fmt::format("cannot write '{}': {}", shown_, last_hdf5_error()));
  });
}

Hdf5Id Hdf5File::checked(hid_t id) const {
  Hdf5Id owned(id);
  check(id);
  return owned;
}

void Hdf5File::transfer(hid_t dataset, const FieldSource& field) const {
  const SourceState& state = field.state();
  std::vector<Box> parts;
  split_into(parts, state.grid.owned(), 2,
             bytes_per_transfer / (std::int64_t{state.components} * state.type.bytes));
  parts.resize(comm_.allreduce(std::ssize(parts), op::max));

  const Hdf5Id collective = checked(H5Pcreate(H5P_DATASET_XFER));
  check(H5Pset_dxpl_mpio(collective, H5FD_MPIO_COLLECTIVE));
  const Hdf5Id in_file = checked(H5Dget_space(dataset));
  for (const Box& box : parts) {
    const std::vector<hsize_t> shape = dataset_shape(box, state.components);
    const std::vector<hsize_t> start = {static_cast<hsize_t>(box.begin.z),
                                        static_cast<hsize_t>(box.begin.y),
                                        static_cast<hsize_t>(box.begin.x), 0};
    const Hdf5Id in_memory =
        checked(H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
    check(
        H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, shape.data(), nullptr));
    Wire wire(state.stored ? in_file_order(state.stored->state(), box) : evaluated(state, box));
    wire.make_row();
    std::byte nothing{};
    std::byte* data = box.empty() ? &nothing : wire.row();
    if (mode_ == Mode::write) {
      wire.pack();
      check(H5Dwrite(dataset, hdf5_type(state.type), in_memory, in_file, collective, data));
    } else {
      check(H5Dread(dataset, hdf5_type(state.type), in_memory, in_file, collective, data));
      if (state.type.is_bool) {
        for (std::byte& value : std::span(wire.row(), wire.size()))
          value = std::min(value, std::byte{1});
      }
      wire.unpack();
    }
  }
}

void Hdf5File::close() {
  if (mode_ == Mode::write) check(H5Fflush(file_, H5F_SCOPE_GLOBAL));
  check(H5Fclose(file_.release()));
}

hid_t hdf5_type(ScalarType type) {
  if (type.kind == ScalarType::Kind::floating) {
    return type.bytes == 4   ? H5T_NATIVE_FLOAT
           : type.bytes == 8 ? H5T_NATIVE_DOUBLE
                             : H5T_NATIVE_LDOUBLE;
  }
  const std::array signed_types{H5T_NATIVE_INT8, H5T_NATIVE_INT16, H5T_NATIVE_INT32,
                                H5T_NATIVE_INT64};
  const std::array unsigned_types{H5T_NATIVE_UINT8, H5T_NATIVE_UINT16, H5T_NATIVE_UINT32,
                                  H5T_NATIVE_UINT64};
  const int width = std::countr_zero(static_cast<unsigned>(type.bytes));
  return (type.kind == ScalarType::Kind::signed_integer ? signed_types : unsigned_types).at(width);
}

std::vector<hsize_t> dataset_shape(const Box& box, int components) {
  std::vector<hsize_t> shape;
  for (int axis = 2; axis >= 0; --axis) shape.push_back(box.extent(axis));
  if (components > 1) shape.push_back(components);
  return shape;
}

Point file_spacing(const Geometry& geometry) {
  Point spacing = geometry.spacing;
  for (int axis = geometry.dimension; axis < 3; ++axis) spacing[axis] = spacing.x;
  return spacing;
}

}  // namespace cartwright::detail
