#include "tabulation.hpp"

#include <bit>
#include <optional>
#include <ranges>

namespace cartwright::detail {
namespace {

Instruction load_of(std::size_t part) {
  return {.operation = ExpressionOp::variable, .table = static_cast<std::int64_t>(part)};
}

Program joined(Program a, const Program& b, std::optional<ExpressionOp> operation = {}) {
  a.insert(a.end(), b.begin(), b.end());
  if (operation) a.push_back({.operation = *operation});
  return a;
}

Program number(double value) { return {{.constant = value}}; }

/// A factor of a product: a node of the formula, or something made of one.
struct Factor {
  enum class Kind { plain, inverse, holds, fails, exponential };

  int node;
  Kind kind = Kind::plain;
  double rate = 1;  // in the exponent
};

using Factors = std::vector<Factor>;

/// The product of means of parts that share no variable.
struct Term {
  double scale = 1;
  std::vector<Factors> parts = {};
};

class Separation {
 public:
  Separation(const Program& program, const Cover& cover) : program_(program), formula_(program) {
    formula_.enclose(cover);
  }

  Tabulation result() && {
    Tabulation tables{number(0), {}};
    for (Term& term : terms_of(1, {{formula_.root()}})) {
      std::ranges::stable_partition(
          term.parts, [&](const Factors& part) { return (variables_of(part) & 1U) == 0; });
      tables.products.push_back({term.scale});
      Program product = number(term.scale);
      for (const Factors& part : term.parts) {
        const Program own = program_of(part);
        const auto known = std::ranges::find(tables.parts, own);
        tables.products.back().parts.push_back(known - tables.parts.begin());
        const Program load{load_of(known - tables.parts.begin())};
        if (known == tables.parts.end()) {
          tables.parts.push_back(own);
          tables.moving.push_back(factors_by_axis(part));
        }
        product = product == number(1) ? load : joined(product, load, ExpressionOp::multiply);
      }
      tables.program = tables.program == number(0)
                           ? product
                           : joined(std::move(tables.program), product, ExpressionOp::add);
    }
    return tables;
  }

  std::vector<Program> summands_by_course() && {
    std::vector<Program> courses;
    std::vector<Program> sums;
    for (const Term& term : terms_of(1, {{formula_.root()}})) {
      Program course;
      Program product = number(term.scale);
      for (const Factors& part : term.parts) {
        if ((variables_of(part) >> time_variable & 1U) != 0) course = program_of(part);
        product = joined(std::move(product), program_of(part), ExpressionOp::multiply);
      }
      if (const auto known = std::ranges::find(courses, course); known != courses.end()) {
        Program& sum = sums[known - courses.begin()];
        sum = joined(std::move(sum), product, ExpressionOp::add);
      } else {
        courses.push_back(course);
        sums.push_back(product);
      }
    }
    return sums;
  }

 private:
  using Kind = Factor::Kind;

  std::vector<Term> terms_of(double scale, const Factors& given) {
    Factors factors;
    for (const Factor& factor : given) flatten(factor, scale, factors);
    if (scale == 0) return {};
    const Term whole{scale, grouped(factors)};

    // Multiplying out is a gain if it leaves parts in fewer variables.
    const auto choice = std::ranges::find_if(factors, [&](const Factor& factor) {
      const ExpressionOp operation = formula_.operation(factor.node);
      return factor.kind == Kind::plain && std::popcount(variables_of(factor)) > 1 &&
             (operation == ExpressionOp::add || operation == ExpressionOp::subtract ||
              operation == ExpressionOp::select);
    });
    if (choice == factors.end() || (factors.size() > 1 && --attempts_ < 0)) return {whole};
    const ExpressionOp operation = formula_.operation(choice->node);
    const auto [a, b, c] = formula_.subtree(choice->node).operands;
    factors.erase(choice);
    const auto with = [&](double sign, const Factors& more) {
      Factors all = factors;
      all.insert(all.end(), more.begin(), more.end());
      return terms_of(sign * scale, all);
    };
    const bool selects = operation == ExpressionOp::select;
    if (selects && formula_.range(a).is_constant())
      return with(1, {{formula_.range(a).low != 0 ? b : c}});
    std::vector<Term> terms = selects ? with(1, {{a, Kind::holds}, {b}}) : with(1, {{a}});
    const std::vector<Term> others =
        selects ? with(1, {{a, Kind::fails}, {c}})
                : with(operation == ExpressionOp::subtract ? -1 : 1, {{b}});
    terms.insert(terms.end(), others.begin(), others.end());
    if (factors.empty() || cost_of(terms) < cost_of({whole})) return terms;
    return {whole};
  }

  void flatten(const Factor& factor, double& scale, Factors& into) const {
    const ExpressionOp operation = formula_.operation(factor.node);
    const auto [a, b, unused] = formula_.subtree(factor.node).operands;
    const bool is_number = factor.kind == Kind::plain || factor.kind == Kind::inverse;
    const bool is_logical = operation == ExpressionOp::logical_and;
    const Kind opposite = factor.kind == Kind::plain ? Kind::inverse : Kind::plain;
    if (is_number && operation == ExpressionOp::constant) {
      const double value = program_[factor.node].constant;
      scale = factor.kind == Kind::plain ? scale * value : scale / value;
      return;
    }
    if (std::popcount(variables_of(factor)) <= 1) return into.push_back(factor);
    if (is_number && operation == ExpressionOp::negate) {
      scale = -scale;
      flatten({a, factor.kind}, scale, into);
    } else if (is_number &&
               (operation == ExpressionOp::multiply || operation == ExpressionOp::divide)) {
      flatten({a, factor.kind}, scale, into);
      flatten({b, operation == ExpressionOp::multiply ? factor.kind : opposite}, scale, into);
    } else if (is_logical && (factor.kind == Kind::plain || factor.kind == Kind::holds)) {
      flatten({a, Kind::holds}, scale, into);
      flatten({b, Kind::holds}, scale, into);
    } else if (Factors exponentials; factor.kind == Kind::plain && operation == ExpressionOp::exp &&
                                     split_exponent(a, 1, exponentials)) {
      into.insert(into.end(), exponentials.begin(), exponentials.end());
    } else {
      into.push_back(factor);
    }
  }

  /// Fails if a factor could overflow where the whole does not.
  bool split_exponent(int node, double rate, Factors& into) const {
    const auto [a, b, unused] = formula_.subtree(node).operands;
    const ExpressionOp operation = formula_.operation(node);
    const auto is_number = [&](int each) {
      return formula_.operation(each) == ExpressionOp::constant;
    };
    if (std::popcount(formula_.subtree(node).variables) > 1) {
      if (operation == ExpressionOp::negate) return split_exponent(a, -rate, into);
      if (operation == ExpressionOp::add || operation == ExpressionOp::subtract) {
        return split_exponent(a, rate, into) &&
               split_exponent(b, operation == ExpressionOp::add ? rate : -rate, into);
      }
      if (operation == ExpressionOp::multiply && is_number(a))
        return split_exponent(b, rate * program_[a].constant, into);
      if (operation == ExpressionOp::multiply && is_number(b))
        return split_exponent(a, rate * program_[b].constant, into);
      if (operation == ExpressionOp::divide && is_number(b))
        return split_exponent(a, rate / program_[b].constant, into);
    }
    into.push_back({node, Kind::exponential, rate});
    const ValueRange& range = formula_.range(node);
    return std::max(rate * range.low, rate * range.high) <= 50;
  }

  [[nodiscard]] unsigned variables_of(const Factor& factor) const {
    return formula_.subtree(factor.node).variables;
  }

  [[nodiscard]] unsigned variables_of(const Factors& factors) const {
    unsigned variables = 0;
    for (const Factor& factor : factors) variables |= variables_of(factor);
    return variables;
  }

  [[nodiscard]] std::vector<Factors> grouped(const Factors& factors, unsigned by = ~0U) const {
    std::vector<Factors> groups;
    for (const Factor& factor : factors) {
      Factors joined;
      std::erase_if(groups, [&](const Factors& group) {
        if ((variables_of(group) & variables_of(factor) & by) == 0) return false;
        joined.insert(joined.end(), group.begin(), group.end());
        return true;
      });
      joined.push_back(factor);
      groups.push_back(std::move(joined));
    }
    return groups;
  }

  [[nodiscard]] std::vector<Program> factors_by_axis(const Factors& part) const {
    constexpr unsigned axes = 7;
    std::vector<Program> programs;
    for (const Factors& group : grouped(part, axes)) {
      if (std::popcount(variables_of(group) & axes) > 1) return {};
      programs.push_back(program_of(group));
    }
    return std::popcount(variables_of(part) & axes) > 1 ? programs : std::vector<Program>{};
  }

  [[nodiscard]] double cost_of(const std::vector<Term>& terms) const {
    double cost = 0;
    for (const Term& term : terms) {
      for (const Factors& part : term.parts)
        cost += std::pow(30, std::popcount(variables_of(part)));
    }
    return cost;
  }

  /// Conditions come outermost, as they may guard factors that are no number elsewhere.
  [[nodiscard]] Program program_of(const Factors& factors) const {
    const auto own = [&](const Factor& factor) {
      return Program(program_.begin() + formula_.subtree(factor.node).begin,
                     program_.begin() + factor.node + 1);
    };
    Program product = number(1);
    for (const Factor& factor : factors) {
      if (factor.kind == Kind::holds || factor.kind == Kind::fails) continue;
      Program value = own(factor);
      if (factor.kind == Kind::exponential) {
        value = joined(value, number(factor.rate), ExpressionOp::multiply);
        value.push_back({.operation = ExpressionOp::exp});
      }
      product =
          joined(std::move(product), value,
                 factor.kind == Kind::inverse ? ExpressionOp::divide : ExpressionOp::multiply);
    }
    for (const Factor& factor : factors | std::views::reverse) {
      if (factor.kind == Kind::holds)
        product = joined(joined(own(factor), product), number(0), ExpressionOp::select);
      if (factor.kind == Kind::fails)
        product = joined(joined(own(factor), number(0)), product, ExpressionOp::select);
    }
    return product;
  }

  const Program& program_;
  Enclosure formula_;
  int attempts_ = 256;  // a product of n sums has 2^n terms
};

}  // namespace

Tabulation tabulate_values(const Program& formula) {
  // From the end of the program, the first subtree in one variable that is met is a largest one.
  const std::vector<Subtree> subtrees = subtrees_of(formula);
  Tabulation tables;
  for (int end = static_cast<int>(formula.size()); end > 0;) {
    const Subtree& tree = subtrees[end - 1];
    if (!std::has_single_bit(tree.variables)) {
      tables.program.push_back(formula[--end]);
      continue;
    }
    tables.program.push_back(load_of(tables.parts.size()));
    tables.parts.emplace_back(formula.begin() + tree.begin, formula.begin() + end);
    end = tree.begin;
  }
  std::ranges::reverse(tables.program);
  return tables;
}

std::vector<Program> summands_by_course(const Program& formula, const Cover& cover) {
  return Separation(formula, cover).summands_by_course();
}

Tabulation tabulate_means(const Program& formula, const Cover& cover) {
  return Separation(formula, cover).result();
}

}  // namespace cartwright::detail
