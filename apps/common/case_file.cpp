#include "common/case_file.hpp"

#include <cartwright/detail/files.hpp>
#include <cartwright/detail/text.hpp>
#include <cartwright/error.hpp>

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>

namespace cartwright::app {
namespace {

using Kind = CaseNode::Kind;

// Aliases can make a small file expand without bound, or contain itself.
constexpr std::size_t most_bytes = 1 << 22;
constexpr int most_values = 200'000;
constexpr int deepest_nesting = 32;

std::string child_path(const std::string& parent, const std::string& key) {
  return parent.empty() ? key : fmt::format("{}.{}", parent, key);
}

/// Turns YAML text into CaseNodes.
class Converter {
 public:
  Converter(std::string origin, bool with_lines)
      : origin_(std::move(origin)), with_lines_(with_lines) {}

  void parse_into(CaseNode& node, const std::string& text) {
    std::vector<YAML::Node> documents;
    try {
      documents = YAML::LoadAll(text);
    } catch (const YAML::Exception& error) {
      const bool has_tabs =
          text.find("\n\t") != std::string::npos || text.find(" \t") != std::string::npos;
      throw InputError(fmt::format(
          "{}: this is not valid YAML: {}; check {}", place(error.mark), error.msg,
          text.find("```") != std::string::npos ? "that the lines with ``` are taken out"
          : has_tabs                            ? "that lines are indented with spaces, not tabs"
                     : "the indentation, brackets and quotes here and above"));
    }
    std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
    if (documents.size() > 1) {
      throw InputError(
          fmt::format("{}: a second YAML document begins here; a case has one, so take "
                      "out the '---'",
                      place(documents[1].Mark())));
    }
    node.where = with_lines_ ? origin_ + ":1" : origin_;
    if (!documents.empty()) convert(node, documents.front(), 0);
  }

 private:
  [[nodiscard]] std::string place(const YAML::Mark& mark) const {
    return with_lines_ && !mark.is_null() ? fmt::format("{}:{}", origin_, mark.line + 1) : origin_;
  }

  void convert(CaseNode& node, const YAML::Node& yaml, int depth) {
    if (++values_ > most_values || depth > deepest_nesting) {
      throw InputError(
          fmt::format("{}: a case may expand to {} values, nested {} deep; check its aliases",
                      node.where, most_values, deepest_nesting));
    }
    if (yaml.IsScalar()) {
      node.kind = Kind::scalar;
      node.text = yaml.Scalar();
      // An unquoted "!(x > 1)" or "!x" would lose its beginning to YAML's tags.
      if (yaml.Tag().size() > 1 && yaml.Tag().front() == '!') {
        node.fail("YAML takes a leading '!' for a tag; put the value in quotes");
      }
    } else if (yaml.IsSequence()) {
      node.kind = Kind::list;
      for (const YAML::Node& item : yaml) {
        CaseNode& child = node.children.emplace_back();
        child.path = fmt::format("{}[{}]", node.path, node.children.size() - 1);
        child.where = item.IsNull() ? node.where : place(item.Mark());
        convert(child, item, depth + 1);
      }
    } else if (yaml.IsMap()) {
      convert_map(node, yaml, depth);
    }
  }

  void convert_map(CaseNode& node, const YAML::Node& yaml, int depth) {
    node.kind = Kind::map;
    std::map<std::string, std::string> first_seen;
    std::vector<YAML::Node> merged;
    for (const auto& entry : yaml) {
      CaseNode child;
      child.key = entry.first.IsScalar() ? entry.first.Scalar() : "";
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

  std::string origin_;
  bool with_lines_;
  int values_ = 0;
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
    const std::int64_t index = detail::parse_integer(key).value_or(-1);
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
  const std::string origin = "--set " + assignment;
  const std::size_t equals = assignment.find('=');
  std::string path = equals == std::string::npos ? "" : assignment.substr(0, equals);
  std::ranges::replace(path, '[', '.');
  std::erase(path, ']');
  CaseNode* parent = nullptr;
  CaseNode* node = &root;
  for (const std::string_view key : detail::split(path, '.')) {
    parent = node;
    node = &descend(*parent, key, origin);
  }
  const std::string value = assignment.substr(equals + 1);
  if (detail::lowercase(detail::trim(value)) == "null") {
    if (node->kind == Kind::empty && node->where == origin) {
      throw InputError(fmt::format("{}: the case has no key {} to remove", origin, node->path));
    }
    parent->children.erase(parent->children.begin() + (node - parent->children.data()));
    return;
  }
  CaseNode replacement;
  replacement.key = node->key;
  replacement.path = node->path;
  Converter(origin, /*with_lines=*/false).parse_into(replacement, value);
  *node = std::move(replacement);
}

}  // namespace

CaseNode load_case(const Communicator& comm, const std::filesystem::path& path,
                   const std::vector<std::string>& overrides) {
  std::string text;
  comm.fail_together([&] {
    if (comm.rank() == 0) text = detail::read_text(path, "case file", most_bytes);
  });
  comm.bcast(text);
  CaseNode root;
  Converter(path.string(), /*with_lines=*/true).parse_into(root, text);
  if (root.kind != Kind::map) {
    root.fail(
        "a case is a YAML file of keys with values, such as 'domain: {size: [1], cells: [100]}'");
  }
  for (const std::string& assignment : overrides) apply_override(root, assignment);
  return root;
}

}  // namespace cartwright::app
