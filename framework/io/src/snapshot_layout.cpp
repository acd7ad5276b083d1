#include "snapshot_layout.hpp"

#include <cartwright/error.hpp>

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>

namespace cartwright::detail {
namespace {

constexpr int deflate_level = 1;  // higher ones take far longer, and save little of such numbers

class SnapshotOutliner {
 public:
  SnapshotOutliner(const Hdf5File& file, const SnapshotPlan& plan) : file_(file), plan_(plan) {}

  /// Adds all but the values, and returns the arrays' datasets.
  [[nodiscard]] std::vector<Hdf5Id> describe() const {
    describe_image();
    describe_moment();
    const Hdf5Id cell_data = file_.add_group(cell_data_group);
    Hdf5Id staggered;
    std::vector<Hdf5Id> datasets;
    for (const StoredArray& array : plan_.arrays) {
      const bool is_staggered = array.at != At::centers;
      if (is_staggered && staggered < 0) staggered = file_.add_group(staggered_group);
      datasets.push_back(add_array(is_staggered ? staggered : cell_data, array));
      if (is_staggered) text(datasets.back(), "at", name_of(array.at));
    }
    return datasets;
  }

 private:
  [[nodiscard]] Hdf5Id add_array(hid_t group, const StoredArray& array) const {
    const Hdf5Id properties = file_.dataset_properties();
    if (plan_.options.compress) {
      const std::vector<hsize_t> chunk = dataset_shape(array.parts().shape(), array.numbers);
      file_.check(H5Pset_chunk(properties, static_cast<int>(chunk.size()), chunk.data()));
      file_.check(H5Pset_shuffle(properties));
      file_.check(H5Pset_deflate(properties, deflate_level));
    } else {
      file_.check(H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY));
    }
    return file_.checked(H5Dcreate2(group, array.name.c_str(), hdf5_type(array.type),
                                    file_.space(dataset_shape(array.domain, array.numbers)),
                                    H5P_DEFAULT, properties, H5P_DEFAULT));
  }

  void describe_image() const {
    const Hdf5Id image = file_.add_group("/VTKHDF");
    const Cell cells = plan_.domain.end;
    const Point origin = plan_.origin;
    const Point spacing = plan_.spacing;
    numbers<std::int64_t>(image, "Version", {1, 0});
    numbers<std::int64_t>(image, "WholeExtent", {0, cells.x, 0, cells.y, 0, cells.z});
    numbers<double>(image, "Origin", {origin.x, origin.y, origin.z});
    numbers<double>(image, "Spacing", {spacing.x, spacing.y, spacing.z});
    numbers<double>(image, "Direction", {1, 0, 0, 0, 1, 0, 0, 0, 1});
    text(image, "Type", "ImageData");
  }

  /// VTK reads only ASCII strings of a fixed length.
  void text(hid_t parent, const char* name, const std::string& value) const {
    const Hdf5Id type = file_.checked(H5Tcopy(H5T_C_S1));
    file_.check(H5Tset_size(type, value.size()));
    file_.check(H5Tset_strpad(type, H5T_STR_NULLPAD));
    attribute(parent, name, type, {}, value.data());
  }

  /// Beside VTK's group: the format, the moment, and the coordinates of the cells' faces for XDMF.
  void describe_moment() const {
    const Hdf5Id own = file_.add_group(own_group);
    attribute(own, "format_version", H5T_NATIVE_INT, {}, &field_file_version);
    attribute(own, "dimension", H5T_NATIVE_INT, {}, &plan_.dimension);
    attribute(own, "stride", H5T_NATIVE_INT, {}, &plan_.options.stride);
    attribute(own, "step", H5T_NATIVE_INT64, {}, &plan_.moment.step);
    attribute(own, "time", H5T_NATIVE_DOUBLE, {}, &plan_.moment.time);
    for (int axis = 0; axis < 3; ++axis) {
      const hsize_t count = plan_.domain.end[axis] + 1;
      const Hdf5Id faces = file_.add_dataset(own, {"xyz"[axis]}, H5T_NATIVE_DOUBLE, {count});
      std::vector<double> at(count);
      for (std::size_t i = 0; i < at.size(); ++i) {
        at[i] = plan_.origin[axis] + static_cast<double>(i) * plan_.spacing[axis];
      }
      file_.check(H5Dwrite(faces, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, at.data()));
    }
  }

  void attribute(hid_t parent, const char* name, hid_t type, const std::vector<hsize_t>& shape,
                 const void* data) const {
    const Hdf5Id id =
        file_.checked(H5Acreate2(parent, name, type, file_.space(shape), H5P_DEFAULT, H5P_DEFAULT));
    file_.check(H5Awrite(id, type, data));
  }

  template <class T>
  void numbers(hid_t parent, const char* name, const std::vector<T>& values) const {
    attribute(parent, name, hdf5_type(scalar_type<T>), std::vector<hsize_t>(1, values.size()),
              values.data());
  }

  const Hdf5File& file_;
  const SnapshotPlan& plan_;
};

/// The parts follow each other in a dataset's one block.
void place_plain(const Hdf5File& file, hid_t dataset, const StoredArray& array,
                 SnapshotLayout& layout) {
  const auto first = static_cast<std::int64_t>(H5Dget_offset(dataset));
  file.check(first);
  const Parts parts = array.parts();
  for (std::int64_t i = 0; i < parts.size(); ++i)
    layout.offsets.push_back(first + index_in(array.domain, parts[i].begin) * array.cell_bytes());
}

/// Each part is a chunk, for which HDF5 finds room when it is told the size.
void place_packed(const Hdf5File& file, hid_t dataset, const StoredArray& array,
                  const std::vector<std::int64_t>& sizes, SnapshotLayout& layout) {
  const std::vector<std::byte> stand_in(*std::ranges::max_element(sizes));
  layout.outline.placeholder = stand_in.data();
  std::vector<std::int64_t>& noted = layout.outline.placeholder_offsets;
  const Parts parts = array.parts();
  bool is_placed = true;
  for (std::int64_t i = 0; i < parts.size() && is_placed; ++i) {
    const auto [x, y, z] = parts[i].begin;
    const std::array<hsize_t, 4> corner{static_cast<hsize_t>(z), static_cast<hsize_t>(y),
                                        static_cast<hsize_t>(x), 0};
    noted.clear();
    is_placed = H5Dwrite_chunk(dataset, H5P_DEFAULT, /*filters=*/0, corner.data(),
                               sizes[layout.offsets.size()], stand_in.data()) >= 0 &&
                noted.size() == 1;
    if (is_placed) layout.offsets.push_back(noted.front());
  }
  layout.outline.placeholder = nullptr;
  file.check(is_placed ? 0 : -1);
}

}  // namespace

SnapshotLayout lay_out(const Communicator& comm, const std::filesystem::path& path,
                       const SnapshotPlan& plan, const std::vector<std::int64_t>& packed_sizes) {
  SnapshotLayout layout;
  Hdf5File file(comm, path, layout.outline);
  std::vector<Hdf5Id> datasets = SnapshotOutliner(file, plan).describe();
  for (std::size_t i = 0; i < datasets.size(); ++i) {
    if (plan.options.compress) {
      place_packed(file, datasets[i], plan.arrays[i], packed_sizes, layout);
    } else {
      place_plain(file, datasets[i], plan.arrays[i], layout);
    }
  }
  datasets.clear();
  file.close();
  return layout;
}

std::vector<std::byte> packed(const StoredArray& array, std::span<const std::byte> values) {
  // A chunk always has its full shape. The first bytes of all its numbers come first, and so on.
  const std::size_t room = array.parts().shape().size() * array.numbers;
  const std::size_t width = array.type.bytes;
  const std::size_t count = values.size() / width;
  std::vector<Bytef> shuffled(room * width);
  for (std::size_t byte = 0; byte < width; ++byte) {
    for (std::size_t i = 0; i < count; ++i)
      shuffled[byte * room + i] = static_cast<Bytef>(values[i * width + byte]);
  }
  uLongf size = compressBound(shuffled.size());
  std::vector<Bytef> deflated(size);
  const int status =
      compress2(deflated.data(), &size, shuffled.data(), shuffled.size(), deflate_level);
  if (status != Z_OK)
    throw Error(fmt::format("cannot compress '{}': {}", array.name, zError(status)));
  const auto bytes = std::as_bytes(std::span(deflated).first(size));
  return {bytes.begin(), bytes.end()};
}

}  // namespace cartwright::detail
