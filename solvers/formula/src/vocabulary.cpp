#include "vocabulary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

namespace cartwright::detail::vocabulary {
namespace {

struct Typeset {
  std::string_view sign;
  std::string_view plain;
};

// What a paper, a web page or a word processor has for a minus, an operator, a space or a quote.
constexpr auto typeset_signs = std::to_array<Typeset>(
    {{"\u2212", "-"},  {"\u2010", "-"},  {"\u2011", "-"},  {"\u2012", "-"}, {"\u2013", "-"},
     {"\u2014", "-"},  {"\uFE63", "-"},  {"\uFF0D", "-"},  {"\u00D7", "*"}, {"\u00B7", "*"},
     {"\u22C5", "*"},  {"\u2217", "*"},  {"\u00F7", "/"},  {"\u2215", "/"}, {"\u2264", "<="},
     {"\u2265", ">="}, {"\u2260", "!="}, {"\u03C0", "pi"}, {"\u00A0", " "}, {"\u2009", " "},
     {"\u202F", " "},  {"\u200B", " "},  {"\u2018", " "},  {"\u2019", " "}, {"\u201C", " "},
     {"\u201D", " "}});
constexpr auto superscripts = std::to_array<Typeset>({{"⁻", "-"},
                                                      {"⁰", "0"},
                                                      {"¹", "1"},
                                                      {"²", "2"},
                                                      {"³", "3"},
                                                      {"⁴", "4"},
                                                      {"⁵", "5"},
                                                      {"⁶", "6"},
                                                      {"⁷", "7"},
                                                      {"⁸", "8"},
                                                      {"⁹", "9"}});

}  // namespace

std::string with_plain_signs(std::string_view text) {
  const auto take = [&](std::span<const Typeset> signs) {
    std::string taken;
    while (!text.empty() && static_cast<unsigned char>(text.front()) > '~') {
      const auto found =
          std::ranges::find_if(signs, [&](const Typeset& s) { return text.starts_with(s.sign); });
      if (found == signs.end()) break;
      text.remove_prefix(found->sign.size());
      taken += found->plain;
    }
    return taken;
  };
  std::string plain;
  while (!text.empty()) {
    if (const std::string signs = take(typeset_signs); !signs.empty()) {
      plain += signs;
    } else if (const std::string exponent = take(superscripts); !exponent.empty()) {
      plain += fmt::format("^({})", exponent);
    } else {
      plain += text.front();
      text.remove_prefix(1);
    }
  }
  return plain;
}

}  // namespace cartwright::detail::vocabulary
