#pragma once

#include "hdf5_file.hpp"

#include <functional>

namespace cartwright::detail {

/// Throws unless each field has a name of its own that HDF5 and XDMF can take.
void check_field_names(const std::vector<FieldSource>& fields);

/// A little more than the fields take in a file.
double stored_bytes(const std::vector<FieldSource>& fields);

/// Has `write` make the file that it is given, beside `path`, and then puts that in place. Calling
/// `reserve` on all ranks creates it, and throws unless there is room for `bytes`. Collective.
void write_beside(const Communicator& comm, const std::filesystem::path& path, double bytes,
                  const std::function<void(const std::filesystem::path& partial,
                                           const std::function<void()>& reserve)>& write);

/// Has `write` fill an HDF5 file of at most `bytes` beside `path`, has `inspect` look at it once it
/// is on the disk, and only then puts it in place. Collective.
void write_whole_file(const Communicator& comm, const std::filesystem::path& path,
                      Hdf5File::Kind kind, double bytes,
                      const std::function<void(const Hdf5File&)>& write,
                      const std::function<void(const std::filesystem::path&)>& inspect = {});

}  // namespace cartwright::detail
