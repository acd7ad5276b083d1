#include "boundary_values.hpp"

#include <cartwright/error.hpp>

#include "device_list.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

namespace cartwright::detail {
namespace {

struct SumTerms {
  const BoundaryValues::Value* values;
  const BoundaryValues::Term* terms;
  const Instruction* programs;
  double* present;
  double time;
  double ramped;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    double sum = values[i].constant - (1 - ramped) * values[i].gap;
    for (std::int64_t t = values[i].first_term; t < values[i].end_term; ++t) {
      const BoundaryValues::Term& term = terms[t];
      sum += term.weight *
             run_program(programs + term.begin, term.length, [&](const Instruction& load) {
               return load.variable == time_variable ? time : term.point[load.variable];
             });
    }
    present[i] = sum;
  }
};

}  // namespace

double finite_value(const Expression& formula, Point point, double time, int dimension) {
  const double value = formula(point, time);
  if (std::isfinite(value)) return value;
  std::string place;
  for (int axis = 0; axis < dimension; ++axis)
    place += fmt::format("{} = {:g}, ", "xyz"[axis], point[axis]);
  throw InputError(fmt::format("'{}' is {} at {}t = {:g}; it must be a finite number",
                               formula.text(), std::isnan(value) ? "NaN" : "infinite", place, time),
                   formula.setting());
}

std::int64_t BoundaryValues::begin(double constant) {
  sums_.push_back({constant, 0, std::ssize(changing_terms_), std::ssize(changing_terms_)});
  return std::ssize(sums_) - 1;
}

void BoundaryValues::add(double weight, const Expression& formula, Point point,
                         const Expression* start) {
  Value& sum = sums_.back();
  const double at_first = finite_value(formula, point, 0, dimension_);
  if (start != nullptr) sum.gap += weight * (at_first - finite_value(*start, point, 0, dimension_));
  if (!formula.depends_on_time()) {
    sum.constant += weight * at_first;
    return;
  }
  const std::vector<Instruction>& program = formula.program();
  const auto [known, is_new] = program_starts_.try_emplace(formula.text(), instructions_.size());
  if (is_new) instructions_.insert(instructions_.end(), program.begin(), program.end());
  formulas_.try_emplace(known->second, formula);
  changing_terms_.push_back({point, weight, known->second, static_cast<int>(program.size())});
  ++sum.end_term;
}

void BoundaryValues::finish() {
  values_ = device_list("cartwright::lbm::boundary_sums", std::exchange(sums_, {}));
  terms_ = device_list("cartwright::lbm::boundary_terms", changing_terms_);
  programs_ = device_list("cartwright::lbm::boundary_programs", instructions_);
  present_ = Kokkos::View<double*>("cartwright::lbm::boundary_values", values_.size());
}

void BoundaryValues::check_terms(double time) const {
  for (const Term& term : changing_terms_)
    finite_value(formulas_.at(term.begin), term.point, time, dimension_);
}

void BoundaryValues::update(double time, double ramped) {
  if (std::exchange(ramped_, ramped) == ramped && terms_.size() == 0) return;
  for_each_item(
      "cartwright::lbm::boundary_values", values_,
      SumTerms{values_.data(), terms_.data(), programs_.data(), present_.data(), time, ramped});
}

}  // namespace cartwright::detail
