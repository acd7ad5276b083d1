#pragma once

#include <cartwright/solvers/expression.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace cartwright::detail {

/// Throws an InputError that names the place and the time unless the value is finite.
double finite_value(const Expression& formula, Point point, double time, int dimension);

/// The numbers that boundary lists take from formulas. Each is a weighted sum of formulas at one
/// point. What does not change is worked out once; the rest is evaluated where the kernels run.
class BoundaryValues {
 public:
  struct Term {
    Point point;
    double weight;
    int begin;  // in the instructions
    int length;
  };
  struct Value {
    double constant;
    double gap;  // from where a ramp starts to the value at time 0
    std::int64_t first_term;
    std::int64_t end_term;
  };

  explicit BoundaryValues(int dimension) : dimension_(dimension) {}

  /// Begins a sum with `constant`, and returns its index.
  std::int64_t begin(double constant = 0);

  /// Adds to the last sum. The term is ramped up from `start`, if that is given.
  void add(double weight, const Expression& formula, Point point,
           const Expression* start = nullptr);

  /// After the last sum.
  void finish();

  /// Throws an InputError where a formula that changes is not finite at `time`.
  void check_terms(double time) const;

  /// `ramped` goes from 0 to 1.
  void update(double time, double ramped);

  [[nodiscard]] const double* data() const { return present_.data(); }

 private:
  int dimension_;
  std::vector<Value> sums_;
  std::vector<Term> changing_terms_;
  std::vector<Instruction> instructions_;
  std::map<std::string, int> program_starts_;  // by the formula's text
  std::map<int, Expression> formulas_;         // by where their programs start
  Kokkos::View<Value*> values_;
  Kokkos::View<Term*> terms_;
  Kokkos::View<Instruction*> programs_;
  Kokkos::View<double*> present_;
  double ramped_ = -1;
};

}  // namespace cartwright::detail
