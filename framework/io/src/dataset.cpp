#include <cartwright/io/arrays.hpp>

#include <cartwright/error.hpp>
#include <cartwright/files.hpp>

#include "array_transfer.hpp"
#include "whole_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace cartwright {
namespace {

using detail::Hdf5File;
using detail::Hdf5Id;

bool has_dataset(hid_t file, const std::string& name) {
  return Hdf5Id(H5Dopen2(file, name.c_str(), H5P_DEFAULT)) >= 0;
}

/// The first few, for a message.
std::vector<std::string> datasets_in(const Hdf5File& file) {
  std::vector<std::string> names;
  const auto add = [](hid_t group, const char* name, const H5L_info_t* link, void* list) {
    auto& found = *static_cast<std::vector<std::string>*>(list);
    if (link->type == H5L_TYPE_HARD && has_dataset(group, name)) found.emplace_back(name);
    return found.size() < 20 ? herr_t{0} : herr_t{1};
  };
  file.check(H5Lvisit(file.id(), H5_INDEX_NAME, H5_ITER_INC, add, &names));
  return names;
}

void copy_earlier_file(const std::filesystem::path& path, const std::filesystem::path& partial) {
  std::error_code failure;
  if (!std::filesystem::exists(path, failure) || std::filesystem::is_empty(path, failure)) return;
  const detail::QuietHdf5 quiet;
  if (H5Fis_hdf5(path.c_str()) <= 0) {
    throw InputError(fmt::format(
        "cannot add a dataset to '{}', which is no HDF5 file; give another path", path.string()));
  }
  if (!std::filesystem::copy_file(path, partial, std::filesystem::copy_options::overwrite_existing,
                                  failure))
    throw Error(fmt::format("cannot write '{}': {}", path.string(), failure.message()));
}

}  // namespace

void read_dataset(const std::filesystem::path& path, const std::string& name, const AnyField& field,
                  const std::string& indices) {
  const Hdf5File file(field.grid().comm(), path, Hdf5File::Kind::arrays);
  if (!has_dataset(file.id(), name))
    file.refuse(
        fmt::format("it has no dataset '{}', but: {}", name, fmt::join(datasets_in(file), ", ")));
  detail::read_array(file, file.checked(H5Dopen2(file.id(), name.c_str(), H5P_DEFAULT)),
                     fmt::format("'{}'", name), field, indices);
}

void write_dataset(const std::filesystem::path& path, const std::string& name,
                   const FieldSource& field) {
  const Communicator& comm = field.grid().comm();
  comm.require_same("dataset's name", name);
  std::error_code missing;
  const auto earlier =
      static_cast<double>(comm.rank() == 0 ? std::filesystem::file_size(path, missing) : 0);
  const double bytes = detail::stored_bytes({field}) + (missing ? 0 : earlier);
  const detail::PartialFile partial(comm, path);
  comm.fail_together([&] {
    if (comm.rank() == 0) copy_earlier_file(path, partial.name());
  });
  partial.reserve(bytes);
  Hdf5File file(comm, path, Hdf5File::Kind::arrays, partial.name());
  partial.reserve(bytes);
  if (has_dataset(file.id(), name)) file.check(H5Ldelete(file.id(), name.c_str(), H5P_DEFAULT));
  const detail::ScalarType scalar = field.state().type;
  const Hdf5Id type = detail::array_type(file, detail::hdf5_type(scalar), scalar.is_complex);
  file.write_values(file.add_dataset(file.id(), name, type, detail::array_shape(field)), field,
                    type, field.grid().dimension(), field.components());
  file.close();
  partial.put_in_place();
}

}  // namespace cartwright
