#include "hdf5_file.hpp"

#include <cartwright/error.hpp>

#include "checkpoint_header.hpp"
#include "hdf5_outline.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>

namespace cartwright::detail {
namespace {

// Earlier versions hang if the first rank cannot read a record (HDFGroup/hdf5#1183).
constexpr bool shares_records_safely =
    H5_VERSION_GE(1, 12, 2) || (H5_VERS_MINOR == 10 && H5_VERSION_GE(1, 10, 9));

/// The innermost message on HDF5's error stack; the commonest two in plain words.
std::string last_hdf5_error() {
  std::string message = "HDF5 gave no reason";
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* text) {
    const char* why = error->desc;
    if (error->min_num == H5E_TRUNCATED) why = "it is cut short";
    if (error->min_num == H5E_NOTHDF5) why = "it does not begin as an HDF5 file does";
    if (depth == 0 && why != nullptr) *static_cast<std::string*>(text) = why;
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &message);
  return message;
}

}  // namespace

void check_path_length(const std::string& path, const std::string& shown) {
  if (path.size() <= longest_path_for_mpi) return;
  throw InputError(fmt::format(
      "cannot open '{}': the path is {} characters too long for Open MPI; use a shorter or a "
      "relative one",
      shown, path.size() - longest_path_for_mpi));
}

QuietHdf5::QuietHdf5() {
  H5Eget_auto2(H5E_DEFAULT, &printer_, &printer_data_);
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

QuietHdf5::~QuietHdf5() { H5Eset_auto2(H5E_DEFAULT, printer_, printer_data_); }

Hdf5File::Hdf5File(Communicator comm, const std::filesystem::path& path, Kind kind)
    : section_(comm), comm_(std::move(comm)), kind_(kind), writes_(false), shown_(path.string()) {
  check_readable();
  const std::string name = name_for_mpi(path);
  file_ = checked(H5Fopen(name.c_str(), H5F_ACC_RDONLY, access()));
}

Hdf5File::Hdf5File(Communicator comm, const std::filesystem::path& path)
    : section_(comm),
      comm_(std::move(comm)),
      kind_(Kind::arrays),
      writes_(false),
      shown_(path.string()) {
  check_readable();
  const Hdf5Id in_memory = checked(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_fapl_core(in_memory, 1 << 16, /*backing_store=*/false));
  // HDF5 would first load a file of that name, and none can lie below another.
  file_ = checked(H5Fcreate((path / "in memory").c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, in_memory));
}

Hdf5File::Hdf5File(Communicator comm, const std::filesystem::path& path, Hdf5Outline& outline)
    : section_(comm),
      comm_(std::move(comm)),
      kind_(Kind::snapshot),
      writes_(true),
      shown_(path.string()),
      outline_access_(checked(H5Pcreate(H5P_FILE_ACCESS))) {
  check(lead_into_outline(outline_access_, outline));
  check(H5Pset_alignment(outline_access_, least_aligned_bytes, alignment_bytes));
  // Whatever this HDF5's default is, every reader knows these formats.
  check(H5Pset_libver_bounds(outline_access_, H5F_LIBVER_EARLIEST, H5F_LIBVER_V18));
  file_ =
      checked(H5Fcreate(shown_.c_str(), H5F_ACC_TRUNC, untimed(H5P_FILE_CREATE), outline_access_));
}

void Hdf5File::check_readable() const {
  comm_.require_same("path", shown_);
  comm_.fail_together([&] {
    if (::access(shown_.c_str(), R_OK) != 0) refuse(std::generic_category().message(errno));
    if (!std::filesystem::is_regular_file(shown_)) refuse("it is not a file");
  });
}

Hdf5File::Hdf5File(Communicator comm, const std::filesystem::path& path, Kind kind,
                   const std::filesystem::path& partial)
    : section_(comm), comm_(std::move(comm)), kind_(kind), writes_(true), shown_(path.string()) {
  const Hdf5Id properties = access();
  check(H5Pset_alignment(properties, least_aligned_bytes, alignment_bytes));
  if (kind == Kind::checkpoint) {
    // From that version on HDF5's own records have checksums, and only alignment leaves bytes
    // without.
    check(H5Pset_libver_bounds(properties, H5F_LIBVER_V18, H5F_LIBVER_V18));
    check(H5Pset_meta_block_size(properties, 0));
    check(H5Pset_small_data_block_size(properties, 0));
  }
  const std::string name = name_for_mpi(partial);
  bool adds = comm_.rank() == 0 && kind == Kind::arrays && H5Fis_hdf5(partial.c_str()) > 0;
  comm_.bcast(adds);
  file_ =
      checked(adds ? H5Fopen(name.c_str(), H5F_ACC_RDWR, properties)
                   : H5Fcreate(name.c_str(), H5F_ACC_TRUNC, untimed(H5P_FILE_CREATE), properties));
}

Hdf5Id Hdf5File::access() const {
  Hdf5Id properties = checked(H5Pcreate(H5P_FILE_ACCESS));
  check(H5Pset_fapl_mpio(properties, section_.handle(), MPI_INFO_NULL));
  // One rank reads each of HDF5's records for all. HDF5 copes badly if that read fails, so this is
  // for checkpoints, whose checksums keep a damaged record from leading beyond the file. Writing
  // needs no such help: each record is written once, and a collective write would have gaps.
  if (kind_ == Kind::checkpoint && shares_records_safely)
    check(H5Pset_all_coll_metadata_ops(properties, true));
  return properties;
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
    const std::string why = last_hdf5_error();
    if (writes_) throw Error(fmt::format("cannot write '{}': {}", shown_, why));
    if (kind_ == Kind::checkpoint) refuse_as_damaged(shown_, why);
    if (kind_ == Kind::arrays) refuse(why);
    throw InputError(fmt::format("cannot read '{}' as a field file: {}", shown_, why));
  });
}

Hdf5Id Hdf5File::checked(hid_t id) const {
  Hdf5Id owned(id);
  check(id);
  return owned;
}

void Hdf5File::refuse(const std::string& why) const {
  throw InputError(fmt::format("cannot read '{}': {}", shown_, why));
}

/// Without time stamps, equal fields give equal files.
Hdf5Id Hdf5File::untimed(hid_t property_class) const {
  Hdf5Id properties = checked(H5Pcreate(property_class));
  check(H5Pset_obj_track_times(properties, false));
  return properties;
}

Hdf5Id Hdf5File::space(const std::vector<hsize_t>& shape) const {
  return checked(shape.empty()
                     ? H5Screate(H5S_SCALAR)
                     : H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
}

Hdf5Id Hdf5File::add_group(const char* name) const {
  return checked(H5Gcreate2(file_, name, H5P_DEFAULT, untimed(H5P_GROUP_CREATE), H5P_DEFAULT));
}

Hdf5Id Hdf5File::dataset_properties() const {
  Hdf5Id properties = untimed(H5P_DATASET_CREATE);
  check(H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER));
  return properties;
}

Hdf5Id Hdf5File::add_dataset(hid_t parent, const std::string& name, hid_t type,
                             const std::vector<hsize_t>& shape) const {
  const Hdf5Id properties = dataset_properties();
  const Hdf5Id with_groups = checked(H5Pcreate(H5P_LINK_CREATE));
  check(H5Pset_create_intermediate_group(with_groups, 1));
  return checked(
      H5Dcreate2(parent, name.c_str(), type, space(shape), with_groups, properties, H5P_DEFAULT));
}

std::uint64_t Hdf5File::add_field(hid_t parent, const FieldSource& field) const {
  const hid_t type = hdf5_type(field.state().type);
  const int per_cell = numbers_per_cell(field);
  const Hdf5Id dataset =
      add_dataset(parent, field.name(), type, dataset_shape(field.domain(), per_cell));
  return write_values(dataset, field, type, /*axes=*/3, per_cell);
}

std::vector<std::string> Hdf5File::names_in(hid_t group) const {
  std::vector<std::string> names;
  const auto add = [](hid_t /*group*/, const char* name, const H5L_info_t* /*link*/, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return herr_t{0};
  };
  check(H5Literate(group, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names));
  return names;
}

std::vector<hsize_t> Hdf5File::shape_of(hid_t dataset) const {
  std::vector<hsize_t> shape(H5S_MAX_RANK);
  const int axes = H5Sget_simple_extent_dims(checked(H5Dget_space(dataset)), shape.data(), nullptr);
  check(axes);
  shape.resize(axes);
  return shape;
}

ScalarType Hdf5File::type_of(hid_t dataset) const {
  const Hdf5Id type = checked(H5Dget_type(dataset));
  return {H5Tget_class(type) == H5T_FLOAT  ? ScalarType::Kind::floating
          : H5Tget_sign(type) == H5T_SGN_2 ? ScalarType::Kind::signed_integer
                                           : ScalarType::Kind::unsigned_integer,
          static_cast<int>(H5Tget_size(type)), /*is_bool=*/false};
}

Hdf5Id Hdf5File::open_field(hid_t group, const std::string& name, const FieldSource& field) const {
  const std::vector<std::string> names = names_in(group);
  if (std::ranges::find(names, name) == names.end())
    refuse(fmt::format("it has no field '{}', only: {}", name, fmt::join(names, ", ")));
  Hdf5Id dataset = checked(H5Dopen2(group, name.c_str(), H5P_DEFAULT));
  const auto stored = shape_of(dataset);
  const auto expected = dataset_shape(field.domain(), numbers_per_cell(field));
  if (stored != expected) {
    refuse(
        fmt::format("'{}' has the shape ({}) and the field needs ({}), as z, y, x and components",
                    name, fmt::join(stored, ", "), fmt::join(expected, ", ")));
  }
  return dataset;
}

void Hdf5File::close() {
  if (writes_) check(H5Fflush(file_, H5F_SCOPE_GLOBAL));
  check(H5Fclose(file_.release()));
}

void check_places(const Hdf5File& file, const std::string& name, std::string_view at, At needed) {
  if (at == name_of(needed)) return;
  file.refuse(
      fmt::format("'{}' lies at the {}, and the field at the {}", name, at, name_of(needed)));
}

hid_t hdf5_type(ScalarType type) {
  type = type.part();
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

}  // namespace cartwright::detail
