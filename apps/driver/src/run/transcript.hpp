#pragma once

#include <string>
#include <vector>

namespace cartwright::driver {

struct PlanLine {
  std::string topic;
  std::string text;
};

/// What this process has printed for the user, or would have without `--quiet`.
struct Transcript {
  std::vector<PlanLine> lines;
  std::vector<std::string> warnings;
};

/// There is one, as there is one terminal: warnings come from anywhere, also before there is a run.
inline Transcript& transcript() {
  static Transcript all;
  return all;
}

}  // namespace cartwright::driver
