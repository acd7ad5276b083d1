
#include <cartwright/error.hpp>
#include <cartwright/solvers/cells.hpp>

#include "fluid_regions.hpp"
#include "formulas.hpp"
#include "state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <map>

namespace cartwright::detail {
namespace {

// Of all that flows in and out. Less only shifts the pressure, which is then held at its mean.
constexpr double most_imbalance = 1e-3;

// Of all that the openings set, as the far tail of a jet's profile may bring into a dead end.
constexpr double negligible_flow = 1e-6;

constexpr std::int64_t no_region = std::numeric_limits<std::int64_t>::max();

/// The fluid cells at an opening that nothing shields from it.
struct Mouth {
  Face face;
  const Expression* velocity;  // across it; null at a pressure opening
  const InletProfile* profile = nullptr;
  std::vector<Cell> cells = {};
  std::vector<std::int64_t> regions = {};
};

/// What passes between one region and the openings, in m/s summed over cells.
struct Account {
  std::int64_t region = no_region;
  double net = 0;
  double gross = 0;
  bool has_vent = false;
  unsigned faces = 0;  // a bit for each that sets a flow

  void add(const Account& other) {
    region = other.region;
    net += other.net;
    gross += other.gross;
    has_vent = has_vent || other.has_vent;
    faces |= other.faces;
  }
};

std::vector<double> speeds_at(const Grid& grid, const Mouth& mouth, double time) {
  GridExpression formula(*mouth.velocity, grid, mouth.face, GridExpression::Values::means);
  formula.set_times(0, {&time, 1});
  const auto cells = device_list("cartwright::lbm::inlet_cells", mouth.cells);
  const Kokkos::View<double*> speeds("cartwright::lbm::inlet_speeds", cells.size());
  const GridExpression::Kernel mean = formula.kernel();
  for_each_item(
      "cartwright::lbm::inlet_speeds", cells,
      KOKKOS_LAMBDA(std::int64_t i) { speeds(i) = mean(cells(i)); });
  std::vector<double> found = host_list(speeds);
  for (std::size_t i = 0; i < found.size() && mouth.profile != nullptr; ++i)
    found[i] *= mouth.profile->of_cell(mouth.cells[i]);
  return found;
}

Mouth find_mouth(Face face, const FlowBoundary& boundary, const ObstacleMap& obstacles,
                 const FluidRegions& regions) {
  const VectorExpression* velocity = velocity_of(boundary);
  Mouth mouth{face, velocity != nullptr ? &(*velocity)[axis_of(face)] : nullptr};
  mouth.cells = obstacles.cells_open_to(face);
  for (const Cell cell : mouth.cells) mouth.regions.push_back(regions.region_of(cell));
  return mouth;
}

/// The start and, for formulas in t, their peaks and times of every order of magnitude.
std::vector<double> telling_times(const FlowState& state, const std::vector<Mouth>& mouths) {
  std::vector<double> times{0};
  for (const Mouth& mouth : mouths) {
    if (mouth.velocity == nullptr || !mouth.velocity->depends_on_time()) continue;
    times.push_back(time_of_peak(*mouth.velocity, Scope::of(state.grid.geometry(), mouth.face,
                                                            {0, state.last_foreseen_time()})));
  }
  for (int power = 1; power <= 8 && times.size() > 1; ++power)
    times.push_back(std::pow(7.3, power) * state.units.time_step);
  std::ranges::sort(times);
  return times;
}

/// The first region without a vent whose flows do not balance at `time`. Each region's sums meet on
/// the rank of its first cell.
Account first_imbalance(const Grid& grid, const std::vector<Mouth>& mouths, double time) {
  std::map<std::int64_t, Account> accounts;
  for (const Mouth& mouth : mouths) {
    if (mouth.velocity == nullptr || mouth.cells.empty()) {
      for (const std::int64_t region : mouth.regions)
        accounts[region].add({.region = region, .has_vent = true});
      continue;
    }
    const auto speeds = speeds_at(grid, mouth, time);
    for (std::size_t i = 0; i < speeds.size(); ++i) {
      if (speeds[i] == 0) continue;
      accounts[mouth.regions[i]].add({.region = mouth.regions[i],
                                      .net = is_upper(mouth.face) ? -speeds[i] : speeds[i],
                                      .gross = std::abs(speeds[i]),
                                      .faces = 1U << static_cast<unsigned>(mouth.face)});
    }
  }
  std::vector<int> owners;
  std::vector<Account> parts;
  for (const auto& [region, account] : std::exchange(accounts, {})) {
    owners.push_back(grid.owner_of(grid.domain().cell(region)));
    parts.push_back(account);
  }
  grid.comm().alltoall_crs(owners, parts, parts);
  double gross = 0;
  for (const Account& part : parts) {
    accounts[part.region].add(part);
    gross += part.gross;
  }
  const double negligible = negligible_flow * grid.comm().allreduce(gross, op::sum);
  const auto own = std::ranges::find_if(accounts, [&](const auto& entry) {
    const Account& account = entry.second;
    return !account.has_vent &&
           std::abs(account.net) > std::max(most_imbalance * account.gross, negligible);
  });
  return std::ranges::min(grid.comm().allgather(own != accounts.end() ? own->second : Account{}),
                          {}, &Account::region);
}

[[noreturn]] void refuse(const Grid& grid, const Account& account, double time, bool has_vents) {
  const auto face = static_cast<Face>(std::countr_zero(account.faces));
  const Geometry& geometry = grid.geometry();
  const double area = geometry.cell_volume() / geometry.spacing.x;
  const double in = (account.gross + account.net) / 2 * area;
  const double out = (account.gross - account.net) / 2 * area;
  const std::string when = time > 0 ? fmt::format(" at t = {:.3g} s", time) : "";
  const char* way = account.net > 0 ? "out" : "in";
  const std::string fault =
      std::min(in, out) > most_imbalance * std::max(in, out)
          ? fmt::format(
                "the openings bring in {:.4g} m^3/s and take out {:.4g} m^3/s{}, and the "
                "difference has no way {}",
                in, out, when, way)
          : fmt::format("the {:.4g} m^3/s that {} through {}{} have no way {}", std::max(in, out),
                        account.net > 0 ? "enter" : "leave", name_of(face), when, way);
  const std::string remedy =
      has_vents
          ? fmt::format(
                "obstacles cut the fluid at {} off from every pressure opening; open a "
                "path at least a cell wide, leave a layer of fluid along {}, or give it a "
                "pressure instead of a velocity",
                describe_place(geometry.center(grid.domain().cell(account.region)),
                               grid.dimension()),
                name_of(face))
          : fmt::format("the fluid is incompressible, so make the {}let PressureOpening{{0}}", way);
  throw InputError(fault + ": " + remedy, face_setting(face));
}

}  // namespace

void check_inflow(const FlowState& state, const ObstacleMap& obstacles) {
  const Grid& grid = state.grid;
  const FlowProblem& problem = state.problem;
  if (std::ranges::none_of(problem.boundaries, [&](const auto& entry) {
        return problem.is_open(entry.first) && velocity_of(entry.second) != nullptr;
      }))
    return;
  const FluidRegions regions(grid, problem, obstacles);
  std::vector<Mouth> mouths;
  bool has_vents = false;
  for (const auto& [face, boundary] : problem.boundaries) {
    if (!problem.is_open(face)) continue;
    Mouth& mouth = mouths.emplace_back(find_mouth(face, boundary, obstacles, regions));
    if (state.inlets.contains(face)) mouth.profile = &state.inlets.at(face);
    has_vents = has_vents || mouth.velocity == nullptr;
    if (mouth.velocity == nullptr || grid.comm().allreduce(mouth.cells.size(), op::max) > 0)
      continue;
    obstacles.refuse_closed(face);
  }
  for (const double time : telling_times(state, mouths)) {
    const Account account = first_imbalance(grid, mouths, time);
    if (account.region == no_region) continue;
    for (const Mouth& mouth : mouths) {
      if (grid.comm().allreduce(mouth.cells.size(), op::max) == 0)
        obstacles.refuse_closed(mouth.face);
    }
    refuse(grid, account, time, has_vents);
  }
}

}  // namespace cartwright::detail
