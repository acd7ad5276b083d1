#pragma once

// Archives for cereal that pack the arguments and results of calls.

#include <cartwright/comm/buffer.hpp>
#include <cartwright/detail/bytes.hpp>

#include <Kokkos_Core.hpp>
#include <cereal/cereal.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/complex.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/tuple.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>

namespace cartwright::detail {

class Packer : public cereal::OutputArchive<Packer, cereal::AllowEmptyClassElision> {
 public:
  explicit Packer(Bytes& bytes) : OutputArchive(this), bytes_(bytes) {}

  void put(const void* data, std::size_t count) { bytes_.append(data, count); }
  void put_elements(const DataRef& data);

 private:
  Bytes& bytes_;
};

class Unpacker : public cereal::InputArchive<Unpacker, cereal::AllowEmptyClassElision> {
 public:
  explicit Unpacker(std::span<const std::byte> bytes) : InputArchive(this), rest_(bytes) {}

  void get(void* data, std::size_t count) {
    if (count > 0) std::memcpy(data, take(count), count);
  }
  void get_elements(const DataRef& data);

  /// Throws if bytes are left.
  void finish() const {
    if (!rest_.empty()) refuse();
  }

 private:
  const std::byte* take(std::size_t count) {
    if (count > rest_.size()) refuse();
    return std::exchange(rest_, rest_.subspan(count)).data();
  }
  [[noreturn]] static void refuse();

  std::span<const std::byte> rest_;
};

/// It knows nothing, and so tells which types have functions of their own for cereal.
class ProbeArchive : public cereal::OutputArchive<ProbeArchive> {};

template <class T>
concept CopiedAsBytes =
    std::is_arithmetic_v<T> ||
    (std::is_class_v<T> && std::is_trivially_copyable_v<T> && !RefersToData<T> &&
     !cereal::traits::is_output_serializable<T, ProbeArchive>::value);

/// Initializes any member of an aggregate. Those that are aggregates take one for each of theirs.
template <bool FillsPointers>
struct Filler {
  template <class Member>
    requires(!std::is_aggregate_v<Member> && (FillsPointers || !RefersToData<Member>))
  operator Member() const;
};

/// Whether a pointer or a span is among the first 64 values of a plain struct.
template <class T, class... Before>
constexpr bool holds_pointer() {
  if constexpr (!std::is_aggregate_v<T> || sizeof...(Before) == 64) {
    return false;
  } else if constexpr (requires { T{Before()..., Filler<false>()}; }) {
    return holds_pointer<T, Before..., Filler<false>>();
  } else {
    return requires { T{Before()..., Filler<true>()}; };
  }
}

template <class T>
constexpr void refuse_pointers_in() {
  static_assert(!holds_pointer<T>(),
                "this struct holds a pointer or a span, which means nothing on another rank; hold "
                "the values themselves, or give it a serialize function");
}

template <std::same_as<Packer> Archive, CopiedAsBytes T>
void save(Archive& archive, const T& value) {
  refuse_pointers_in<T>();
  archive.put(std::addressof(value), sizeof value);
}
template <std::same_as<Unpacker> Archive, CopiedAsBytes T>
void load(Archive& archive, T& value) {
  archive.get(std::addressof(value), sizeof value);
}

template <class T>
void save(Packer& archive, const cereal::BinaryData<T>& block) {
  archive.put(block.data, block.size);
}
template <class T>
void load(Unpacker& archive, cereal::BinaryData<T>& block) {
  archive.get(block.data, block.size);
}

template <class T>
void save(Packer& archive, const cereal::SizeTag<T>& tag) {
  archive(tag.size);
}
template <class T>
void load(Unpacker& archive, cereal::SizeTag<T>& tag) {
  archive(tag.size);
}

template <class T>
void save(Packer& archive, const cereal::NameValuePair<T>& named) {
  archive(named.value);
}
template <class T>
void load(Unpacker& archive, cereal::NameValuePair<T>& named) {
  archive(named.value);
}

template <class... Properties>
void save(Packer& archive, const Kokkos::View<Properties...>& view) {
  using View = Kokkos::View<Properties...>;
  static_assert(ReadableData<const View&>, "a View's elements must be trivially copyable");
  refuse_pointers_in<typename View::non_const_value_type>();
  for (int axis = 0; axis < static_cast<int>(View::rank_dynamic); ++axis)
    archive(std::size_t{view.extent(axis)});
  // A View without memory has a size of 1 if all its extents are static.
  archive(view.data() != nullptr);
  if (view.data() != nullptr) archive.put_elements(ConstBufferRef(view));
}

template <class... Properties>
void load(Unpacker& archive, Kokkos::View<Properties...>& view) {
  using View = Kokkos::View<Properties...>;
  static_assert(!View::memory_traits::is_unmanaged, "a View that arrives must own its memory");
  using Order = std::conditional_t<View::array_layout::is_extent_constructible,
                                   typename View::array_layout, Kokkos::LayoutRight>;
  using Owner = Kokkos::View<typename View::non_const_data_type, Order, typename View::device_type>;
  std::array<std::size_t, static_cast<int>(View::rank_dynamic)> extents{};
  for (std::size_t& extent : extents) archive(extent);
  bool has_memory = false;
  archive(has_memory);
  const auto allocate = [](auto... each) {
    return Owner(Kokkos::view_alloc(Kokkos::WithoutInitializing, "cartwright::group::view"),
                 each...);
  };
  const Owner owner = has_memory || !extents.empty() ? std::apply(allocate, extents) : Owner();
  if (has_memory) archive.get_elements(BufferRef(owner));
  view = owner;
}

// Making an archive takes a tenth of a short message's time, so the common values go without one.

template <class T>
inline constexpr bool is_flat = CopiedAsBytes<T>;
template <CopiedAsBytes T>
inline constexpr bool is_flat<std::vector<T>> = !std::is_same_v<T, bool>;
template <>
inline constexpr bool is_flat<std::string> = true;

template <class T>
void put_flat(Bytes& bytes, const T& value) {
  if constexpr (CopiedAsBytes<T>) {
    refuse_pointers_in<T>();
    bytes.append(std::addressof(value), sizeof value);
  } else {
    refuse_pointers_in<typename T::value_type>();
    put_flat(bytes, value.size());
    bytes.append(value.data(), std::span(value).size_bytes());
  }
}

template <class T>
void get_flat(const std::byte*& next, T& value) {
  if constexpr (CopiedAsBytes<T>) {
    std::memcpy(std::addressof(value), std::exchange(next, next + sizeof value), sizeof value);
  } else {
    std::size_t size = 0;
    get_flat(next, size);
    value.resize(size);
    const std::size_t count = std::span(value).size_bytes();
    if (count > 0) std::memcpy(value.data(), std::exchange(next, next + count), count);
  }
}

template <class... Values>
Bytes packed(const Values&... values) {
  Bytes bytes;
  if constexpr ((is_flat<Values> && ...)) {
    (put_flat(bytes, values), ...);
  } else {
    Packer archive(bytes);
    archive(values...);
  }
  return bytes;
}

template <class... Values>
void unpack(std::span<const std::byte> bytes, Values&... values) {
  if constexpr ((is_flat<Values> && ...)) {
    [[maybe_unused]] const std::byte* next = bytes.data();
    (get_flat(next, values), ...);
  } else {
    Unpacker archive(bytes);
    archive(values...);
    archive.finish();
  }
}

template <class T>
T unpacked(std::span<const std::byte> bytes) {
  T value{};
  unpack(bytes, value);
  return value;
}

}  // namespace cartwright::detail

CEREAL_REGISTER_ARCHIVE(cartwright::detail::Packer)
CEREAL_REGISTER_ARCHIVE(cartwright::detail::Unpacker)
CEREAL_SETUP_ARCHIVE_TRAITS(cartwright::detail::Unpacker, cartwright::detail::Packer)
