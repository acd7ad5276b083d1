#pragma once

#include <cartwright/driver/program.hpp>
#include <cartwright/error.hpp>

namespace cartwright::driver {

/// The program's keys, among those that all programs have.
Form form_of(const Program& program);

/// The case's `parameters`, `tables` or `lines`. Null if it has none, or if the program has a key
/// of its own with that name.
const CaseNode* find_shared(const Job& job, const std::string& key);

/// Fills in what the job takes from the latter.
void read_shared_keys(Job& job);

/// Rethrows an error of the library in the case's terms, with the place of its setting.
[[noreturn]] void rethrow_located(const Job& job, const Error& error);

}  // namespace cartwright::driver
