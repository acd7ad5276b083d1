#include "array_transfer.hpp"

#include <cartwright/detail/indices.hpp>
#include <cartwright/error.hpp>

#include "file_parts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <ranges>

namespace cartwright::detail {
namespace {

constexpr int no_axis = -1;

hsize_t extent_along(int axis, const FieldSource& field) {
  return axis == 3 ? field.components() : field.domain().extent(axis);
}

/// The axis of each index of an array, if it fits. Indices of length 1 may be missing or extra.
std::optional<std::vector<int>> match(const std::vector<hsize_t>& shape, std::vector<int> axes,
                                      const FieldSource& field) {
  std::erase_if(axes, [&](int axis) { return extent_along(axis, field) == 1; });
  std::vector<int> matched;
  auto next = axes.begin();
  for (const hsize_t extent : shape) {
    if (extent != 1 && (next == axes.end() || extent != extent_along(*next, field))) return {};
    matched.push_back(extent == 1 ? no_axis : *next++);
  }
  return next == axes.end() ? std::optional(matched) : std::nullopt;
}

std::vector<int> axes_of_array(const Hdf5File& file, const std::string& what,
                               const std::vector<hsize_t>& shape, const FieldSource& field,
                               std::string indices) {
  const int dimension = field.grid().dimension();
  const bool has_components = field.components() > 1;
  if (indices.empty()) indices = std::string("zyx").substr(3 - dimension);
  if (has_components && indices.find('c') == std::string::npos) indices += 'c';
  const std::vector<int> axes = axes_named(indices, dimension);
  if (const auto matched = match(shape, axes, field)) return *matched;
  std::string advice;
  std::string other = (has_components ? "c" : "") + std::string("xyz", dimension);
  do {
    if (match(shape, axes_named(other, dimension), field))
      advice = fmt::format("; if its indices are {0}, transpose it, or in C++ pass \"{0}\"", other);
  } while (advice.empty() && std::ranges::next_permutation(other).found);
  std::vector<hsize_t> needed;
  needed.reserve(axes.size());
  for (const int axis : axes) needed.push_back(extent_along(axis, field));
  file.refuse(
      fmt::format("{} has the shape ({}), and the field '{}' needs ({}) for the indices {}{}", what,
                  fmt::join(shape, ", "), field.name(), fmt::join(needed, ", "), indices, advice));
}

/// The type in memory for the values of `dataset`, with the names that it has for their parts.
Hdf5Id type_for(const Hdf5File& file, hid_t dataset, const std::string& what,
                const FieldSource& field) {
  const Hdf5Id stored = file.checked(H5Dget_type(dataset));
  const H5T_class_t kind = H5Tget_class(stored);
  const bool is_pair = kind == H5T_COMPOUND && H5Tget_nmembers(stored) == 2 &&
                       H5Tget_member_class(stored, 0) == H5T_FLOAT &&
                       H5Tget_member_class(stored, 1) == H5T_FLOAT;
  if (!is_pair && kind != H5T_INTEGER && kind != H5T_FLOAT && kind != H5T_ENUM)
    file.refuse(fmt::format("{} holds no numbers", what));
  const ScalarType type = field.state().type;
  if (is_pair != type.is_complex) {
    file.refuse(fmt::format("{} holds {} numbers, and the field '{}' {} ones; convert one of them",
                            what, is_pair ? "complex" : "real", field.name(),
                            is_pair ? "real" : "complex"));
  }
  if (!is_pair) return file.checked(H5Tcopy(hdf5_type(type)));
  Hdf5Id pair = file.checked(H5Tcreate(H5T_COMPOUND, type.bytes));
  for (const unsigned part : {0U, 1U}) {
    const std::unique_ptr<char, decltype(&H5free_memory)> name(H5Tget_member_name(stored, part),
                                                               H5free_memory);
    file.check(H5Tinsert(pair, name.get(), std::size_t{part} * type.part().bytes, hdf5_type(type)));
  }
  return pair;
}

void check_filters(const Hdf5File& file, hid_t dataset, const std::string& what) {
  const Hdf5Id properties = file.checked(H5Dget_create_plist(dataset));
  for (int i = 0; i < H5Pget_nfilters(properties); ++i) {
    std::array<char, 64> name{};
    const H5Z_filter_t filter =
        H5Pget_filter2(properties, i, nullptr, nullptr, nullptr, name.size(), name.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    file.refuse(
        fmt::format("{} is compressed with '{}' (filter {}), which this HDF5 library lacks; save "
                    "it with gzip, or set HDF5_PLUGIN_PATH",
                    what, name.data(), filter));
  }
}

/// Notes the values that a conversion would change by more than rounding.
H5T_conv_ret_t note_loss(H5T_conv_except_t what, hid_t /*from*/, hid_t to, void* /*value*/,
                         void* /*result*/, void* has_lost) {
  const bool is_too_large = what == H5T_CONV_EXCEPT_RANGE_HI || what == H5T_CONV_EXCEPT_RANGE_LOW;
  if (H5Tget_class(to) != H5T_FLOAT ? what != H5T_CONV_EXCEPT_PRECISION : is_too_large)
    *static_cast<bool*>(has_lost) = true;
  return H5T_CONV_UNHANDLED;
}

/// From the order of an array with these axes to that of `set_cells`.
std::vector<std::byte> reordered(const std::vector<std::byte>& values, const std::vector<int>& axes,
                                 const Box& box, const FieldSource& field) {
  const std::size_t bytes = field.state().type.bytes;
  std::array<std::size_t, 4> strides{};
  std::size_t stride = bytes;
  for (const int axis : axes | std::views::reverse) {
    if (axis == no_axis) continue;
    strides[axis] = stride;
    stride *= axis == 3 ? field.components() : box.extent(axis);
  }
  std::vector<std::byte> result(values.size());
  std::byte* next = result.data();
  for (int z = 0; z < box.extent(2); ++z) {
    for (int y = 0; y < box.extent(1); ++y) {
      for (int x = 0; x < box.extent(0); ++x) {
        const std::byte* cell = &values[x * strides[0] + y * strides[1] + z * strides[2]];
        for (int c = 0; c < field.components(); ++c, next += bytes)
          std::memcpy(next, cell + c * strides[3], bytes);
      }
    }
  }
  return result;
}

}  // namespace

Hdf5Id array_type(const Hdf5File& file, hid_t part, bool is_complex) {
  if (!is_complex) return file.checked(H5Tcopy(part));
  const std::size_t bytes = H5Tget_size(part);
  Hdf5Id pair = file.checked(H5Tcreate(H5T_COMPOUND, 2 * bytes));
  file.check(H5Tinsert(pair, "r", 0, part));
  file.check(H5Tinsert(pair, "i", bytes, part));
  return pair;
}

std::vector<hsize_t> array_shape(const FieldSource& field) {
  std::vector<hsize_t> shape = dataset_shape(field.domain(), field.components());
  shape.erase(shape.begin(), shape.begin() + (3 - field.grid().dimension()));
  return shape;
}

void read_array(const Hdf5File& file, hid_t dataset, const std::string& what, const AnyField& field,
                const std::string& indices, bool is_reversed) {
  const FieldSource source(field);
  const Hdf5Id type = type_for(file, dataset, what, source);
  check_filters(file, dataset, what);
  std::vector<hsize_t> shape = file.shape_of(dataset);
  if (is_reversed) std::ranges::reverse(shape);
  std::vector<int> axes = axes_of_array(file, what, shape, source, indices);
  if (is_reversed) std::ranges::reverse(axes);

  bool has_lost = false;
  const Hdf5Id transfer = file.checked(H5Pcreate(H5P_DATASET_XFER));
  file.check(H5Pset_type_conv_cb(transfer, note_loss, &has_lost));
  const Hdf5Id in_file = file.checked(H5Dget_space(dataset));
  const auto read = [&](const Box& box) {
    std::vector<hsize_t> start;
    std::vector<hsize_t> count;
    for (const int axis : axes) {
      start.push_back(axis == no_axis || axis == 3 ? 0 : box.begin[axis]);
      count.push_back(axis == no_axis ? 1 : axis == 3 ? field.components() : box.extent(axis));
    }
    std::vector<std::byte> values(box.size() * cell_bytes_of(source));
    const Hdf5Id in_memory = file.space(count);
    const bool selects = !box.empty() && !axes.empty();
    file.check(selects ? H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr,
                                             count.data(), nullptr)
                       : 0);
    file.check(box.empty() ? 0
                           : H5Dread(dataset, type, in_memory, in_file, transfer, values.data()));
    if (source.state().type.is_bool)
      has_lost = has_lost ||
                 std::ranges::any_of(values, [](std::byte value) { return value > std::byte{1}; });
    return values;
  };
  // Twice, so that a failure leaves the field as it is without a copy of it.
  const std::vector<Box> parts = parts_to_read(source);
  for (const Box& box : parts) read(box);
  field.grid().comm().fail_together([&] {
    if (!has_lost) return;
    file.refuse(fmt::format(
        "{} has values that the type of the field '{}' cannot hold; use a wider or a floating type",
        what, field.name()));
  });
  for (const Box& box : parts)
    set_cells(field, box, reordered(read(box), axes, box, source).data());
}

}  // namespace cartwright::detail
