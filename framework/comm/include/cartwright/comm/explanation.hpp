#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace cartwright {

/// A collective call, as far as its algorithm depends on it.
struct CallDescription {
  std::string_view collective;  ///< such as "bcast"
  std::size_t bytes = 0;        ///< of one rank's block
  int root = 0;
  bool commutative = true;  ///< the operator of a reduction
  bool blocking = true;     ///< or else a request, non-blocking or persistent
};

/// How long the network's model expects an algorithm to take.
struct Prediction {
  std::string_view algorithm;
  double seconds;
};

/// Which algorithm a call gets, and why.
struct Explanation {
  std::string_view algorithm;
  std::string reason;
  std::vector<Prediction> predictions = {};  ///< those that were compared, the fastest first
};

}  // namespace cartwright
