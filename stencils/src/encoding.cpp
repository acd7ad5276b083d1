#include <cartwright/detail/encoding.hpp>

#include <algorithm>
#include <bit>
#include <optional>

// Not by iconv, whose tables are missing from many containers and compute nodes.

namespace cartwright::detail {
namespace {

constexpr char32_t byte_order_mark = 0xFEFF;
constexpr char32_t unknown_letter = 0xFFFD;

struct WideForm {
  std::size_t width;
  bool big_endian;

  /// `bytes` must hold it.
  [[nodiscard]] char32_t unit(std::string_view bytes, std::size_t index) const {
    char32_t value = 0;
    for (std::size_t i = 0; i < width; ++i) {
      const std::size_t at = index * width + (big_endian ? i : width - 1 - i);
      value = value << 8U | static_cast<unsigned char>(bytes[at]);
    }
    return value;
  }
};

std::optional<WideForm> wide_form_of(std::string_view bytes) {
  const auto is_ascii = [](char32_t unit) { return unit >= '\t' && unit < 0x7F; };
  for (const WideForm form : {WideForm{4, false}, {4, true}, {2, false}, {2, true}}) {
    if (bytes.size() < 2 * form.width) continue;
    const char32_t first = form.unit(bytes, 0);
    if (first == byte_order_mark || (is_ascii(first) && is_ascii(form.unit(bytes, 1)))) return form;
  }
  return std::nullopt;
}

void append(std::string& text, char32_t letter) {
  if (letter > 0x10FFFF || (letter >= 0xD800 && letter < 0xE000)) letter = unknown_letter;
  const unsigned following = letter < 0x80 ? 0 : letter < 0x800 ? 1 : letter < 0x10000 ? 2 : 3;
  text += static_cast<char>((following == 0 ? 0 : 0xFF80U >> following) | letter >> 6 * following);
  for (unsigned left = following; left-- > 0;)
    text += static_cast<char>(0x80U | (letter >> 6 * left & 0x3FU));
}

std::string from_wide(std::string_view bytes, WideForm form) {
  std::string text;
  const std::size_t count = bytes.size() / form.width;
  for (std::size_t i = form.unit(bytes, 0) == byte_order_mark ? 1 : 0; i < count; ++i) {
    char32_t letter = form.unit(bytes, i);
    const bool is_pair =
        letter >> 10U == 0x36 && i + 1 < count && form.unit(bytes, i + 1) >> 10U == 0x37;
    if (is_pair) letter = 0x10000 + ((letter & 0x3FFU) << 10U | (form.unit(bytes, ++i) & 0x3FFU));
    append(text, letter);
  }
  return text;
}

/// The length of the UTF-8 sequence that `bytes` begin with, or 0.
std::size_t sequence_length(std::string_view bytes) {
  const auto lead = static_cast<unsigned char>(bytes.front());
  if (lead < 0x80) return 1;
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  const auto continues = [](unsigned char byte) { return byte >> 6U == 2; };
  const bool is_whole = lead >= 0xC2 && lead <= 0xF4 && length <= bytes.size() &&
                        std::ranges::all_of(bytes.substr(1, length - 1), continues);
  return is_whole ? length : 0;
}

char32_t from_windows(unsigned char byte) {
  constexpr std::u32string_view from_0x80 = U"€?‚ƒ„…†‡ˆ‰Š‹Œ?Ž??‘’“”•–—˜™š›œ?žŸ";
  return byte < 0xA0 ? from_0x80[byte - 0x80] : byte;
}

}  // namespace

bool is_wide_text(std::string_view bytes) { return wide_form_of(bytes).has_value(); }

std::string to_utf8(std::string_view bytes) {
  if (const std::optional<WideForm> form = wide_form_of(bytes)) return from_wide(bytes, *form);
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  // Letter by letter, since a file that passed through two editors may hold both.
  std::string text;
  while (!bytes.empty()) {
    const std::size_t length = sequence_length(bytes);
    if (length == 0) append(text, from_windows(static_cast<unsigned char>(bytes.front())));
    text += bytes.substr(0, length);
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text;
}

}  // namespace cartwright::detail
