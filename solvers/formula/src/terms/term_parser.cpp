// The text of terms: formulas with fields and their derivatives.

#include <cartwright/comm/checksum.hpp>
#include <cartwright/error.hpp>
#include <cartwright/text.hpp>

#include "parser.hpp"
#include "term_node.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cartwright {
namespace {

constexpr auto words_of_terms = std::to_array<std::string_view>(
    {"dx", "dy", "dz", "dt", "d_dx", "d_dy", "d_dz", "d2_dx2", "d2_dy2", "d2_dz2", "laplace",
     "div_grad", "around", "random", "random_normal", "where"});

const FormulaNames& definitions_in(const TermNames& names) {
  static const FormulaNames none;
  return names.names != nullptr ? *names.names : none;
}

class TermParser final : public detail::Parser {
 public:
  TermParser(std::string_view text, const TermNames& names, std::string setting)
      : Parser(text, std::move(setting), definitions_in(names)), names_(names) {}

  Term result() && {
    parse();
    return stack_.back();
  }

 private:
  /// Gives an error of the terms its place in the text.
  template <class Make>
  void push(const Make& make) {
    try {
      stack_.push_back(make());
    } catch (const InputError& error) {
      fail(error.what());
    }
  }

  std::vector<Term> pop(int count) {
    std::vector<Term> last(stack_.end() - count, stack_.end());
    stack_.resize(stack_.size() - count);
    return last;
  }

  void push_number(double number) override { stack_.emplace_back(number); }

  void emit(detail::ExpressionOp operation, const Table* table) override {
    push([&] { return detail::apply_operation(operation, pop(operands_of(operation)), table); });
  }

  [[nodiscard]] std::vector<std::string> own_names() const override {
    std::vector<std::string> all = names_.fields;
    all.insert(all.end(), {"x", "y", "z", "t"});
    all.insert(all.end(), words_of_terms.begin(), words_of_terms.end());
    return all;
  }

  bool take_own_name() override {
    const std::string name(word());
    const auto field = std::ranges::find(names_.fields, name, lowercase);
    if (name == "t" ? typed_word() == "T" : field != names_.fields.end()) {
      if (field == names_.fields.end()) fail("there is no field T; the time is a small t");
      take(name);
      read(static_cast<int>(field - names_.fields.begin()));
    } else if (detail::vocabulary::is_variable(name)) {
      if (name != "t") require_axis(name[0]);
      take(name);
      stack_.push_back(name == "t" ? Term::time() : Term::coordinate(name[0] - 'x'));
    } else if (std::ranges::count(words_of_terms, name) > 0) {
      builtin(name);
    } else {
      refuse_foreign_notation(name);
      return false;
    }
    return true;
  }

  void require_axis(char letter) const {
    if (letter - 'x' >= names_.dimension) fail(fmt::format("the domain has no axis {}", letter));
  }

  /// Derivatives and indices as books and other programs write them.
  void refuse_foreign_notation(const std::string& name) const {
    if (is_in_offset_ && name.size() == 1) {
      fail(fmt::format("give only the offset from this cell, as in {}",
                       detail::describe_read(names_.fields[0], {1, 0, 0}, names_.dimension)));
    }
    const auto refuse = [&](const std::string& field) {
      fail(fmt::format(
          "unknown name '{1}'; derivatives are d_dx({0}), d2_dx2({0}), laplace({0}) and "
          "div_grad(K, {0}), and one of another gives those of higher order",
          field, typed_word()));
    };
    for (const std::string& field : names_.fields) {
      const std::string lower = lowercase(field);
      const bool has_subscript = name.starts_with(lower + '_') && name.size() > lower.size() + 1 &&
                                 name.find_first_not_of("xyz", lower.size() + 1) == name.npos;
      if (has_subscript || name == 'd' + lower || name == "d2" + lower) refuse(field);
    }
    const bool is_higher = name.starts_with("d3_d") || name.starts_with("d4_d");
    if (!names_.fields.empty() && (is_higher || name == "grad" || name == "div" || name == "diff"))
      refuse(names_.fields[0]);
    if (name == "mean" || name == "sum" || name == "integral")
      fail(fmt::format("unknown name '{}'; a formula sees only the cells nearby", typed_word()));
  }

  void read(int field) {
    const auto fail_on_offsets = [&] {
      fail(fmt::format("write a neighbor as {}, with a whole number for each axis",
                       detail::describe_read(names_.fields[field], {1, 0, 0}, names_.dimension)));
    };
    if (take("(")) {
      fail(fmt::format("multiply with *, or write a neighbor as {}",
                       detail::describe_read(names_.fields[field], {1, 0, 0}, names_.dimension)));
    }
    Cell offset;
    if (take("[")) {
      for (int axis = 0; axis < names_.dimension; ++axis) {
        if (axis > 0 && !take(",")) fail_on_offsets();
        is_in_offset_ = true;
        formula();
        is_in_offset_ = false;
        const double cells = pop(1).front().constant().value_or(0.5);
        if (cells != std::trunc(cells) || std::fabs(cells) > 1e9) fail_on_offsets();
        offset[axis] = static_cast<int>(cells);
      }
      if (!take("]")) fail_on_offsets();
    }
    push([&] { return Term::input(field).shifted(offset); });
  }

  void builtin(const std::string& name) {
    const auto letter = name.find_first_of("xyz");
    const int axis = letter == std::string::npos ? 0 : name[letter] - 'x';
    require_axis("xyz"[axis]);
    if (name == "around" && !names_.stencil)
      fail("around sums over the stencil, so name one, as in 'stencil: moore'");
    take(name);
    if (name.size() == 2) return stack_.push_back(name == "dt" ? Term::dt() : Term::spacing(axis));

    const int count = name.starts_with("random") ? 0
                      : name == "div_grad"       ? 2
                      : name == "where"          ? 3
                                                 : 1;
    arguments(name, count);
    const std::vector<Term> of = pop(count);
    push([&] {
      if (name == "random") return Term::uniform_random(next_seed());
      if (name == "random_normal") return Term::normal_random(next_seed());
      if (name == "where") return Term::apply("if", of);
      if (name == "around") return around(of[0], *names_.stencil);
      if (name == "laplace") return laplace(of[0], names_.dimension, names_.order);
      if (name == "div_grad") return div_grad(of[0], of[1], names_.dimension, names_.order);
      return name.starts_with("d2") ? second_derivative(of[0], axis, names_.order)
                                    : derivative(of[0], axis, names_.order);
    });
  }

  std::uint32_t next_seed() {
    return static_cast<std::uint32_t>(scrambled(scrambled(names_.seed) + ++randoms_));
  }

  const TermNames& names_;
  std::vector<Term> stack_;
  std::uint64_t randoms_ = 0;
  bool is_in_offset_ = false;
};

void check_reads(const Term& term, const TermNames& names) {
  const TermSummary summary = summarize({&term, 1});
  if (!names.stencil) return;
  for (const auto& [input, component, offset] : summary.reads) {
    if (offset == Cell{} || names.stencil->index_of(detail::offset_of(offset, names.dimension)))
      continue;
    throw InputError(fmt::format(
        "the formula reads {}, which is outside the stencil {}; name a stencil that has it, or "
        "none",
        detail::describe_read(names.fields[input], offset, names.dimension),
        names.stencil->name()));
  }
}

}  // namespace

void TermNames::check_new_field(std::string_view name) const {
  if (name != "T") FormulaNames::check(name);
  const std::string lower = lowercase(name);
  if (std::ranges::count(words_of_terms, lower) > 0) {
    throw InputError(fmt::format(
        "'{0}' has a meaning of its own in a formula; choose another name, such as {0}_1", name));
  }
  const bool is_defined = definitions_in(*this).find(name) != nullptr;
  if (is_defined || std::ranges::count(fields, lower, lowercase) > 0) {
    throw InputError(fmt::format(
        "the name '{}' is taken by {}, and formulas ignore the letter case; choose another", name,
        is_defined ? "a parameter or a table" : "another field"));
  }
}

Term Term::parse(std::string_view text, const TermNames& names, std::string setting) {
  Term term = TermParser(text, names, setting).result();
  try {
    if (!std::isfinite(term.constant().value_or(0)))
      throw InputError(fmt::format("the expression '{}' is not a finite number", text));
    check_reads(term, names);
  } catch (const InputError& error) {
    throw InputError(error.what(), std::move(setting));
  }
  return term;
}

}  // namespace cartwright
