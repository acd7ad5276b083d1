#include "run/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace cartwright::driver {
namespace {

constexpr double redraw_seconds = 0.2;
constexpr const char* erase_line = "\r\x1b[K";

}  // namespace

std::string format_duration(double seconds) {
  if (seconds < 9.95) return fmt::format("{:.2g} s", seconds);
  if (seconds > 100 * 3600) return fmt::format("{:.3g} days", seconds / 86400);
  const long whole = std::lround(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

Progress::Progress(bool shown)
    : shown_(shown),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      next_seconds_(on_terminal_ ? 0 : 1) {}

Progress::~Progress() {
  if (shown_ && on_terminal_) std::fputs(erase_line, stderr);
}

void Progress::update(const std::string& position, double share, double cell_updates) {
  const double elapsed = clock_.seconds();
  if (!shown_ || (elapsed < next_seconds_ && share < 1)) return;
  next_seconds_ = elapsed + (on_terminal_ ? redraw_seconds : std::clamp(elapsed / 2, 2.0, 60.0));
  std::string line = fmt::format("{}  {:.0f} MLUP/s", position, 1e-6 * cell_updates / elapsed);
  if (share > 0) {
    line += fmt::format("  {} left", format_duration(elapsed * std::max(0.0, 1 - share) / share));
  }
  std::fputs((on_terminal_ ? erase_line + line : line + '\n').c_str(), stderr);
}

}  // namespace cartwright::driver
