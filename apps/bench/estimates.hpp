#pragma once

// From timings to parameters. A disturbance only ever makes a timing longer, so where two
// contradict each other, the shorter is believed.

#include <cartwright/comm/network_profile.hpp>

#include <span>

namespace cartwright::bench {

/// Of one size of message, in seconds above 0.
struct SizeTimings {
  double bytes;
  double round_trip;  // until an empty answer is back
  double sending = 0;
  double receiving = 0;
};

/// A run of empty messages, and the answer to it.
struct RunTiming {
  int messages;
  double seconds;
};

/// For two sizes or more, from 0 bytes up: lowers the round trips so that none is shorter than one
/// before it, and the last is clearly the longest.
void reconcile(std::span<SizeTimings> timings);

/// Whatever the timings, the latency and the gaps are above 0, and the gaps grow with the size.
PLogP estimate_parameters(std::vector<SizeTimings> timings, RunTiming run);

}  // namespace cartwright::bench
