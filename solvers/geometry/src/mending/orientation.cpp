#include "steps.hpp"

#include <map>
#include <utility>

namespace cartwright::detail {
namespace {

/// Triangles that hang together by edges with no third triangle, and so must face alike.
class Sheets {
 public:
  Sheets(const EdgeTable& edges, std::size_t triangles) : of_(triangles), is_against_(triangles) {
    DisjointSets sides(2 * triangles);  // each triangle's front, then its back
    edges.for_each([&](Edge, EdgeTable::Uses uses) {
      if (uses.size() > 2) return junctions_.push_back(uses);
      const std::uint32_t differs = uses[0].rises == uses[1].rises ? 1 : 0;
      for (const std::uint32_t side : {0U, 1U})
        sides.join(2U * uses[0].triangle + side, 2U * uses[1].triangle + (side ^ differs));
    });
    for (std::uint32_t triangle = 0; triangle < triangles; ++triangle) {
      const std::uint32_t first_side = sides.find(2 * triangle);
      is_two_sided_ = is_two_sided_ && first_side != sides.find(2 * triangle + 1);
      is_against_[triangle] = first_side % 2 == 1;
      if (first_side / 2 == triangle) is_turned_.push_back(false);
      of_[triangle] = first_side / 2 == triangle ? static_cast<std::uint32_t>(count() - 1)
                                                 : of_[first_side / 2];
    }
  }

  [[nodiscard]] std::size_t count() const { return is_turned_.size(); }
  [[nodiscard]] std::uint32_t of(std::size_t triangle) const { return of_[triangle]; }
  [[nodiscard]] bool is_two_sided() const { return is_two_sided_; }

  /// The edges with more than two triangles.
  [[nodiscard]] const std::vector<EdgeTable::Uses>& junctions() const { return junctions_; }

  void turn(std::size_t sheet) { is_turned_[sheet].flip(); }
  [[nodiscard]] bool must_turn(std::size_t triangle) const {
    return is_against_[triangle] != is_turned_[of_[triangle]];
  }

  /// How many more of a sheet's triangles run up the edge than down, for those that end there.
  [[nodiscard]] std::map<std::uint32_t, int> ending_at(EdgeTable::Uses junction) const {
    std::map<std::uint32_t, int> excess;
    for (const EdgeTable::Use& use : junction)
      excess[of_[use.triangle]] += (use.rises == 1) != must_turn(use.triangle) ? 1 : -1;
    std::erase_if(excess, [](const auto& entry) { return entry.second == 0; });
    return excess;
  }

 private:
  std::vector<std::uint32_t> of_;
  std::vector<bool> is_against_;  // the first triangle of its sheet
  std::vector<bool> is_turned_;
  std::vector<EdgeTable::Uses> junctions_;
  bool is_two_sided_ = true;
};

/// Turns sheets, the least certain first, until as many triangles run up each junction as down.
bool balance_junctions(Sheets& sheets, const std::vector<std::int64_t>& majorities) {
  struct End {
    std::size_t junction;
    int excess;
  };
  std::vector<int> excess_at(sheets.junctions().size());
  const auto is_balanced = [&] {
    return std::ranges::count(excess_at, 0) == std::ssize(excess_at);
  };
  for (std::size_t i = 0; i < excess_at.size(); ++i) {
    for (const auto& [sheet, excess] : sheets.ending_at(sheets.junctions()[i]))
      excess_at[i] += excess;
  }
  if (is_balanced()) return true;
  std::map<std::pair<std::int64_t, std::uint32_t>, std::vector<End>> ends_of;
  for (std::size_t i = 0; i < excess_at.size(); ++i) {
    for (const auto& [sheet, excess] : sheets.ending_at(sheets.junctions()[i]))
      ends_of[{std::abs(majorities[sheet]), sheet}].push_back({i, excess});
  }
  for (bool has_turned = true; std::exchange(has_turned, false);) {
    for (auto& [sheet, ends] : ends_of) {
      std::int64_t gain = 0;
      for (const End& end : ends)
        gain +=
            std::abs(excess_at[end.junction]) - std::abs(excess_at[end.junction] - 2 * end.excess);
      if (gain <= 0) continue;
      for (End& end : ends) excess_at[end.junction] -= 2 * std::exchange(end.excess, -end.excess);
      sheets.turn(sheet.second);
      has_turned = true;
    }
  }
  return is_balanced();
}

/// Sheets that end at the same junction close each other.
Shells shells_of(const Sheets& sheets, std::size_t triangles, std::size_t from_file) {
  DisjointSets joined(sheets.count());
  for (const EdgeTable::Uses junction : sheets.junctions()) {
    const std::map<std::uint32_t, int> ending = sheets.ending_at(junction);
    for (const auto& [sheet, excess] : ending) joined.join(ending.begin()->first, sheet);
  }
  std::vector<std::uint32_t> numbers(sheets.count());
  std::uint32_t count = 0;
  for (std::uint32_t sheet = 0; sheet < sheets.count(); ++sheet)
    numbers[sheet] = joined.find(sheet) == sheet ? count++ : numbers[joined.find(sheet)];

  Shells shells;
  shells.of_triangle.reserve(triangles);
  std::vector<std::int64_t> lead(count);  // not negative if three in four faced its way
  for (std::size_t triangle = 0; triangle < triangles; ++triangle) {
    const std::uint32_t shell = shells.of_triangle.emplace_back(numbers[sheets.of(triangle)]);
    if (triangle < from_file) lead[shell] += sheets.must_turn(triangle) ? -3 : 1;
  }
  for (const std::int64_t each : lead) shells.is_certain.push_back(each >= 0);
  return shells;
}

}  // namespace

std::optional<Shells> orient_shells(Surface& surface, const EdgeTable& edges,
                                    std::size_t from_file) {
  const std::size_t triangles = surface.triangles.size();
  Sheets sheets(edges, triangles);
  if (!sheets.is_two_sided()) return std::nullopt;
  std::vector<std::int64_t> majorities(sheets.count());
  for (std::size_t triangle = 0; triangle < from_file; ++triangle)
    majorities[sheets.of(triangle)] += sheets.must_turn(triangle) ? -1 : 1;
  for (std::size_t sheet = 0; sheet < sheets.count(); ++sheet) {
    if (majorities[sheet] < 0) sheets.turn(sheet);
  }
  if (!balance_junctions(sheets, majorities)) return std::nullopt;
  for (std::size_t triangle = 0; triangle < triangles; ++triangle) {
    if (sheets.must_turn(triangle)) turn_over(surface.triangles[triangle]);
  }
  return shells_of(sheets, triangles, from_file);
}

}  // namespace cartwright::detail
