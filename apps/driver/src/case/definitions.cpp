#include "case/definitions.hpp"

#include <cartwright/error.hpp>
#include <cartwright/files.hpp>
#include <cartwright/text.hpp>

#include "case/shared_keys.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace cartwright::driver {
namespace {

constexpr std::size_t most_table_bytes = 200'000'000;

/// By their names in lower case.
using DefinitionIndex = std::map<std::string, const CaseNode*>;

DefinitionIndex index_definitions(const Job& job) {
  DefinitionIndex index;
  for (const CaseNode* node : definitions_of(job)) {
    try {
      FormulaNames::check(node->key);
    } catch (const InputError& error) {
      node->fail(error.what());
    }
    const auto [other, is_new] = index.emplace(lowercase(node->key), node);
    if (is_new) continue;
    node->fail(
        fmt::format("a formula could not tell this from {} at {}{}; choose another name",
                    other->second->path, other->second->where,
                    node->key == other->second->key ? "" : ", as it ignores the letter case"));
  }
  return index;
}

/// Adds the definitions that the numbers and formulas at or below `node` name.
void add_named(const CaseNode& node, const DefinitionIndex& index, bool in_changeable_keys,
               std::vector<const CaseNode*>& used) {
  using enum Form::Kind;
  for (const CaseNode& child : node.children) {
    const Key* key = node.form->find(child.key);
    if (in_changeable_keys || key == nullptr || key->rule != Key::changeable)
      add_named(child, index, in_changeable_keys, used);
  }
  const Form* form = node.form;
  while (form->kind == list) form = &form->item.front();  // whose only item may stand alone
  if (form->kind == word || form->kind == text || form->kind == file) return;
  for (const std::string& name : FormulaNames::words_in(node.text)) {
    if (const auto found = index.find(lowercase(name)); found != index.end())
      used.push_back(found->second);
  }
}

std::vector<TableRow> rows_in_file(const CaseNode& file, const Job& job) {
  const std::filesystem::path path = job.path_of(file);
  std::vector<TableRow> rows;
  try {
    job.world.fail_together([&] {
      if (job.world.rank() == 0)
        rows = parse_table_rows(read_text(path, "table", most_table_bytes), path.string());
    });
  } catch (const InputError& error) {
    file.fail(error.what());
  }
  job.world.bcast_resized(rows);
  return rows;
}

std::vector<TableRow> rows_in_case(const CaseNode& list) {
  std::vector<TableRow> rows;
  for (const CaseNode& row : list.items()) {
    if (row.children.size() != 2) {
      row.fail(fmt::format("a row has two numbers, not {}; write rows as in [[0, 65], [1.5, 0]]",
                           row.items().size()));
    }
    rows.push_back({row.children[0].number(), row.children[1].number()});
  }
  return rows;
}

Table read_table(const CaseNode& node, const Job& job) {
  const CaseNode* file = node.find("file");
  if ((file == nullptr) == (node.find("rows") == nullptr))
    node.fail("give either file or rows, as in {file: trace.csv} or {rows: [[0, 65], [1, 0]]}");
  const CaseNode* interpolation = node.find("interpolation");
  const bool has_steps = interpolation != nullptr && interpolation->word() == "step";
  auto rows = file != nullptr ? rows_in_file(*file, job) : rows_in_case(node.at("rows"));
  try {
    return Table(std::move(rows),
                 has_steps ? Table::Interpolation::step : Table::Interpolation::linear);
  } catch (const InputError& error) {
    node.nearest(node.path + '.' + error.setting()).fail(error.what());
  }
}

[[noreturn]] void refuse_circle(const std::vector<const CaseNode*>& waiting,
                                const CaseNode& again) {
  std::string circle;
  for (auto each = std::ranges::find(waiting, &again); each != waiting.end(); ++each)
    circle += (*each)->key + " -> ";
  again.fail(
      fmt::format("this depends on itself ({}{}); give one of these a number", circle, again.key));
}

/// `--set` adds a parameter whose name is mistyped, and the run would pass for the one meant.
void warn_of_idle_overrides(const Job& job) {
  const std::vector<const CaseNode*> used = definitions_in_use(job, /*in_changeable_keys=*/true);
  std::vector<std::string> used_names(used.size());
  std::ranges::transform(used, used_names.begin(), &CaseNode::key);
  for (const CaseNode* node : definitions_of(job)) {
    if (!node->where.starts_with("--set") || std::ranges::count(used, node) > 0) continue;
    const auto nearest = nearest_word(node->key, used_names);
    print_warning(fmt::format("{}: nothing in the case uses {}{}", node->where, node->key,
                              nearest ? fmt::format("; did you mean '{}'?", *nearest) : ""));
  }
}

}  // namespace

Key parameters_key() {
  return {"parameters", takes::named(takes::number()),
          "[names](cases.md#parameters) that any number or formula of the case may use"};
}

Key tables_key() {
  const Form table = takes::keys({
      {"file", takes::file(), "two columns, as a spreadsheet saves them"},
      {"rows", takes::list(takes::list(takes::number())),
       "in place of `file`: pairs of an argument and a value"},
      {"interpolation", takes::word({"linear", "step"}), "default `linear`"},
  });
  return {"tables", takes::named(table),
          "[functions](cases.md#tables) that any formula may call, as in `trace(t)`"};
}

bool holds_definitions(const Job& job, const CaseNode& node) {
  return (node.is("parameters") || node.is("tables")) &&
         &node == find_shared(job, lowercase(node.key));
}

std::vector<const CaseNode*> definitions_of(const Job& job) {
  std::vector<const CaseNode*> all;
  for (const CaseNode& node : job.root.children) {
    if (!holds_definitions(job, node)) continue;
    for (const CaseNode& entry : node.entries()) all.push_back(&entry);
  }
  return all;
}

std::vector<const CaseNode*> definitions_in_use(const Job& job, bool in_changeable_keys) {
  const DefinitionIndex index = index_definitions(job);
  std::vector<const CaseNode*> pending;
  for (const CaseNode& node : job.root.children) {
    if (!holds_definitions(job, node) &&
        (in_changeable_keys || job.root.form->find(node.key)->rule != Key::changeable))
      add_named(node, index, in_changeable_keys, pending);
  }
  std::set<const CaseNode*> reached;
  while (!pending.empty()) {
    const CaseNode* node = pending.back();
    pending.pop_back();
    if (reached.insert(node).second) add_named(*node, index, in_changeable_keys, pending);
  }
  std::vector<const CaseNode*> used = definitions_of(job);  // in the same order on all ranks
  std::erase_if(used, [&](const CaseNode* node) { return !reached.contains(node); });
  return used;
}

void share_names(CaseNode& node, const FormulaNames& names) {
  node.names = &names;
  for (CaseNode& child : node.children) share_names(child, names);
}

void read_definitions(const Job& job, FormulaNames& names) {
  constexpr std::size_t longest_chain = 200;
  const DefinitionIndex index = index_definitions(job);
  std::vector<const CaseNode*> waiting;
  const auto define = [&](const auto& self, const CaseNode& node) -> void {
    if (names.find(node.key) != nullptr) return;
    if (std::ranges::count(waiting, &node) > 0) refuse_circle(waiting, node);
    if (waiting.size() == longest_chain) {
      node.fail(
          fmt::format("{} parameters wait for this one in a chain; put each below those that "
                      "it uses",
                      longest_chain));
    }
    waiting.push_back(&node);
    std::vector<const CaseNode*> needed;
    add_named(node, index, /*in_changeable_keys=*/true, needed);
    for (const CaseNode* each : needed) self(self, *each);
    waiting.pop_back();
    if (node.form->kind == Form::Kind::number) return names.add(node.key, node.number());
    names.add(node.key, read_table(node, job));
  };
  for (const CaseNode* node : definitions_of(job)) define(define, *node);
  if (job.world.rank() == 0) warn_of_idle_overrides(job);
}

void describe_definitions(const Job& job, const Console& console) {
  std::vector<std::string> values;
  for (const CaseNode* node : definitions_of(job)) {
    const FormulaNames::Meaning& meaning = *node->names->find(node->key);
    if (const Table* table = std::get_if<Table>(&meaning)) {
      const auto [first, count, has_steps] = table->rows();
      const TableRow& last = first[count - 1];
      console.line("table",
                   fmt::format("{}: {} row{} from ({:g}, {:g}) to ({:g}, {:g}), {}", node->key,
                               count, count == 1 ? "" : "s", first->argument, first->value,
                               last.argument, last.value, has_steps ? "in steps" : "linear"));
    } else {
      values.push_back(fmt::format("{} = {:g}", node->key, std::get<double>(meaning)));
    }
  }
  if (!values.empty()) console.line("values", fmt::format("{}", fmt::join(values, ", ")));
}

}  // namespace cartwright::driver
