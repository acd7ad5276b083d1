#include "case/yaml_traps.hpp"

#include <cartwright/text.hpp>

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>

namespace cartwright::driver {
namespace {

constexpr const char* tag_advice =
    "YAML takes a leading '!' for a tag and drops it; put the formula in quotes, or write 'not' in "
    "place of the '!'";
constexpr const char* sign_advice =
    "YAML takes '- ' for an item of a list; leave out the space after a minus sign";

bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// A value begins after a key, a bracket or a comma, or it is all the text.
bool has_value_with(std::string_view line, std::string_view beginning, bool is_all) {
  if (is_all && line.starts_with(beginning)) return true;
  for (std::size_t at = line.find(beginning); at != std::string_view::npos;
       at = line.find(beginning, at + 1)) {
    const std::string_view before = trim(line.substr(0, at));
    if (before == "-" ? beginning != "- "
                      : !before.empty() && holds(":[,", before.substr(before.size() - 1)))
      return true;
  }
  return false;
}

bool has_dropped_tag(const YAML::Node& scalar, const std::set<int>& unquoted) {
  if (scalar.Tag() == "!") return unquoted.contains(scalar.Mark().pos);
  for (const char* type : {"str", "int", "float", "bool"}) {
    if (scalar.Tag() == fmt::format("tag:yaml.org,2002:{}", type)) return false;
  }
  return scalar.Tag() != "?";
}

/// In [max(x, 1), 0] or {flux: max(x, 1)}: the part before the comma.
std::optional<std::string> formula_cut_by_comma(const YAML::Node& collection) {
  const auto opens = [](const YAML::Node& part) -> std::ptrdiff_t {
    if (!part.IsScalar() || part.Tag() != "?") return 0;
    return std::ranges::count(part.Scalar(), '(') - std::ranges::count(part.Scalar(), ')');
  };
  if (collection.Style() != YAML::EmitterStyle::Flow) return std::nullopt;
  std::optional<std::string> opened;
  for (const auto& entry : collection) {
    const YAML::Node item = collection.IsMap() ? entry.first : YAML::Node(entry);
    const YAML::Node value = collection.IsMap() ? entry.second : item;
    if (opened && opens(item) < 0) return opened;
    if (!opened && opens(value) > 0) opened = value.Scalar();
  }
  return std::nullopt;
}

}  // namespace

std::string advice_on_yaml(std::string_view text, const YAML::Mark& mark) {
  const std::vector<std::string_view> lines = split(text, '\n');
  const std::string_view line =
      mark.line >= 0 && mark.line < std::ssize(lines) ? lines[mark.line] : "";
  const auto has_value = [&](std::string_view beginning) {
    return has_value_with(line, beginning, /*is_all=*/lines.size() == 1);
  };
  if (holds(text, {"\0", 1})) return "check that the case is plain text, or save it as UTF-8";
  if (has_value("!")) return tag_advice;
  if (has_value("- ")) return sign_advice;
  if (has_value("|") || has_value(">")) {
    return "YAML takes a leading '|' or '>' for the start of a block of text; write abs(x) for "
           "|x|, "
           "and both sides of a comparison";
  }
  if (holds(line, " ? ")) return "write a choice as \"if(condition, a, b)\", with the quotes";
  if (holds(text, "\n\t") || holds(text, " \t"))
    return "check that lines are indented with spaces, not tabs";
  return "check the indentation, brackets, quotes and the space after each colon, here and above";
}

std::optional<int> markdown_fence_in(std::string_view text) {
  const std::vector<std::string_view> lines = split(text, '\n');
  const auto fence = std::ranges::find_if(lines, [](std::string_view line) {
    return line.starts_with("```") || line.starts_with("~~~");
  });
  if (fence == lines.end()) return std::nullopt;
  return static_cast<int>(fence - lines.begin());
}

std::optional<std::string> change_of_document(const YAML::Node& document, std::string_view text) {
  text = trim(text);
  if (document.IsNull() && text.starts_with('!')) return tag_advice;
  if (document.IsSequence() && text.starts_with("- ") && document.size() == 1 &&
      document[0].IsScalar())
    return sign_advice;
  return std::nullopt;
}

std::optional<std::string> change_of_value(const YAML::Node& node, const std::set<int>& unquoted) {
  if (node.IsScalar() && has_dropped_tag(node, unquoted)) return tag_advice;
  const std::optional<std::string> part = formula_cut_by_comma(node);
  if (!part) return std::nullopt;
  return fmt::format(
      "between brackets a comma ends a value, and so cuts the formula after '{}'; put quotes "
      "around the formula",
      part->substr(0, 200));
}

bool has_decimal_commas(const YAML::Node& list) {
  const auto is_whole = [](const std::string& text) {
    return parse_integer(text.substr(0, text.find_first_of("eE"))).has_value();
  };
  bool has_joined = false;
  bool has_spaced = false;
  std::string before;
  std::int64_t next_if_joined = -1;
  for (const YAML::Node& item : list) {
    if (!item.IsScalar() || item.Tag() != "?") return false;
    if (item.Mark().pos == next_if_joined) {
      has_joined = has_joined ||
                   (is_whole(before) && is_whole(item.Scalar()) && item.Scalar().front() >= '0');
    } else if (next_if_joined >= 0) {
      has_spaced = true;
    }
    before = item.Scalar();
    next_if_joined = item.Mark().pos + std::ssize(before) + 1;
  }
  return has_joined && has_spaced;
}

}  // namespace cartwright::driver
