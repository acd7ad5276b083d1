#pragma once

// What counts as a buffer, and its description without its type.

#include <Kokkos_Core_fwd.hpp>

#include <array>
#include <cstddef>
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
concept SingleValue = std::is_trivially_copyable_v<Bare<Data>> && !KokkosView<Data> &&
                      !std::ranges::range<Data> && !std::is_pointer_v<Bare<Data>>;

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

template <class Data>
concept ReadableData = std::is_trivially_copyable_v<Element<Data>>;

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

template <class Data>
BufferParts describe(const Data& data) {
  constexpr std::size_t element_bytes = sizeof(Element<const Data>);
  BufferParts parts;
  Strided& piece = parts.pieces.emplace_back(Strided{.data = address_of(data)});
  if constexpr (KokkosView<Data>) {
    for (int axis = 0; axis < static_cast<int>(Data::rank); ++axis) {
      piece.add_axis(data.extent(axis), data.stride(axis) * element_bytes);
    }
    parts.on_device = !is_host_view<Data>;
  } else {
    piece.add_axis(element_count(data), element_bytes);
  }
  piece.add_axis(element_bytes, 1);
  return parts;
}

/// The same for use after the call: it shares a View's memory and copies a temporary.
template <class Data>
BufferParts describe_and_keep(const Bare<Data>& data) {
  if constexpr (KokkosView<Data> || !Borrowed<Data>) {
    const auto kept = std::make_shared<Bare<Data>>(data);
    BufferParts parts = describe(*kept);
    parts.owner = kept;
    return parts;
  } else {
    return describe(data);
  }
}

/// An argument of a call. It allocates nothing, so that small messages are as quick as MPI's.
struct DataRef {
  template <class Data>
  static DataRef to(const Bare<Data>& data) {
    constexpr std::size_t element_bytes = sizeof(Element<Data>);
    DataRef ref{.address = address_of(data),
                .bytes = element_count(data) * element_bytes,
                .element_bytes = element_bytes,
                .in_wire_order = is_in_wire_order(data),
                .object = std::addressof(data),
                .describe_object = [](const void* object, bool keep) {
                  const auto& typed = *static_cast<const Bare<Data>*>(object);
                  return keep ? describe_and_keep<Data>(typed) : describe(typed);
                }};
    if constexpr (KokkosView<Data>) {
      ref.is_list = static_cast<int>(Bare<Data>::rank) == 1;
    } else {
      ref.is_list = !SingleValue<Data>;
    }
    return ref;
  }

  /// With `keep`, the result stays valid after the call.
  [[nodiscard]] BufferParts parts(bool keep) const {
    return object == nullptr ? BufferParts{} : describe_object(object, keep);
  }
  [[nodiscard]] std::size_t count() const { return bytes / element_bytes; }

  std::byte* address = nullptr;
  std::size_t bytes = 0;
  std::size_t element_bytes = 1;
  bool in_wire_order = true;
  bool is_list = true;  // has one axis, so that a shorter message still means something
  const void* object = nullptr;
  BufferParts (*describe_object)(const void*, bool) = nullptr;
};

/// A container, or a View whose first extent is set at run time.
template <class Data>
concept Resizable =
    WritableData<Data&> && ((ContiguousRange<Data> && requires(Data& data) { data.resize(0); }) ||
                            (KokkosView<Data> && static_cast<int>(Data::rank_dynamic) > 0 &&
                             requires { requires(static_cast<bool>(Data::array_layout::is_extent_constructible)); }));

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
