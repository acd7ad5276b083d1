#include "stencil/warnings.hpp"

#include <cartwright/solvers/time_steps.hpp>
#include <cartwright/text.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace cartwright::app {
namespace {

/// A shorter last step would spoil updates with two time levels, and a run that is extended.
void warn_of_late_end(const Job& job, double dt, const Console& console) {
  const TimeSteps steps(dt, job.stop.end);
  const std::int64_t last = job.stop.last_step(steps);
  if (last == 0 || steps.size_after(last - 1) > dt * (1 - 1e-6)) return;
  console.warn(fmt::format(
      "{}: time.end is no multiple of time.step, so the run ends at t = {:.9g}; to end at {:g}, "
      "set time.step to {}/{}",
      job.root.at("time.end").where, TimeSteps(dt).time(last), *job.stop.end, *job.stop.end, last));
}

/// In a paper, k and K are two things.
void warn_of_two_spellings(const StencilCase& problem, const Console& console) {
  std::map<std::string, std::string> first_spellings;
  for (const Equations& stage : problem.stages) {
    for (const CaseNode* node : stage.nodes) {
      for (const std::string& word : FormulaNames::words_in(node->text)) {
        const std::string& first = first_spellings.emplace(lowercase(word), word).first->second;
        if (first == word || lowercase(word) == "t") continue;
        return console.warn(
            fmt::format("{}: {} and {} are the same, as formulas ignore the letter case; if you "
                        "mean two things, give one another name",
                        node->where, first, word));
      }
    }
  }
}

void warn_of_frozen_coefficients(const StencilCase& problem, const Console& console) {
  for (int i = 0; i < std::ssize(problem.fields); ++i) {
    const DeclaredField& field = problem.fields[i];
    const TermSummary summary = summarize({&field.initial, 1});
    const auto changing = std::ranges::find_if(
        summary.reads, [&](const TermSummary::Read& read) { return problem.changes(read.input); });
    const bool is_plain_copy = summary.operations == 0;
    if (problem.changes(i) || changing == summary.reads.end() || is_plain_copy) continue;
    console.warn(fmt::format(
        "{0}: '{1}' has no rate or update, so it keeps its first values while '{2}' changes; to "
        "follow '{2}', write its formula where '{1}' is used",
        field.node->where, field.node->key, problem.fields[changing->input].node->key));
  }
}

/// Whether a field swings about 0 with a wavelength of under six cells, towards `neighbor`.
bool zigzags(const Field<double>& field, Cell neighbor, double amplitude) {
  const Term own = Term::input(0) / amplitude;
  if (reduce(op::max, own, {field}) < 0.4 || reduce(op::min, own, {field}) > -0.4) return false;
  const Term step = own.shifted(neighbor) - own;
  return reduce(op::sum, step * step - own * own, {field}) > 0;
}

}  // namespace

void warn_of_likely_slips(const Job& job, const StencilCase& problem, const Console& console) {
  warn_of_late_end(job, problem.time_step, console);
  warn_of_two_spellings(problem, console);
  warn_of_frozen_coefficients(problem, console);
}

double amplitude_of(const StencilCase& problem, const std::vector<Field<double>>& fields) {
  const Term magnitude = Term::apply("abs", std::array{Term::input(0)});
  double amplitude = 0;
  for (int i = 0; i < std::ssize(fields); ++i) {
    if (problem.changes(i))
      amplitude = std::max(amplitude, reduce(op::max, magnitude, {fields[i]}));
  }
  return amplitude;
}

void warn_of_instability(const StencilCase& problem, const std::vector<Field<double>>& fields,
                         double first_amplitude, const Console& console) {
  const auto is_noisy = [](const Equations& stage) { return stage.summary.has_random; };
  const double amplitude = amplitude_of(problem, fields);
  if (amplitude <= 10 * first_amplitude || std::ranges::any_of(problem.stages, is_noisy)) return;
  for (const Equations& stage : problem.stages) {
    for (const auto& [input, component, offset] : stage.summary.reads) {
      const bool is_next = std::abs(offset.x) + std::abs(offset.y) + std::abs(offset.z) == 1;
      if (!is_next || !problem.changes(input) || !zigzags(fields[input], offset, amplitude))
        continue;
      return console.warn(fmt::format(
          "the field '{}' zigzags from cell to cell, and the values have grown to {:.3g}, so the "
          "steps seem unstable; run it again with a shorter time.step, and compare",
          fields[input].name(), amplitude));
    }
  }
}

}  // namespace cartwright::app
