#pragma once

#include <cartwright/driver/program.hpp>
#include <cartwright/error.hpp>

namespace cartwright::driver {

/// The program's keys, among those that all programs have.
Form form_of(const Program& program);

/// Fills in what the job takes from the latter.
void read_shared_keys(Job& job);

/// Rethrows an error of the library with the place in the case of the setting that it names.
[[noreturn]] void rethrow_located(const Program& program, const CaseNode& root,
                                  const InputError& error);

}  // namespace cartwright::driver
