#pragma once

#include <cartwright/comm/explanation.hpp>
#include <cartwright/naming.hpp>

#include "bench/options.hpp"

namespace cartwright::bench {

inline const std::vector<std::int64_t> collective_sizes{8, 64, 512, 4096, 32768, 262144, 2097152};

/// From --dims; by default two axes that are as equal as can be.
CartesianNaming torus_for(const Options& options, int ranks);
int checked_root(const Options& options, int ranks);

std::string text_of(const Explanation& explanation);

/// Prints what a model says of the machine in --predict. Local.
void print_predictions(const Options& options);

}  // namespace cartwright::bench
