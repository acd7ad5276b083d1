#pragma once

#include <cartwright/driver/job.hpp>
#include <cartwright/solvers/term_stages.hpp>

namespace cartwright::app {

using namespace driver;

/// A field as the case declares it. Terms count fields in the case's order.
struct DeclaredField {
  struct Wall {
    Prescribed what;
    Term formula;
  };

  const CaseNode* node;
  Term initial = 0;
  const CaseNode* source = nullptr;                ///< the keys of a file, in place of `initial`
  std::map<Face, std::optional<Wall>> walls = {};  ///< nothing for a mirror
};

/// The formulas that one pass evaluates: the rates, or a stage of the updates.
struct Equations {
  std::vector<int> fields;
  std::vector<Term> terms;             ///< one for each of those
  std::vector<const CaseNode*> nodes;  ///< their texts
  TermSummary summary;
};

struct StencilCase {
  std::vector<DeclaredField> fields;
  std::vector<Equations> stages;
  std::optional<Scheme> scheme;  ///< if the only stage has rates
  double time_step = 1;
  Blocking blocking;

  /// Whether it has a rate or an update.
  [[nodiscard]] bool changes(int field) const;
};

/// In the order of Scheme.
inline const std::vector<std::string> scheme_names{"euler", "rk2", "rk3", "rk4"};

std::vector<Key> stencil_keys();
std::vector<Key> stencil_time_keys();

/// The names under `fields`, in a case whose keys are not yet checked.
std::vector<std::string> declared_fields(const CaseNode& root);

StencilCase read_stencil_case(const Job& job);

/// Checks the case, prints its plan and, unless only a check is wanted, runs it.
void run_stencil(Job& job);

}  // namespace cartwright::app
