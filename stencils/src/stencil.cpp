#include <cartwright/stencil.hpp>

#include <cartwright/error.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <set>

namespace cartwright {
namespace {

// Keeps sums of offsets and coordinates inside an int.
constexpr int longest_step = 1 << 20;

bool is_zero(const Offset& offset) {
  return std::ranges::all_of(offset, [](int entry) { return entry == 0; });
}

}  // namespace

Stencil::Stencil(std::vector<Offset> offsets, std::string name)
    : name_(std::move(name)), offsets_(std::move(offsets)) {
  if (offsets_.empty() || offsets_.front().empty()) {
    throw InputError("the stencil is empty; give at least one offset, such as (1, 0)", "stencil");
  }
  std::set<Offset> seen;
  for (const Offset& offset : offsets_) {
    const auto refuse = [&](const std::string& why) {
      throw InputError(fmt::format("the stencil's offset ({}) {}", fmt::join(offset, ", "), why),
                       "stencil");
    };
    if (offset.size() != offsets_.front().size()) {
      refuse(fmt::format("has {} entries and the first has {}; give each one entry an axis",
                         offset.size(), dimension()));
    }
    for (const int entry : offset) {
      if (entry > longest_step || entry < -longest_step) {
        refuse(fmt::format("is too long; entries may reach {}", longest_step));
      }
    }
    if (!seen.insert(offset).second) refuse("is listed twice; list each once");
  }
}

std::vector<Offset> Stencil::neighbors() const {
  std::vector<Offset> result = offsets_;
  std::erase_if(result, is_zero);
  return result;
}

std::optional<int> Stencil::index_of(const Offset& offset) const {
  const auto found = std::ranges::find(offsets_, offset);
  if (found == offsets_.end()) return std::nullopt;
  return static_cast<int>(found - offsets_.begin());
}

std::optional<int> Stencil::opposite(int index) const {
  return index_of(negated(offsets_.at(index)));
}

int Stencil::radius(int axis) const {
  int longest = 0;
  for (const Offset& offset : offsets_) longest = std::max(longest, std::abs(offset.at(axis)));
  return longest;
}

int Stencil::radius() const {
  int longest = 0;
  for (int axis = 0; axis < dimension(); ++axis) longest = std::max(longest, radius(axis));
  return longest;
}

Stencil Stencil::repeated(int steps) const {
  if (steps < 1) throw InputError(fmt::format("a stencil repeats 1 or more times, not {}", steps));
  std::vector<Offset> frontier{Offset(dimension(), 0)};
  std::set<Offset> reached(frontier.begin(), frontier.end());
  for (int step = 0; step < steps; ++step) {
    std::vector<Offset> next;
    for (const Offset& from : frontier) {
      for (Offset to : offsets_) {
        std::ranges::transform(to, from, to.begin(), std::plus{});
        if (reached.insert(to).second) next.push_back(std::move(to));
      }
    }
    frontier = std::move(next);
  }
  return Stencil({reached.begin(), reached.end()}, fmt::format("{} x {}", name_, steps));
}

Offset negated(Offset offset) {
  for (int& entry : offset) entry = -entry;
  return offset;
}

}  // namespace cartwright
