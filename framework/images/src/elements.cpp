#include "elements.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace cartwright {

std::string ElementType::name() const {
  const bool is_unsigned = kind == Kind::unsigned_integer;
  return fmt::format("{}{}", kind == Kind::floating ? "float" : is_unsigned ? "uint" : "int", bits);
}

namespace detail {
namespace {

/// IEEE's 16 bits.
struct Half {
  std::uint16_t bits;

  explicit operator double() const {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    double size = std::ldexp(fraction + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
    if (exponent == 31) size = fraction == 0 ? HUGE_VAL : NAN;
    return bits >> 15 != 0 ? -size : size;
  }
};

template <class Value, class Stored>
Value value_of(Stored stored) {
  if constexpr (std::is_same_v<Stored, std::uint64_t> && std::is_integral_v<Value>)
    stored = std::min<Stored>(stored, std::numeric_limits<Value>::max());
  return static_cast<Value>(stored);
}

template <class Stored, class Value>
void convert_from(const StoredRun& run, bool is_swapped, Value* values) {
  const char* next = run.bytes + run.first * sizeof(Stored);
  const std::size_t step = run.stride * sizeof(Stored);
  for (int i = 0, count = run.count; i < count; ++i) {
    std::array<char, sizeof(Stored)> bytes{};
    std::memcpy(bytes.data(), next + i * step, bytes.size());
    if (is_swapped) std::ranges::reverse(bytes);
    values[i] = value_of<Value>(std::bit_cast<Stored>(bytes));
  }
}

/// Integers of other widths, as libtiff hands them over: the highest bit first, but those of 24
/// bits in this machine's order of bytes.
template <class Value>
void convert_packed(ElementType type, const StoredRun& run, Value* values) {
  const bool is_reversed = type.bits == 24 && std::endian::native == std::endian::little;
  const std::uint64_t sign =
      type.kind == ElementType::Kind::signed_integer ? std::uint64_t{1} << (type.bits - 1) : 0;
  for (int i = 0; i < run.count; ++i) {
    const std::size_t first = (run.first + i * run.stride) * type.bits;
    std::uint64_t bits = 0;
    for (std::size_t bit = first; bit < first + type.bits; ++bit)
      bits = bits << 1U | (static_cast<unsigned char>(run.bytes[bit / 8]) >> (7 - bit % 8) & 1U);
    if (is_reversed) bits = (bits & 0xffU) << 16U | (bits & 0xff00U) | bits >> 16U;
    values[i] = static_cast<Value>(static_cast<std::int64_t>((bits ^ sign) - sign));
  }
}

template <class Signed, class Value>
void convert_whole(const ImageLayout& layout, const StoredRun& run, Value* values) {
  if (layout.type.kind == ElementType::Kind::signed_integer)
    return convert_from<Signed>(run, layout.is_swapped, values);
  convert_from<std::make_unsigned_t<Signed>>(run, layout.is_swapped, values);
}

template <class Value>
void convert_integers(const ImageLayout& layout, const StoredRun& run, Value* values) {
  const int bits = layout.type.bits;
  if (bits == 8) return convert_whole<std::int8_t>(layout, run, values);
  if (bits == 16) return convert_whole<std::int16_t>(layout, run, values);
  if (bits == 32) return convert_whole<std::int32_t>(layout, run, values);
  if (bits == 64) return convert_whole<std::int64_t>(layout, run, values);
  convert_packed(layout.type, run, values);
}

}  // namespace

void convert(const ImageLayout& layout, const StoredRun& run, double* values) {
  if (layout.type.kind != ElementType::Kind::floating) return convert_integers(layout, run, values);
  if (layout.type.bits == 16) return convert_from<Half>(run, layout.is_swapped, values);
  if (layout.type.bits == 32) return convert_from<float>(run, layout.is_swapped, values);
  convert_from<double>(run, layout.is_swapped, values);
}

void convert(const ImageLayout& layout, const StoredRun& run, std::int64_t* values) {
  convert_integers(layout, run, values);
}

}  // namespace detail
}  // namespace cartwright
