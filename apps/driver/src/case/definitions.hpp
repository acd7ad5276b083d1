#pragma once

// The parameters and tables that a case defines for its formulas.

#include <cartwright/driver/job.hpp>
#include <cartwright/driver/report.hpp>

namespace cartwright::driver {

Key parameters_key();
Key tables_key();

/// Whether `node` is the case's `parameters` or `tables`.
bool holds_definitions(const Job& job, const CaseNode& node);

/// The entries of both.
std::vector<const CaseNode*> definitions_of(const Job& job);

/// Those that the case's other keys use, be it through other definitions.
std::vector<const CaseNode*> definitions_in_use(const Job& job, bool in_changeable_keys);

/// Lets all values below `node` use `names`, which may be filled later.
void share_names(CaseNode& node, const FormulaNames& names);

/// Fills those names. Collective, as one rank reads the files.
void read_definitions(const Job& job, FormulaNames& names);

/// The lines of the plan that give the parameters' values, and what was read of each table.
void describe_definitions(const Job& job, const Console& console);

}  // namespace cartwright::driver
