#include "whole_file.hpp"

#include <cartwright/error.hpp>
#include <cartwright/files.hpp>
#include <cartwright/text.hpp>

#include "file_parts.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <set>

namespace cartwright::detail {
namespace {

/// Makes the partial file and claims its room. MPI-IO libraries give no reason when they fail, and
/// some do not notice a full disk or quota at all.
void reserve(const std::filesystem::path& path, double bytes) {
  const auto refuse = [&](const std::string& why) {
    throw Error(fmt::format("cannot write '{}': {}", path.string(), why));
  };
  const std::filesystem::path partial = partial_path(path);
  std::error_code unknown;
  const auto room =
      static_cast<double>(std::filesystem::space(path.parent_path() / ".", unknown).available);
  if (!unknown && bytes > room) {
    refuse(fmt::format("it needs {} and the disk has {} free", format_bytes(bytes),
                       format_bytes(room)));
  }
  const int file = open(partial.c_str(), O_WRONLY | O_CREAT, 0666);
  if (file < 0) refuse(std::generic_category().message(errno));
  int failure = 0;
#ifdef __linux__  // posix_fallocate would write every block where the file system cannot reserve
  if (fallocate(file, 0, 0, static_cast<off_t>(bytes)) != 0) failure = errno;
#endif
  close(file);
  if (failure == ENOSPC || failure == EDQUOT || failure == EFBIG) {
    refuse(fmt::format("there is no room for {}: {}", format_bytes(bytes),
                       std::generic_category().message(failure)));
  }
}

}  // namespace

void check_field_names(const std::vector<FieldSource>& fields) {
  std::set<std::string> names;
  for (const FieldSource& field : fields) {
    const std::string& name = field.name();
    // HDF5 reads '/' as a group, and XDMF ':' as the end of the file's name.
    if (name.empty() || name == "." || name.find_first_of("/:") != std::string::npos ||
        !names.insert(name).second) {
      throw InputError(
          fmt::format("cannot store a field as '{}': names must differ, and hold no "
                      "'/' or ':'",
                      name));
    }
  }
}

double stored_bytes(const std::vector<FieldSource>& fields) {
  constexpr double metadata_bytes = 1 << 16;
  constexpr double bytes_per_dataset = 1 << 10;
  double bytes = metadata_bytes;
  for (const FieldSource& field : fields) {
    bytes += bytes_per_dataset + static_cast<double>(field.domain().size() * cell_bytes_of(field));
  }
  return bytes;
}

void write_beside(const Communicator& comm, const std::filesystem::path& path, double bytes,
                  const std::function<void(const std::filesystem::path& partial,
                                           const std::function<void()>& reserve)>& write) {
  comm.require_same("path", path.string());
  const std::filesystem::path partial = partial_path(path);
  const auto remove_partial = [&] {
    std::error_code missing;
    if (comm.rank() == 0) std::filesystem::remove(partial, missing);
  };
  remove_partial();  // of a run that was killed
  try {
    write(partial, [&] {
      comm.fail_together([&] {
        if (comm.rank() == 0) reserve(path, bytes);
      });
    });
    comm.fail_together([&] {
      if (comm.rank() == 0) move_into_place(path);
    });
  } catch (const Error&) {
    remove_partial();
    throw;
  }
}

void write_whole_file(const Communicator& comm, const std::filesystem::path& path,
                      Hdf5File::Kind kind, double bytes,
                      const std::function<void(const Hdf5File&)>& write,
                      const std::function<void(const std::filesystem::path&)>& inspect) {
  write_beside(comm, path, bytes,
               [&](const std::filesystem::path& partial, const auto& reserve_room) {
                 // Before HDF5 has the file, as it crashes at exit after failing to close one, and
                 // again after it has emptied it.
                 reserve_room();
                 Hdf5File file(comm, path, kind, partial);
                 reserve_room();
                 write(file);
                 file.close();
                 if (inspect) inspect(partial);
               });
}

}  // namespace cartwright::detail
