#include <cartwright/images/mapped_file.hpp>

#include <cartwright/error.hpp>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

namespace cartwright {

MappedFile::MappedFile(const std::filesystem::path& path, std::string_view what) {
  const auto refuse = [&](const std::string& reason) {
    throw InputError(fmt::format("cannot read the {} '{}': {}", what, path.string(), reason));
  };
  std::error_code error;
  if (std::filesystem::is_other(path, error)) refuse("it is a pipe or a device; give a plain file");
  size_ = std::filesystem::file_size(path, error);
  if (error) refuse(error.message());
  if (size_ == 0) refuse("it is empty; export or copy it again");

  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) refuse(std::generic_category().message(errno));
  data_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const int failure = errno;
  close(descriptor);
  if (data_ == MAP_FAILED) refuse(std::generic_category().message(failure));
}

MappedFile::~MappedFile() { munmap(data_, size_); }

}  // namespace cartwright
