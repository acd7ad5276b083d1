#pragma once

#include <cartwright/detail/device_list.hpp>
#include <cartwright/solvers/grid_expression.hpp>

#include <Kokkos_Core.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

namespace cartwright::detail {

/// Throws an InputError that names the place and the time unless the value is finite.
double finite_value(const Expression& formula, Point point, double time, int dimension);

/// The numbers that boundary lists take from formulas. Each is a weighted sum of samples. What does
/// not change is worked out once; the rest is evaluated where the kernels run. All calls are local.
class BoundaryValues {
 public:
  /// The part of a face of the domain that lies in front of a cell.
  struct Patch {
    Face face;
    Cell cell;
  };

  /// Where a formula is sampled. The samples of a patch, which must follow each other, are made to
  /// deliver the formula's true mean over the patch and the step.
  struct Site {
    Point point;
    std::optional<Patch> patch = {};
  };

  struct Sample {
    Point point;
    double share;
    std::int64_t term;
  };
  struct Group {
    Cell cell;
    std::int64_t first_sample;
    std::int64_t end_sample;
  };
  struct Term {
    double weight;
    double start;
    bool is_ramped;
  };
  struct Value {
    double constant;
    double gap;  // from where a ramp starts to the constant
    std::int64_t first_term;
    std::int64_t end_term;
  };

  explicit BoundaryValues(Grid grid) : grid_(std::move(grid)) {}

  /// Begins a sum with `constant`, and returns its index.
  std::int64_t begin(double constant = 0);

  /// Adds to the last sum. The term is ramped up from `start`, if that is given. `formula` must
  /// stay where it is.
  void add(double weight, const Expression& formula, const Site& site,
           const Expression* start = nullptr);

  /// After the last sum. Throws an InputError where a formula is not finite at first.
  void finish();

  /// Throws an InputError where a formula that changes is not finite during `span`.
  void check_terms(Interval span);

  /// For a step that lasts `span`. `ramped` goes from 0 to 1.
  void update(Interval span, double ramped);

  [[nodiscard]] const double* data() const { return present_.data(); }

  /// The present values, for the step `slot` of a pass. Later updates leave them alone.
  [[nodiscard]] const double* kept_for(int slot);

  /// All sums at `time`, without the ramp, on the host. Those of `data` stay as they are.
  [[nodiscard]] std::vector<double> values_at(double time);

 private:
  /// All samples of one formula.
  struct Source {
    const Expression* formula;
    std::optional<GridExpression> means;  // over patches
    std::vector<Sample> samples = {};
    std::vector<Group> groups = {};
    DeviceList<Sample> device_samples = {};
    DeviceList<Group> device_groups = {};
    DeviceList<Instruction> program = {};
  };

  void sample(Source& source, Interval span);
  void sample_and_check(Source& source, Interval span);
  void sum_up(Interval span, double ramped, const Kokkos::View<double*>& results);

  Grid grid_;
  std::vector<Value> sums_;
  std::vector<Term> host_terms_;
  std::vector<Source> sources_;
  std::map<std::pair<const Expression*, bool>, std::size_t> source_indices_;
  bool changes_ = false;
  DeviceList<Value> values_;
  DeviceList<Term> terms_;
  DeviceList<double> sampled_;  // for each term
  DeviceList<double> present_;
  std::vector<std::vector<double>> kept_;
  double ramped_ = -1;
};

}  // namespace cartwright::detail
