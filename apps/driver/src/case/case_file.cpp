#include "case/case_file.hpp"

#include <cartwright/error.hpp>
#include <cartwright/files.hpp>
#include <cartwright/text.hpp>

#include "case/yaml_limits.hpp"
#include "case/yaml_traps.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

namespace cartwright::driver {
namespace {

using Kind = CaseNode::Kind;

[[noreturn]] void refuse_as_too_large(const std::string& where) {
  throw InputError(fmt::format(
      "{}: a case may expand to {} values and {}, nested {} deep; check its brackets and aliases, "
      "and give very many shapes as one stl or voxels",
      where, most_values, format_bytes(most_expanded_bytes), deepest_nesting));
}

/// Text that was copied from a web page or a word processor has no-break spaces for plain ones.
std::string with_plain_spaces(const std::string& text) {
  constexpr std::string_view no_break = "\u00A0";
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool is_no_break = text.compare(at, no_break.size(), no_break) == 0;
    plain += is_no_break ? ' ' : text[at];
    at += is_no_break ? 1 : 0;
  }
  return plain;
}

bool is_utf8(const std::string& text) {
  using Json = nlohmann::json;
  return Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::ignore)) == text;
}

std::string child_path(const std::string& parent, const std::string& key) {
  return parent.empty() ? key : fmt::format("{}.{}", parent, key);
}

/// Turns YAML text into CaseNodes.
class Converter {
 public:
  Converter(std::string text, std::string origin, bool with_lines)
      : text_(std::move(text)), origin_(std::move(origin)), with_lines_(with_lines) {}

  void parse_into(CaseNode& node) {
    std::vector<YAML::Node> documents;
    try {
      check_yaml_size(text_);
      documents = YAML::LoadAll(text_);
      unquoted_ = find_unquoted(text_);
    } catch (const TooLarge& error) {
      refuse_as_too_large(place(error.mark));
    } catch (const YAML::Exception& error) {
      throw InputError(fmt::format("{}: this is not valid YAML: {}; {}", place(error.mark),
                                   error.msg, advice_on_yaml(text_, error.mark)));
    }
    std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
    if (documents.size() > 1) {
      throw InputError(fmt::format(
          "{}: {}", place(documents[1].Mark()),
          with_lines_ ? "a second YAML document begins here; a case has one, so take out the '---'"
                      : "this is more than one value; quotes go around the whole of a formula"));
    }
    node.where = with_lines_ ? origin_ + ":1" : origin_;
    const YAML::Node document = documents.empty() ? YAML::Node() : documents.front();
    if (const auto change = change_of_document(document, text_)) node.fail(*change);
    convert(node, document, 0);
  }

 private:
  [[nodiscard]] std::string place(const YAML::Mark& mark) const {
    return with_lines_ && !mark.is_null() ? fmt::format("{}:{}", origin_, mark.line + 1) : origin_;
  }

  [[nodiscard]] std::string text_of(const YAML::Node& scalar) const {
    if (is_utf8(scalar.Scalar())) return scalar.Scalar();
    throw InputError(place(scalar.Mark()) +
                     ": a letter here is not in UTF-8; save the case as that");
  }

  void convert(CaseNode& node, const YAML::Node& yaml, int depth) {
    bytes_ += node.path.size() + (yaml.IsScalar() ? yaml.Scalar().size() : 0);
    if (++values_ > most_values || bytes_ > most_expanded_bytes || depth > deepest_nesting)
      refuse_as_too_large(node.where);
    if (yaml.IsScalar()) {
      node.kind = Kind::scalar;
      node.text = text_of(yaml);
    } else if (yaml.IsSequence()) {
      node.kind = Kind::list;
      node.has_decimal_commas = has_decimal_commas(yaml);
      for (const YAML::Node& item : yaml) {
        CaseNode& child = node.children.emplace_back();
        child.path = fmt::format("{}[{}]", node.path, node.children.size() - 1);
        child.where = item.IsNull() ? node.where : place(item.Mark());
        convert(child, item, depth + 1);
      }
    } else if (yaml.IsMap()) {
      convert_map(node, yaml, depth);
    }
    if (const auto change = change_of_value(yaml, unquoted_)) node.fail(*change);
  }

  void convert_map(CaseNode& node, const YAML::Node& yaml, int depth) {
    node.kind = Kind::map;
    std::map<std::string, std::string> first_seen;
    std::vector<YAML::Node> merged;
    for (const auto& entry : yaml) {
      CaseNode child;
      child.key = entry.first.IsScalar() ? text_of(entry.first) : "";
      child.path = child_path(node.path, child.key);
      child.where = place(entry.first.Mark());
      if (child.key.empty()) child.fail("a key must be a name; put it in quotes if it is 'null'");
      const auto [earlier, is_new] = first_seen.emplace(child.key, child.where);
      if (!is_new) child.fail(fmt::format("duplicate key; it is also at {}", earlier->second));
      if (child.key != "<<") {
        convert(child, entry.second, depth + 1);
        node.children.push_back(std::move(child));
      } else if (entry.second.IsSequence()) {
        for (const YAML::Node& base : entry.second) merged.push_back(base);
      } else {
        merged.push_back(entry.second);
      }
    }
    for (const YAML::Node& base : merged) {
      CaseNode defaults;
      defaults.path = node.path;
      defaults.where = node.where;
      convert(defaults, base, depth + 1);
      for (const CaseNode& entry : defaults.entries()) {
        if (first_seen.emplace(entry.key, entry.where).second) node.children.push_back(entry);
      }
    }
  }

  std::string text_;
  std::string origin_;
  std::set<int> unquoted_;
  bool with_lines_;
  int values_ = 0;
  std::size_t bytes_ = 0;
};

/// The child of `parent` that `key` names, added if it is missing. A list's keys are its indices.
CaseNode& descend(CaseNode& parent, std::string_view key, const std::string& origin) {
  const auto refuse = [&](const std::string& why) {
    throw InputError(fmt::format("{}: {}", origin, why));
  };
  if (key.empty()) refuse("write KEY=VALUE, as in domain.cells=[64,64]");
  if (parent.kind == Kind::scalar)
    refuse(fmt::format("{} holds a value, not keys; set it whole", parent.path));
  CaseNode added;
  added.where = origin;
  if (parent.kind == Kind::list) {
    const std::int64_t index = parse_integer(key).value_or(-1);
    if (index < 0 || index > std::ssize(parent.children)) {
      refuse(fmt::format("{0} is a list of {1}; name an item by its index from 0, as in {0}.0",
                         parent.path, parent.children.size()));
    }
    if (index < std::ssize(parent.children)) return parent.children[index];
    added.path = fmt::format("{}[{}]", parent.path, index);
  } else {
    parent.kind = Kind::map;
    auto found = std::ranges::find(parent.children, key, &CaseNode::key);
    if (found == parent.children.end()) {
      found = std::ranges::find_if(parent.children,
                                   [&](const CaseNode& child) { return child.is(key); });
    }
    if (found != parent.children.end()) return *found;
    added.key = key;
    added.path = child_path(parent.path, added.key);
  }
  return parent.children.emplace_back(std::move(added));
}

void apply_override(CaseNode& root, const std::string& assignment) {
  constexpr std::size_t longest_shown = 500;  // each node of the value keeps a copy
  const std::size_t equals = assignment.find('=');
  const std::string origin = assignment.size() > longest_shown && equals != std::string::npos
                                 ? "--set " + assignment.substr(0, equals) + "=..."
                                 : "--set " + assignment;
  std::string path = equals == std::string::npos ? "" : assignment.substr(0, equals);
  std::ranges::replace(path, '[', '.');
  std::erase(path, ']');
  if (std::ranges::count(path, '.') >= deepest_nesting) refuse_as_too_large(origin);
  CaseNode* parent = nullptr;
  CaseNode* node = &root;
  for (const std::string_view key : split(path, '.')) {
    parent = node;
    node = &descend(*parent, key, origin);
  }
  const std::string value = assignment.substr(equals + 1);
  if (lowercase(trim(value)) == "null") {
    if (node->kind == Kind::empty && node->where == origin) {
      throw InputError(fmt::format("{}: the case has no key {} to remove", origin, node->path));
    }
    parent->children.erase(parent->children.begin() + (node - parent->children.data()));
    return;
  }
  CaseNode replacement;
  replacement.key = node->key;
  replacement.path = node->path;
  Converter(with_plain_spaces(value), origin, /*with_lines=*/false).parse_into(replacement);
  *node = std::move(replacement);
}

}  // namespace

CaseNode parse_case(const std::string& bytes, const std::string& origin,
                    const std::vector<std::string>& overrides) {
  // yaml-cpp also reads UTF-16 and UTF-32, whose bytes must stay as they are.
  const bool is_wide = bytes.find('\0') != std::string::npos;
  const std::string text = is_wide ? bytes : with_plain_spaces(plain_text(bytes));
  if (const std::optional<int> fence = markdown_fence_in(text)) {
    throw InputError(fmt::format(
        "{}:{}: this line is Markdown's fence around code; keep only what stands between the lines "
        "with ``` or ~~~",
        origin, *fence + 1));
  }
  CaseNode root;
  Converter(text, origin, /*with_lines=*/true).parse_into(root);
  if (root.kind != Kind::map) {
    root.fail(
        "a case is plain text in YAML, of keys with values, such as 'domain: {size: [1], cells: "
        "[100]}'");
  }
  for (const std::string& assignment : overrides) apply_override(root, assignment);
  return root;
}

}  // namespace cartwright::driver
