// A file driver, in HDF5's terms: the calls through which it reaches a file.

#include "hdf5_outline.hpp"

#include <algorithm>
#include <limits>

namespace cartwright::detail {
namespace {

struct OutlinedFile : H5FD_t {
  Hdf5Outline* outline;
};

Hdf5Outline& outline_of(const H5FD_t* file) {
  return *static_cast<const OutlinedFile*>(file)->outline;
}

herr_t read_records(H5FD_t* file, H5FD_mem_t /*kind*/, hid_t /*transfer*/, haddr_t address,
                    std::size_t size, void* buffer) {
  auto* bytes = static_cast<std::byte*>(buffer);
  const auto begin = static_cast<std::int64_t>(address);
  std::fill_n(bytes, size, std::byte{0});
  for (const auto& [offset, record] : outline_of(file).records) {
    const std::int64_t low = std::max(begin, offset);
    const std::int64_t high =
        std::min(begin + static_cast<std::int64_t>(size), offset + std::ssize(record));
    if (low < high) std::copy_n(&record[low - offset], high - low, bytes + (low - begin));
  }
  return 0;
}

herr_t add_record(H5FD_t* file, H5FD_mem_t /*kind*/, hid_t /*transfer*/, haddr_t address,
                  std::size_t size, const void* buffer) {
  Hdf5Outline& outline = outline_of(file);
  const auto* bytes = static_cast<const std::byte*>(buffer);
  const auto offset = static_cast<std::int64_t>(address);
  if (buffer == outline.placeholder) {
    outline.placeholder_offsets.push_back(offset);
  } else {
    outline.records.push_back({offset, {bytes, bytes + size}});
  }
  return 0;
}

haddr_t outline_size(const H5FD_t* file, H5FD_mem_t /*kind*/) { return outline_of(file).size; }

H5FD_class_t outline_driver() {
  H5FD_class_t driver{};
#ifdef H5FD_CLASS_VERSION  // from HDF5 1.14
  driver.version = H5FD_CLASS_VERSION;
  driver.value = 511;  // of those that are never given out; no file records it
#endif
  driver.name = "cartwright_outline";
  driver.maxaddr = std::numeric_limits<std::int64_t>::max();
  driver.fc_degree = H5F_CLOSE_SEMI;
  driver.fapl_size = sizeof(OutlinedFile);
  driver.open = [](const char* /*name*/, unsigned /*flags*/, hid_t access,
                   haddr_t /*largest*/) -> H5FD_t* {
    return new OutlinedFile(*static_cast<const OutlinedFile*>(H5Pget_driver_info(access)));
  };
  driver.close = [](H5FD_t* file) {
    delete static_cast<OutlinedFile*>(file);
    return herr_t{0};
  };
  driver.get_eoa = outline_size;
  driver.get_eof = outline_size;
  driver.set_eoa = [](H5FD_t* file, H5FD_mem_t /*kind*/, haddr_t size) {
    outline_of(file).size = static_cast<std::int64_t>(size);
    return herr_t{0};
  };
  driver.read = read_records;
  driver.write = add_record;
  // Values never get room that a record had before, so the two can be written in any order.
  std::ranges::fill(driver.fl_map, H5FD_MEM_SUPER);
  driver.fl_map[H5FD_MEM_DRAW] = H5FD_MEM_DRAW;
  return driver;
}

}  // namespace

herr_t lead_into_outline(hid_t access, Hdf5Outline& outline) {
  const H5FD_class_t driver = outline_driver();
  const Hdf5Id id(H5FDregister(&driver));  // `access` keeps it alive
  const OutlinedFile file{{}, &outline};
  return H5Pset_driver(access, id, &file);
}

}  // namespace cartwright::detail
