#include "checkpoint_header.hpp"

#include <cartwright/comm/checksum.hpp>
#include <cartwright/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>

namespace cartwright::detail {
namespace {

constexpr int format_version = 2;
constexpr std::string_view signature = "cartwright-checkpoint";

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (const char letter : text) {
    if (special.find(letter) == std::string_view::npos) {
      result += letter;
    } else {
      result += fmt::format("%{:02X}", static_cast<int>(letter));
    }
  }
  return result;
}

/// Takes what stands before the next `separator` off `text`, and that too.
std::string_view take(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

class HeaderParser {
 public:
  explicit HeaderParser(const std::string& shown) : shown_(shown) {}

  CheckpointHeader parse(std::string_view text) {
    const std::size_t seal_bytes = sealed("").size();
    std::string_view lines = text.substr(0, text.size() - std::min(text.size(), seal_bytes));
    if (sealed(lines) != text) refuse_as_damaged(shown_, "the header fails its checksum");
    read_version(take(lines, '\n'));
    while (!lines.empty()) {
      ++line_;
      read_entry(take(lines, '\n'));
    }
    return std::move(header_);
  }

 private:
  void expect(bool holds) const {
    if (!holds) refuse_as_damaged(shown_, fmt::format("line {} of the header is garbled", line_));
  }

  template <class Integer>
  [[nodiscard]] Integer integer(std::string_view word, int base) const {
    Integer value = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), value, base);
    expect(error == std::errc{} && end == word.end());
    return value;
  }

  [[nodiscard]] std::string unescaped(std::string_view text) const {
    std::string result;
    for (std::size_t at = 0; at < text.size(); at += text[at] == '%' ? 3 : 1) {
      result += text[at] == '%'
                    ? static_cast<char>(integer<unsigned char>(text.substr(at + 1, 2), 16))
                    : text[at];
    }
    return result;
  }

  void read_version(std::string_view line) const {
    expect(take(line, ' ') == signature);
    const int version = integer<int>(line, 10);
    expect(version >= 1);
    if (version <= format_version) return;
    throw InputError(fmt::format(
        "the checkpoint '{}' has format version {} and this Cartwright knows up to {}; use a newer "
        "one",
        shown_, version, format_version));
  }

  void read_entry(std::string_view line) {
    const std::string_view kind = take(line, ' ');
    const std::string name = unescaped(take(line, ' '));
    if (kind == "value") return header_.values.set(name, unescaped(line));
    if (kind == "time" || kind == "at") {
      const auto field = header_.fields.find(name);
      expect(field != header_.fields.end());
      if (kind == "at") field->second.at = line;
      if (kind == "time")
        field->second.time = std::bit_cast<double>(integer<std::uint64_t>(line, 16));
      return;
    }
    expect(kind == "field");
    const auto step = integer<std::int64_t>(take(line, ' '), 10);
    header_.fields[name] = {step, integer<std::uint64_t>(line, 16)};
  }

  const std::string& shown_;
  std::int64_t line_ = 1;
  CheckpointHeader header_;
};

}  // namespace

std::string sealed(std::string_view lines) {
  return fmt::format("{}checksum {:016x}\n", lines, checksum(std::as_bytes(std::span(lines))));
}

std::string text_of(const CheckpointHeader& header) {
  std::string lines;
  int version = 1;  // the oldest that has all kinds of line that are needed
  for (const auto& [name, entry] : header.fields) {
    const std::string word = escaped(name, "%\n ");
    lines += fmt::format("field {} {} {:016x}\n", word, entry.step, entry.checksum);
    if (entry.time)
      lines += fmt::format("time {} {:016x}\n", word, std::bit_cast<std::uint64_t>(*entry.time));
    if (entry.at != "centers") lines += fmt::format("at {} {}\n", word, entry.at);
    if (entry.time || entry.at != "centers") version = 2;
  }
  for (const auto& [name, text] : header.values.texts())
    lines += fmt::format("value {} {}\n", escaped(name, "%\n "), escaped(text, "%\n"));
  return sealed(fmt::format("{} {}\n{}", signature, version, lines));
}

CheckpointHeader parse_checkpoint_header(std::string_view text, const std::string& shown) {
  return HeaderParser(shown).parse(text);
}

void refuse_as_damaged(const std::string& shown, const std::string& why) {
  throw InputError(fmt::format(
      "the checkpoint '{}' is damaged: {}; put a whole copy in its place, or start the run anew",
      shown, why));
}

}  // namespace cartwright::detail
