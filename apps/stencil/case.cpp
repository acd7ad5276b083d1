#include "stencil/case.hpp"

#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace cartwright::app {
namespace {

/// Puts the complaints of `read` at `node`.
template <class Read>
auto read_at(const CaseNode& node, const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    node.fail(error.what());
  }
}

/// FNV-1a, which unlike std::hash is the same on all machines.
std::uint64_t hash_of(std::string_view text) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const unsigned char letter : text) hash = (hash ^ letter) * 0x100000001B3;
  return hash;
}

bool is_file_name(const std::string& text) {
  const auto endings = {".npy", ".hdf", ".h5", ".hdf5", ".tif", ".tiff"};
  return std::ranges::count(endings, lowercase(std::filesystem::path(text).extension().string())) >
         0;
}

TermNames read_term_names(const Job& job) {
  const CaseNode& root = job.root;
  TermNames names{.fields = {}, .dimension = job.dimension(), .names = root.names};
  for (const CaseNode& field : root.at("fields").entries()) {
    read_at(field, [&] { names.check_new_field(field.key); });
    names.fields.push_back(field.key);
  }
  names.order = static_cast<int>(root.integer("order").value_or(2));
  if (names.order % 2 != 0) root.at("order").fail_as_not("2, 4, 6 or 8");
  if (const CaseNode* stencil = root.find("stencil")) {
    const std::string name = stencil->name();
    names.stencil = read_at(*stencil, [&] { return Stencil::named(name, job.dimension()); });
  }
  names.seed = root.integer("seed").value_or(0);
  return names;
}

class CaseReader {
 public:
  explicit CaseReader(const Job& job)
      : job_(job), names_(read_term_names(job)), with_step_(*job.root.names) {}

  StencilCase read() {
    const CaseNode& root = job_.root;
    const CaseNode* rates = root.find("rates");
    const CaseNode* updates = root.find("updates");
    if (rates != nullptr && updates != nullptr) updates->fail("give rates or updates, not both");
    if (rates == nullptr && updates == nullptr) {
      root.fail(
          fmt::format("say how the fields change: give rates or updates, as in rates: {{{0}: "
                      "laplace({0})}}",
                      names_.fields.front()));
    }
    case_.time_step = root.number("time.step").value_or(1);
    if (with_step_.find("dt") == nullptr) with_step_.add("dt", case_.time_step);
    rates != nullptr ? read_rates(*rates) : read_updates(*updates);
    for (const CaseNode& field : root.at("fields").entries()) read_field(field);
    if (const auto depth = root.integer("time.steps_per_pass"))
      case_.blocking.depth = static_cast<int>(*depth);
    return case_;
  }

 private:
  /// The random numbers depend on the formula's `place` alone, so other formulas leave them as they
  /// are.
  [[nodiscard]] Term term_of(const CaseNode& node, const std::string& place,
                             const FormulaNames& known) const {
    if (!job_.root.number("time.step") && job_.root.names->find("dt") == nullptr &&
        std::ranges::count(FormulaNames::words_in(node.text), "dt", lowercase) > 0)
      node.fail("this formula has dt, but the case has no time step; give time.step");
    TermNames names = names_;
    names.seed = hash_of(fmt::format("{} {}", names_.seed, lowercase(place)));
    names.names = &known;
    return node.term(names);
  }

  [[nodiscard]] int index_of(const CaseNode& entry) const {
    const auto& fields = names_.fields;
    const auto found = std::ranges::find(fields, lowercase(entry.key), lowercase);
    if (found != fields.end()) return static_cast<int>(found - fields.begin());
    const auto nearest = nearest_word(entry.key, fields);
    entry.fail(fmt::format("unknown field '{}'; {}declare it under fields", entry.key,
                           nearest ? fmt::format("did you mean '{}'? Else ", *nearest) : ""));
  }

  void read_stage(const CaseNode& node, const std::string& place) {
    if (node.children.empty())
      node.fail(
          fmt::format("give a field and its formula, as in {{{0}: 0.5*{0}}}", names_.fields[0]));
    Equations& stage = case_.stages.emplace_back();
    for (const CaseNode& entry : node.entries()) {
      const int field = index_of(entry);
      if (std::ranges::count(stage.fields, field) > 0)
        entry.fail("this field has a formula here already, as the letter case does not count");
      stage.fields.push_back(field);
      stage.nodes.push_back(&entry);
      stage.terms.push_back(term_of(entry, place + '.' + entry.key, *job_.root.names));
    }
    stage.summary = read_at(node, [&] { return summarize(stage.terms); });
  }

  void read_rates(const CaseNode& rates) {
    const CaseNode& time = job_.root.at("time");
    if (time.find("step") == nullptr) {
      time.fail(
          "rates need the length of a step; give time.step. For diffusion at the rate "
          "D*laplace(u), a tenth of a cell's width squared over D is stable");
    }
    const CaseNode* scheme = time.find("scheme");
    const auto named = std::ranges::find(scheme_names, scheme != nullptr ? scheme->word() : "rk3");
    case_.scheme = static_cast<Scheme>(named - scheme_names.begin());
    read_stage(rates, "rates");
  }

  void read_updates(const CaseNode& updates) {
    if (const CaseNode* scheme = job_.root.find("time.scheme"))
      scheme->fail("a scheme takes steps from rates, and this case has updates; take it out");
    if (updates.kind != CaseNode::Kind::list || updates.children.empty())
      return read_stage(updates, "updates[0]");
    for (const CaseNode& stage : updates.children) read_stage(stage, stage.path);
  }

  /// For the field that is being read. As `dt` is a number here, only `t` counts as time.
  [[nodiscard]] std::pair<Term, TermSummary> setting_of(const CaseNode& node) const {
    const Term term = term_of(node, node.path, with_step_);
    const TermSummary summary = read_at(node, [&] { return summarize({&term, 1}); });
    if (summary.has_time && !case_.changes(static_cast<int>(case_.fields.size()))) {
      node.fail(fmt::format(
          "this formula has t, but the field '{}' has no rate or update and so never changes; "
          "write the formula where the field is used, or give the field an update",
          names_.fields[case_.fields.size()]));
    }
    return {term, summary};
  }

  [[nodiscard]] Term read_initial(const CaseNode& node) const {
    if (is_file_name(node.text))
      node.fail(fmt::format("to read a file, write {{file: {}}}", node.text));
    const auto [term, summary] = setting_of(node);
    for (const TermSummary::Read& read : summary.reads) {
      if (read.input < std::ssize(case_.fields)) continue;
      node.fail(fmt::format(
          "the field '{}' has no values yet; an initial value may read only the fields above it",
          names_.fields[read.input]));
    }
    return term;
  }

  [[nodiscard]] std::optional<DeclaredField::Wall> read_wall(const CaseNode& node) const {
    if (node.kind == CaseNode::Kind::scalar) return std::nullopt;
    const CaseNode& condition = node.only();
    const Prescribed what = condition.is("value") ? Prescribed::value : Prescribed::gradient;
    const int own = static_cast<int>(case_.fields.size());
    const TermSummary summary = setting_of(condition).second;
    const auto refuse = [&](const std::string& part) {
      condition.fail(
          fmt::format("a wall's formula may have x, y, z and t, and a gradient '{}' on the wall, "
                      "but not {}; put that into a rate or an update",
                      names_.fields[own], part));
    };
    if (summary.has_random) refuse("random numbers");
    for (const auto& [input, component, offset] : summary.reads) {
      if (what == Prescribed::value || input != own)
        refuse("the field '" + names_.fields[input] + "'");
      if (offset != Cell{}) refuse("other cells");
    }
    const TermNames alone{.fields = {names_.fields[own]},
                          .dimension = names_.dimension,
                          .order = names_.order,
                          .stencil = names_.stencil,
                          .names = &with_step_};
    return DeclaredField::Wall{what, condition.term(alone)};
  }

  void read_field(const CaseNode& node) {
    DeclaredField field{&node};
    if (const CaseNode* initial = node.find("initial")) {
      if (initial->kind == CaseNode::Kind::map) {
        std::ignore = initial->at("file");
        field.source = initial;
      } else {
        field.initial = read_initial(*initial);
      }
    }
    field.walls = read_walls(node.find("boundaries"), job_.grid,
                             [&](const CaseNode& wall) { return read_wall(wall); });
    case_.fields.push_back(std::move(field));
  }

  const Job& job_;
  TermNames names_;
  FormulaNames with_step_;  // for initial values and walls, which are not part of a step
  StencilCase case_;
};

}  // namespace

bool StencilCase::changes(int field) const {
  return std::ranges::any_of(
      stages, [&](const Equations& stage) { return std::ranges::count(stage.fields, field) > 0; });
}

std::vector<std::string> declared_fields(const CaseNode& root) {
  std::vector<std::string> names;
  for (const CaseNode& node : root.children) {
    if (!node.is("fields")) continue;
    if (node.kind != CaseNode::Kind::map || node.children.empty())
      node.fail("give each field a name and its keys, as in {u: {initial: sin(x)}, v: {}}");
    for (const CaseNode& field : node.children) names.push_back(field.key);
  }
  return names;
}

StencilCase read_stencil_case(const Job& job) { return CaseReader(job).read(); }

}  // namespace cartwright::app
