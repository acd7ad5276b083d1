#include "stencil/needs.hpp"

#include <cartwright/text.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace cartwright::app {
namespace {

constexpr int value_bytes = sizeof(double);

int substeps_of(const StencilCase& problem) {
  return problem.scheme ? static_cast<int>(*problem.scheme) + 1 : 1;
}

Stencil center_alone(int dimension) { return Stencil({Offset(dimension, 0)}, "pointwise"); }

/// With the center, and under its name in the catalog if it has one.
Stencil stencil_of(const std::vector<TermSummary::Read>& reads, int dimension) {
  std::set<Offset> offsets{Offset(dimension, 0)};
  for (const auto& read : reads) {
    Offset offset{read.offset.x, read.offset.y, read.offset.z};
    offset.resize(dimension);
    offsets.insert(offset);
  }
  if (offsets.size() == 1) return center_alone(dimension);
  for (const Stencil& known : std::vector<Stencil>{D1Q3, D2Q5, D2Q9, D3Q7, D3Q15, D3Q19, D3Q27}) {
    if (std::set(known.offsets().begin(), known.offsets().end()) == offsets) return known;
  }
  return Stencil({offsets.begin(), offsets.end()});
}

std::vector<TermSummary::Read> reads_of_a_step(const StencilCase& problem) {
  std::vector<TermSummary::Read> reads;
  for (const Equations& stage : problem.stages)
    reads.insert(reads.end(), stage.summary.reads.begin(), stage.summary.reads.end());
  return reads;
}

/// A field is sent if it has changed since it was last sent with the same stencil.
std::vector<HaloLoad> exchanges_of(const StencilCase& problem, int dimension) {
  std::map<std::vector<Offset>, int> bytes;
  std::vector<std::set<std::vector<Offset>>> fresh(problem.fields.size());
  for (const bool counts : {false, true}) {  // the first step also sends what later ones find there
    for (const Equations& stage : problem.stages) {
      for (int field = 0; field < std::ssize(fresh); ++field) {
        const std::optional<Stencil> stencil = stage.summary.stencil(dimension, field);
        if (stencil && fresh[field].insert(stencil->offsets()).second && counts)
          bytes[stencil->offsets()] += value_bytes * substeps_of(problem);
      }
      for (const int field : stage.fields) fresh[field].clear();
    }
  }
  std::vector<HaloLoad> loads;
  loads.reserve(bytes.size());
  for (const auto& [offsets, sum] : bytes) loads.push_back({Stencil(offsets), sum});
  if (loads.empty()) loads.push_back({center_alone(dimension)});
  return loads;
}

/// Those that a step loads and stores for each cell, if no pass finds any in the caches.
int values_moved(const StencilCase& problem) {
  int values = 0;
  for (const Equations& stage : problem.stages) {
    std::set<int> loaded;
    for (const auto& read : stage.summary.reads) loaded.insert(read.input);
    if (problem.scheme) loaded.insert(stage.fields.begin(), stage.fields.end());
    values += static_cast<int>(loaded.size() + stage.fields.size());
  }
  if (!problem.scheme) return values;
  // Later substeps load the step's start, and the classic method keeps a sum too.
  const int further = problem.scheme == Scheme::rk4 ? 8 : substeps_of(problem) - 1;
  return values * substeps_of(problem) +
         further * static_cast<int>(problem.stages[0].fields.size());
}

double halo_bytes(const Grid& grid, const StencilCase& problem) {
  double bytes = 0;
  ProcessGraph(grid.decomposition(), exchanges_of(problem, grid.dimension()))
      .for_each_edge([&](int from, int to, std::int64_t weight) {
        if (from != to) bytes += static_cast<double>(weight);
      });
  return bytes;
}

std::string describe_stencil(const Stencil& stencil) {
  if (stencil.size() == 1) return "no formula reads another cell";
  std::vector<int> extents(stencil.dimension());
  for (int axis = 0; axis < stencil.dimension(); ++axis) extents[axis] = stencil.radius(axis);
  return fmt::format("{}{} cells, reaching {} along {}",
                     stencil.name() == "custom" ? "" : stencil.name() + ": ", stencil.size(),
                     fmt::join(extents, ", "), std::string("x, y, z", 3 * extents.size() - 2));
}

std::string describe_fields(const StencilCase& problem) {
  std::vector<std::string> changing;
  std::vector<std::string> constant;
  for (int i = 0; i < std::ssize(problem.fields); ++i)
    (problem.changes(i) ? changing : constant).push_back(problem.fields[i].node->key);
  const std::size_t stages = problem.stages.size();
  return fmt::format("{} by {}{}{}", fmt::join(changing, ", "),
                     problem.scheme
                         ? "rates, with " + scheme_names[static_cast<int>(*problem.scheme)]
                         : fmt::format("updates in {} stage{}", stages, stages == 1 ? "" : "s"),
                     constant.empty() ? "" : "; constant: ", fmt::join(constant, ", "));
}

}  // namespace

void fit_to_reads(GridSpec& grid, const StencilCase& problem) {
  const int dimension = static_cast<int>(grid.cells.size());
  std::vector<TermSummary::Read> reads = reads_of_a_step(problem);
  for (const DeclaredField& field : problem.fields)
    std::ranges::copy(summarize({&field.initial, 1}).reads, std::back_inserter(reads));
  grid.stencil = stencil_of(reads, dimension);
  grid.exchanges = exchanges_of(problem, dimension);
}

double bytes_for_fields(const Grid& grid, const StencilCase& problem) {
  std::set<int> copied;
  for (const Equations& stage : problem.stages) {
    for (const int field : stage.fields) {
      if (problem.scheme || stage.summary.stencil(grid.dimension(), field)) copied.insert(field);
    }
  }
  const std::size_t copies = problem.scheme ? copies_for(*problem.scheme) : 1;
  return static_cast<double>(problem.fields.size() + copies * copied.size()) *
         Field<double>::bytes_per_rank(grid);
}

void describe_needs(const Grid& grid, const StencilCase& problem, const Console& console) {
  int operations = 0;
  for (const Equations& stage : problem.stages) operations += stage.summary.operations;
  console.line("fields", describe_fields(problem));
  console.line("stencil", describe_stencil(stencil_of(reads_of_a_step(problem), grid.dimension())));
  console.line("a step",
               fmt::format("{} operations and {} bytes of memory traffic a cell; {} between ranks",
                           operations * substeps_of(problem), value_bytes * values_moved(problem),
                           format_bytes(halo_bytes(grid, problem))));
}

}  // namespace cartwright::app
