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

[[noreturn]] void refuse_to_write(const std::filesystem::path& path, const std::string& why) {
  throw Error(fmt::format("cannot write '{}': {}", path.string(), why));
}

/// Lustre fixes a file's stripes when it is created, so the site's and the user's hints to MPI-IO
/// count only if MPI-IO creates it. If that fails, `claim_room` finds out why.
void create_through_mpi(const std::string& name) {
  if (name.find(':') != std::string::npos) return;  // ROMIO would take a part for a file system
  MPI_File file = MPI_FILE_NULL;
  if (MPI_File_open(MPI_COMM_SELF, name.c_str(), MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL,
                    &file) == MPI_SUCCESS)
    MPI_File_close(&file);
}

/// MPI-IO libraries give no reason when they fail, and some do not notice a full disk or quota at
/// all.
void claim_room(const std::filesystem::path& path, double bytes) {
  std::error_code unknown;
  const auto room =
      static_cast<double>(std::filesystem::space(path.parent_path() / ".", unknown).available);
  if (!unknown && bytes > room) {
    refuse_to_write(path, fmt::format("it needs {} and the disk has {} free", format_bytes(bytes),
                                      format_bytes(room)));
  }
  const int file = open(partial_path(path).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0) refuse_to_write(path, std::generic_category().message(errno));
  const auto length = static_cast<off_t>(bytes);
  const auto is_lack_of_room = [](int error) {
    return error == ENOSPC || error == EDQUOT || error == EFBIG;
  };
  int failure = 0;
#ifdef __linux__  // posix_fallocate would write every block where the file system cannot reserve
  if (fallocate(file, 0, 0, length) != 0 && is_lack_of_room(errno)) failure = errno;
#endif
  if (failure == 0 && ftruncate(file, length) != 0) failure = errno;
  close(file);
  if (failure == 0) return;
  const std::string why = std::generic_category().message(failure);
  refuse_to_write(path, is_lack_of_room(failure)
                            ? fmt::format("there is no room for {}: {}", format_bytes(bytes), why)
                            : why);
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
    const auto values = static_cast<hsize_t>(field.domain().size() * cell_bytes_of(field));
    const hsize_t padding = values >= least_aligned_bytes ? alignment_bytes : 0;
    bytes += bytes_per_dataset + static_cast<double>(values + padding);
  }
  return bytes;
}

PartialFile::PartialFile(Communicator comm, std::filesystem::path path)
    : comm_(std::move(comm)), path_(std::move(path)), name_(partial_path(path_)) {
  comm_.require_same("path", path_.string());
  if (comm_.rank() != 0) return;
  std::error_code missing;
  std::filesystem::remove(name_, missing);  // of a run that was killed
  if (name_.string().size() <= longest_path_for_mpi) create_through_mpi(name_);
}

PartialFile::~PartialFile() {
  std::error_code missing;
  if (comm_.rank() == 0) std::filesystem::remove(name_, missing);
}

void PartialFile::reserve(double bytes) const {
  comm_.fail_together([&] {
    if (comm_.rank() == 0) claim_room(path_, bytes);
  });
}

void PartialFile::put_in_place() const {
  comm_.fail_together([&] {
    if (comm_.rank() == 0) move_into_place(path_);
  });
}

PartWriter::~PartWriter() {
  if (file_ >= 0) close(file_);
}

void PartWriter::check(bool has_succeeded) const {
  if (!has_succeeded) refuse_to_write(path_, std::generic_category().message(errno));
}

void PartWriter::write(std::span<const std::byte> bytes, std::int64_t offset) {
  if (bytes.empty()) return;
  // Not for reading: NFS would then fetch and send back whole pages, with other ranks' bytes.
  if (file_ < 0) file_ = open(partial_path(path_).c_str(), O_WRONLY | O_CLOEXEC);
  check(file_ >= 0);
  while (!bytes.empty()) {
    const ssize_t written = pwrite(file_, bytes.data(), bytes.size(), offset);
    check(written >= 0 || errno == EINTR);
    if (written <= 0) continue;
    bytes = bytes.subspan(written);
    offset += written;
  }
}

void PartWriter::finish() {
  if (file_ < 0) return;
  check(fsync(file_) == 0);
#ifdef POSIX_FADV_DONTNEED  // the next file then gets these pages, and need not reclaim others
  posix_fadvise(file_, 0, 0, POSIX_FADV_DONTNEED);
#endif
  check(close(std::exchange(file_, -1)) == 0);
}

void write_whole_file(const Communicator& comm, const std::filesystem::path& path,
                      Hdf5File::Kind kind, double bytes,
                      const std::function<void(const Hdf5File&)>& write,
                      const std::function<void(const std::filesystem::path&)>& inspect) {
  const PartialFile partial(comm, path);
  {
    // Before HDF5 has the file, as it crashes at exit after failing to close one, and again after
    // it has emptied it.
    partial.reserve(bytes);
    Hdf5File file(comm, path, kind, partial.name());
    partial.reserve(bytes);
    write(file);
    file.close();
  }
  inspect(partial.name());
  partial.put_in_place();
}

}  // namespace cartwright::detail
