#pragma once

// What counts as a buffer, and its description without its type.

#include <Kokkos_Core_fwd.hpp>

#include <array>
#include <cstddef>
#include <iterator>
#include <memory>
#include <ranges>
#include <type_traits>
#include <vector>

namespace cartwright::detail {

/// A strided array of bytes. Its last axis runs fastest on the wire.
struct Strided {
  static constexpr int max_axes = 9;  // a View's eight, and the bytes of one element

  std::byte* data = nullptr;
  int axes = 0;
  std::array<std::size_t, max_axes> extents{};
  std::array<std::size_t, max_axes> strides{};

  void add_axis(std::size_t extent, std::size_t stride) {
    extents[axes] = extent;
    strides[axes++] = stride;
  }
  [[nodiscard]] std::size_t bytes() const;
};

/// What a buffer refers to: pieces that follow each other on the wire.
struct BufferParts {
  std::vector<Strided> pieces;
  bool on_device = false;
  std::shared_ptr<const void> owner;

  [[nodiscard]] std::size_t bytes() const;
};

template <class Data>
using Bare = std::remove_cvref_t<Data>;

// Told by its members, which spares code without Views the time to compile Kokkos.
template <class Data>
concept KokkosView = requires(const Bare<Data>& view) {
  typename Bare<Data>::memory_space;
  typename std::integral_constant<int, static_cast<int>(Bare<Data>::rank)>;
  view.data();
  view.stride(0);
};

template <class Data>
concept ContiguousRange = std::ranges::contiguous_range<Data> && std::ranges::sized_range<Data>;

template <class Data>
concept SingleValue =
    std::is_trivially_copyable_v<Bare<Data>> && !KokkosView<Data> && !std::ranges::range<Data> &&
    !std::is_pointer_v<Bare<Data>> && !std::input_or_output_iterator<Bare<Data>>;

template <class Data>
  requires KokkosView<Data> || ContiguousRange<Data> || SingleValue<Data>
auto* first_element(Data& data) {
  if constexpr (SingleValue<Data>) {
    return std::addressof(data);
  } else {
    return std::data(data);
  }
}

template <class Data>
using Element = std::remove_pointer_t<decltype(first_element(std::declval<Data&>()))>;

/// Whether the elements outlive the expression that names `Data`, a forwarding reference's type.
template <class Data>
concept Borrowed =
    std::is_lvalue_reference_v<Data> || KokkosView<Data> || std::ranges::borrowed_range<Data>;

struct DataRef;

/// Its bytes would tell another rank nothing.
template <class T>
concept RefersToData = std::is_pointer_v<T> || std::ranges::borrowed_range<T> || KokkosView<T> ||
                       std::is_convertible_v<const T*, const DataRef*> ||
                       requires(const T& span) { span.data_handle(); };

template <class Data>
concept ReadableData =
    std::is_trivially_copyable_v<Element<Data>> && !RefersToData<std::remove_cv_t<Element<Data>>>;

template <class Data>
concept WritableData = ReadableData<Data> && Borrowed<Data> && !std::is_const_v<Element<Data>>;

template <class Data>
std::size_t element_count(const Data& data) {
  if constexpr (SingleValue<Data>) {
    return 1;
  } else {
    return std::size(data);
  }
}

template <class Data>
std::byte* address_of(const Data& data) {
  // The public buffer types keep track of what may be written.
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast)
  return static_cast<std::byte*>(const_cast<void*>(static_cast<const void*>(first_element(data))));
}

template <KokkosView View>
inline constexpr bool is_host_view = std::is_same_v<typename View::memory_space, Kokkos::HostSpace>;

/// Whether the elements lie in host memory just as they travel.
template <class Data>
bool is_in_wire_order(const Data& data) {
  if constexpr (KokkosView<Data>) {
    std::size_t stride = 1;
    for (int axis = static_cast<int>(Data::rank) - 1; axis >= 0; --axis) {
      if (data.extent(axis) > 1 && data.stride(axis) != stride) return false;
      stride *= data.extent(axis);
    }
    return is_host_view<Data>;
  } else {
    return true;
  }
}

enum class Numbers { unknown, integers, reals };

template <class Data>
inline constexpr Numbers numbers_in = std::is_floating_point_v<Element<Data>> ? Numbers::reals
                                      : std::is_integral_v<Element<Data>>     ? Numbers::integers
                                                                              : Numbers::unknown;

/// What the library knows of a buffer's type.
struct DataKind {
  Strided (*shape)(const void* object);

  /// A copy that shares a View's memory or holds a temporary's values; null for other data.
  std::shared_ptr<const void> (*keep)(const void* object);

  Numbers numbers;
  bool on_device;
  bool is_list;  // has one axis, so that a shorter message still means something
};

template <class Data>
Strided shape_of(const void* object) {
  const auto& data = *static_cast<const Data*>(object);
  constexpr std::size_t element_bytes = sizeof(Element<const Data>);
  Strided shape{.data = address_of(data)};
  if constexpr (KokkosView<Data>) {
    for (int axis = 0; axis < static_cast<int>(Data::rank); ++axis) {
      shape.add_axis(data.extent(axis), data.stride(axis) * element_bytes);
    }
  } else {
    shape.add_axis(element_count(data), element_bytes);
  }
  shape.add_axis(element_bytes, 1);
  return shape;
}

template <class Data>
std::shared_ptr<const void> keep_alive([[maybe_unused]] const void* object) {
  if constexpr (KokkosView<Data> || !Borrowed<Data>) {
    return std::make_shared<Bare<Data>>(*static_cast<const Bare<Data>*>(object));
  } else {
    return nullptr;
  }
}

template <class Data>
inline constexpr DataKind data_kind{shape_of<Bare<Data>>, keep_alive<Data>, numbers_in<Data>, false,
                                    !SingleValue<Data>};
template <KokkosView View>
inline constexpr DataKind data_kind<View>{shape_of<Bare<View>>, keep_alive<View>, numbers_in<View>,
                                          !is_host_view<Bare<View>>,
                                          static_cast<int>(Bare<View>::rank) == 1};

/// An argument of a call. It allocates nothing, so that small messages are as quick as MPI's.
struct DataRef {
  template <class Data>
  static DataRef to(const Bare<Data>& data) {
    const std::size_t count = element_count(data);
    return {.address = address_of(data),
            .count = count,
            .bytes = count * sizeof(Element<Data>),
            .element_bytes = sizeof(Element<Data>),
            .in_wire_order = is_in_wire_order(data),
            .object = std::addressof(data),
            .kind = &data_kind<Data>};
  }

  /// With `keep`, the result stays valid after the call.
  [[nodiscard]] BufferParts parts(bool keep) const;

  std::byte* address = nullptr;
  std::size_t count = 0;
  std::size_t bytes = 0;
  std::size_t element_bytes = 1;
  bool in_wire_order = true;
  const void* object = nullptr;
  const DataKind* kind = nullptr;
};

/// A container, or a View whose first extent is set at run time.
template <class Data>
concept Resizable = WritableData<Data&> &&
                    ((ContiguousRange<Data> && requires(Data& data) { data.resize(0); }) ||
                     (KokkosView<Data> && static_cast<int>(Data::rank_dynamic) > 0 && requires {
                       requires(static_cast<bool>(Data::array_layout::is_extent_constructible));
                     }));

/// The bytes that one step along the first axis takes.
template <Resizable Data>
std::size_t row_bytes(const Data& data) {
  std::size_t bytes = sizeof(Element<Data>);
  if constexpr (KokkosView<Data>) {
    for (int axis = 1; axis < static_cast<int>(Data::rank); ++axis) bytes *= data.extent(axis);
  }
  return bytes;
}

template <Resizable Data>
std::size_t row_count(const Data& data) {
  if constexpr (KokkosView<Data>) {
    return data.extent(0);
  } else {
    return std::size(data);
  }
}

template <Resizable Data>
void set_rows(Data& data, std::size_t rows) {
  if constexpr (KokkosView<Data>) {
    if (data.extent(0) == rows) return;
    [&]<std::size_t... Axis>(std::index_sequence<Axis...>) {
      data = Data(data.label(), rows, data.extent(Axis + 1)...);
    }(std::make_index_sequence<static_cast<int>(Data::rank_dynamic) - 1>());
  } else {
    data.resize(rows);
  }
}

}  // namespace cartwright::detail
