#include "boundary_values.hpp"

#include <cartwright/error.hpp>
#include <cartwright/solvers/cells.hpp>

#include "formulas.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numeric>
#include <utility>

namespace cartwright::detail {
namespace {

/// Samples that nearly agree with the mean keep their differences, from which the lattice takes a
/// profile's slope. Where they do not, the formula is too rough for that, and all get the mean.
struct SampleGroups {
  const BoundaryValues::Group* groups;
  const BoundaryValues::Sample* samples;
  const Instruction* program;
  int length;
  GridExpression::Kernel mean_at;
  bool has_means;
  double time;
  double* sampled;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    const BoundaryValues::Sample* first = samples + groups[i].first_sample;
    const BoundaryValues::Sample* end = samples + groups[i].end_sample;
    double sum = 0;
    double size = 0;
    double shares = 0;
    for (const BoundaryValues::Sample* each = first; each != end; ++each) {
      const double value = run_program(program, length, [&](const Instruction& load) {
        return load.variable == time_variable ? time : each->point[load.variable];
      });
      sampled[each->term] = value;
      sum += each->share * value;
      size += each->share * std::fabs(value);
      shares += each->share;
    }
    if (!has_means) return;
    const double mean = mean_at(groups[i].cell);
    const double missing = mean - sum / shares;
    const bool agree = std::fabs(missing) < 1e-3 * size / shares;
    for (const BoundaryValues::Sample* each = first; each != end; ++each)
      sampled[each->term] = agree ? sampled[each->term] + missing : mean;
  }
};

struct SumTerms {
  const BoundaryValues::Value* values;
  const BoundaryValues::Term* terms;
  const double* sampled;
  double* results;
  double ramped;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t i) const {
    double sum = values[i].constant - (1 - ramped) * values[i].gap;
    for (std::int64_t t = values[i].first_term; t < values[i].end_term; ++t) {
      const double gap = terms[t].is_ramped ? sampled[t] - terms[t].start : 0;
      sum += terms[t].weight * (sampled[t] - (1 - ramped) * gap);
    }
    results[i] = sum;
  }
};

double unless_not_finite(double value, const Expression& formula, Point point, double time,
                         int dimension) {
  if (std::isfinite(value)) return value;
  throw InputError(
      fmt::format("'{}' is {} at {}, t = {:g}; it must be a finite number", formula.text(),
                  std::isnan(value) ? "NaN" : "infinite", describe_place(point, dimension), time),
      formula.setting());
}

}  // namespace

double finite_value(const Expression& formula, Point point, double time, int dimension) {
  return unless_not_finite(formula(point, time), formula, point, time, dimension);
}

std::int64_t BoundaryValues::begin(double constant) {
  sums_.push_back({constant, 0, std::ssize(host_terms_), std::ssize(host_terms_)});
  return std::ssize(sums_) - 1;
}

void BoundaryValues::add(double weight, const Expression& formula, const Site& site,
                         const Expression* start) {
  Value& sum = sums_.back();
  const double at_first = finite_value(formula, site.point, 0, grid_.dimension());
  const double from =
      start != nullptr ? finite_value(*start, site.point, 0, grid_.dimension()) : at_first;
  if (formula.is_constant() || (!site.patch && !formula.depends_on_time())) {
    sum.constant += weight * at_first;
    sum.gap += weight * (at_first - from);
    return;
  }
  const auto [known, is_new] =
      source_indices_.try_emplace({&formula, site.patch.has_value()}, sources_.size());
  if (is_new) sources_.push_back({&formula, std::nullopt});
  Source& source = sources_[known->second];
  if (is_new && site.patch)
    source.means.emplace(formula, grid_, site.patch->face, GridExpression::Values::means);
  if (is_new || !site.patch || source.groups.back().cell != site.patch->cell) {
    source.groups.push_back({site.patch ? site.patch->cell : Cell{}, std::ssize(source.samples),
                             std::ssize(source.samples)});
  }
  ++source.groups.back().end_sample;
  source.samples.push_back({site.point, std::abs(weight), sum.end_term++});
  host_terms_.push_back({weight, from, start != nullptr});
}

void BoundaryValues::finish() {
  values_ = device_list("cartwright::lbm::boundary_sums", std::exchange(sums_, {}));
  terms_ = device_list("cartwright::lbm::boundary_terms", std::exchange(host_terms_, {}));
  sampled_ = Kokkos::View<double*>("cartwright::lbm::boundary_sampled", terms_.size());
  present_ = Kokkos::View<double*>("cartwright::lbm::boundary_values", values_.size());
  for (Source& source : sources_) {
    source.device_samples = device_list("cartwright::lbm::boundary_samples", source.samples);
    source.device_groups =
        device_list("cartwright::lbm::boundary_groups", std::exchange(source.groups, {}));
    source.program = device_program("cartwright::lbm::boundary_program", source.formula->program());
    changes_ = changes_ || source.formula->depends_on_time();
    sample_and_check(source, {});
  }
}

void BoundaryValues::sample(Source& source, Interval span) {
  if (source.means) source.means->set_spans(0, {&span, 1});
  for_each_item(
      "cartwright::lbm::boundary_samples", source.device_groups,
      SampleGroups{source.device_groups.data(), source.device_samples.data(), source.program.data(),
                   static_cast<int>(source.program.size()),
                   source.means ? source.means->kernel() : GridExpression::Kernel{},
                   source.means.has_value(), std::midpoint(span.low, span.high), sampled_.data()});
}

void BoundaryValues::sample_and_check(Source& source, Interval span) {
  sample(source, span);
  const auto sampled = host_list(sampled_);
  for (const Sample& each : source.samples) {
    unless_not_finite(sampled[each.term], *source.formula, each.point,
                      std::midpoint(span.low, span.high), grid_.dimension());
  }
}

void BoundaryValues::check_terms(Interval span) {
  for (Source& source : sources_) {
    if (source.formula->depends_on_time()) sample_and_check(source, span);
  }
}

void BoundaryValues::sum_up(Interval span, double ramped, const Kokkos::View<double*>& results) {
  for (Source& source : sources_) {
    if (source.formula->depends_on_time()) sample(source, span);
  }
  for_each_item("cartwright::lbm::boundary_values", values_,
                SumTerms{values_.data(), terms_.data(), sampled_.data(), results.data(), ramped});
}

void BoundaryValues::update(Interval span, double ramped) {
  if (std::exchange(ramped_, ramped) != ramped || changes_) sum_up(span, ramped, present_);
}

const double* BoundaryValues::kept_for(int slot) {
  if (!changes_ && ramped_ == 1) return data();
  kept_.resize(std::max<std::size_t>(kept_.size(), slot + 1));
  kept_[slot] = host_list(present_);
  return kept_[slot].data();
}

std::vector<double> BoundaryValues::values_at(double time) {
  const Kokkos::View<double*> results("cartwright::lbm::boundary_values", values_.size());
  sum_up({time, time}, 1, results);
  return host_list(results);
}

}  // namespace cartwright::detail
