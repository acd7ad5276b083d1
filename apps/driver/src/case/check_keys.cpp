#include <cartwright/text.hpp>

#include "case/case_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

namespace cartwright::driver {
namespace {

std::vector<std::string> names_in(const Form& form) {
  std::vector<std::string> names;
  for (const Key& key : form.keys) {
    if (key.form.kind != Form::Kind::none) names.push_back(key.name);
  }
  return names;
}

std::string example_of(const Key& key, const std::string& number) {
  std::vector<std::string> parts;
  parts.reserve(key.form.keys.size());
  for (const Key& inner : key.form.keys) parts.push_back(example_of(inner, number));
  if (!parts.empty()) return fmt::format("{}: {{{}}}", key.name, fmt::join(parts, ", "));
  return key.name + ": " + (key.form.kind == Form::Kind::list ? "[" + number + ", ...]" : number);
}

bool is_formula(const Key& key) {
  return key.form.kind == Form::Kind::formula || key.form.kind == Form::Kind::term;
}

/// A number or a word where one of several keys with its value belongs.
void check_lone_value(const CaseNode& node, const Form& form) {
  if (lowercase(node.text) == "periodic")
    node.fail("both faces of an axis are periodic together; list the axis in domain.periodic");
  std::vector<std::string> examples;
  for (const Key& key : form.keys) {
    if (is_formula(key)) examples.push_back(example_of(key, node.text));
  }
  if (parse_number(node.text) && !examples.empty())
    node.fail(fmt::format("say what this is, as in {{{}}}", fmt::join(examples, "} or {")));
  const std::vector<std::string>& words = form.shortcut.front().words;
  std::vector<std::string> all = words;
  for (const std::string& name : names_in(form)) {
    if (std::ranges::count(words, name) == 0) all.push_back(name);
  }
  const std::string word = node.word_of(all);
  if (std::ranges::count(words, word) == 0)
    node.fail(fmt::format("give its value too, as in {{{}}}", example_of(*form.find(word), "0")));
}

[[noreturn]] void refuse_unknown(const CaseNode& parent, const CaseNode& child) {
  const std::vector<std::string> known = names_in(*parent.form);
  if (known.empty())
    parent.fail(fmt::format("this has no settings; write the word {} alone", parent.key));
  const std::string name = lowercase(child.key);
  const bool is_cut_off = child.kind == CaseNode::Kind::empty && !nearest_word(name, known);
  child.fail(fmt::format("unknown key '{}'; {}", child.key,
                         name.find(':') != std::string::npos ? "put a space after the colon"
                         : is_cut_off ? "a comma ends a value, so write decimals with a point and "
                                        "put quotes around an expression"
                                      : choices(name, known)));
}

void check_map(CaseNode& node, const Form& form) {
  if (node.kind == CaseNode::Kind::scalar || node.kind == CaseNode::Kind::list)
    node.fail_as_not(fmt::format("keys with values ({})", fmt::join(names_in(form), ", ")));
  for (const CaseNode& child : node.children) {
    const Key* key = form.find(child.key);
    if (key == nullptr) refuse_unknown(node, child);
    if (key->form.kind == Form::Kind::none) child.fail(key->meaning);
    if (const CaseNode& first = node.at(key->name); &first != &child)
      child.fail(fmt::format("duplicate key; it is also at {}", first.where));
  }
  if (form.kind == Form::Kind::one_of && node.children.size() != 1)
    node.fail(fmt::format("give exactly one of {}", fmt::join(names_in(form), ", ")));
  for (CaseNode& child : node.children) check_keys(child, form.find(child.key)->form);
  for (const Key& key : form.keys) {
    if (key.rule == Key::required) std::ignore = node.at(key.name);
  }
}

}  // namespace

// Values come later, as the program has better messages once it knows the number of axes.
void check_keys(CaseNode& node, const Form& form) {
  if (form.whole != nullptr) return check_keys(node, form.whole());
  if (!form.shortcut.empty() && form.shortcut.front().kind == Form::Kind::list &&
      (node.kind == CaseNode::Kind::list || node.kind == CaseNode::Kind::scalar))
    return check_keys(node, form.shortcut.front());
  node.form = &form;
  if (node.kind == CaseNode::Kind::scalar && !form.shortcut.empty()) {
    node.form = &form.shortcut.front();
    if ((form.kind == Form::Kind::one_of || std::ranges::any_of(form.keys, is_formula)) &&
        node.form->kind == Form::Kind::word)
      check_lone_value(node, form);
  } else if (form.kind == Form::Kind::keys || form.kind == Form::Kind::one_of) {
    check_map(node, form);
  } else if (!form.item.empty()) {
    if (form.kind == Form::Kind::named) {
      std::ignore = node.entries();
    } else if (node.kind != CaseNode::Kind::list) {
      check_keys(node.items().front(), form.item.front());
    }
    for (CaseNode& child : node.children) check_keys(child, form.item.front());
  } else if (!node.children.empty()) {
    if (form.kind == Form::Kind::word) std::ignore = node.word();
    node.fail_as_not(form.kind == Form::Kind::file ? "the name of a file" : "a single value");
  }
}

void check_values(const CaseNode& node) {
  using enum Form::Kind;
  const Form::Kind kind = node.form->kind;
  if (kind == number || kind == positive) std::ignore = node.number();
  if (kind == count) std::ignore = node.integer();
  if (kind == formula) std::ignore = node.expression();
  if (kind == property) std::ignore = node.property();
  if (kind == text) std::ignore = node.name();
  if (kind == word) std::ignore = node.word();
  for (const CaseNode& child : kind == list ? node.items() : node.children) check_values(child);
}

}  // namespace cartwright::driver
