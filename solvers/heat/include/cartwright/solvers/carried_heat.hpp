#pragma once

#include <cartwright/solvers/heat.hpp>

// Heat that a fluid carries, and that it and the solids in it conduct.

namespace cartwright {
namespace detail {
struct CarriedState;
}

/// A face of the domain that the fluid crosses. It leaves with its own temperature.
struct HeatOpening {
  /// Of the fluid that enters; by default the initial one.
  std::optional<Expression> temperature = {};
  bool conducts = false;  ///< whether the face has that temperature, and so conducts heat too
};

/// What CarriedHeat solves.
struct CarriedHeatProblem {
  /// Its first material is the fluid, which has no source. It must be linear, and have no wall at
  /// an opening.
  HeatProblem conduction;
  std::map<Face, HeatOpening> openings = {};  ///< they act on the fluid alone
  /// For a steady state: the solids store next to no heat, so nothing waits for them to warm up.
  bool hurries_solids = false;
};

/// Where the fluid can go from one cell. Both cells of a face must agree.
struct Passages {
  static constexpr unsigned fluid = 1U << 6U;  ///< a flag of `open`, for a cell that holds fluid

  std::uint8_t open = 0;    ///< a bit for each Face that the fluid crosses
  std::uint8_t sealed = 0;  ///< the same for each that a thin insulator closes to conduction
};

/// Finite volumes on the heat solver's materials. The fluid takes explicit steps, with a limiter
/// that keeps all temperatures within their bounds. The solids take far fewer, implicit ones. The
/// heat balances to rounding even if the velocity is not quite free of divergence. All calls are
/// collective, and give the same bits on any number of ranks.
class CarriedHeat {
 public:
  /// `grid` may have any stencil. `passages` are those of its owned cells, x fastest.
  CarriedHeat(const Grid& grid, const CarriedHeatProblem& problem,
              const std::vector<Passages>& passages);
  CarriedHeat(CarriedHeat&&) noexcept;             ///< It can be moved, but not copied.
  CarriedHeat& operator=(CarriedHeat&&) noexcept;  ///< Takes over the other one.
  ~CarriedHeat();                                  ///< Frees the fields that nothing else holds.

  /// The memory of the fields on the fullest rank. Local.
  static double bytes_per_rank(const Grid& grid, const HeatProblem& problem);

  /// Write it before each `advance`, in m/s: at the centers of the fluid cells, NaN in the others
  /// and, in the ghost beyond an opening, the mean across that face. Local.
  [[nodiscard]] const Field<float>& velocity() const;

  /// Goes on to the time `end` with that velocity. The solids may lag behind, unless it `settles`
  /// them. Returns false, and does nothing, if the fluid would cross over a hundred cells.
  [[nodiscard]] bool advance(double end, bool settles);

  /// Remembers the state, for one `go_back`.
  void keep();

  /// Returns to that state.
  void go_back();

  /// Of the present step, in component 0. It is NaN in voids. Local.
  [[nodiscard]] FieldView<double> temperature() const;

  /// The least and the greatest of it.
  [[nodiscard]] Interval extremes() const;

  /// For the results of conduction at present: heat flows, probes and the materials' states.
  [[nodiscard]] const HeatSolver& conduction() const;

  /// The mean temperature at an opening, weighed by the flow. Without any, the plain mean.
  [[nodiscard]] double bulk_temperature(Face face) const;

  /// J in the fluid and the solids, above the temperature 0.
  [[nodiscard]] double stored_heat() const;

  /// What the surfaces and the sources do at the time 0.
  struct Surroundings {
    Interval temperatures;  ///< that they set
    double conductance;     ///< W/K to those
    double net_flow;        ///< W that enter whatever the temperature, if there is no conductance
    double gross_flow;      ///< the sum of that flow's magnitudes
    double capacity;        ///< J/K of the fluid and the solids
  };

  /// As they were found at the start. Local.
  [[nodiscard]] const Surroundings& surroundings() const;

  /// What a checkpoint must hold. Local.
  [[nodiscard]] std::vector<AnyField> fields() const;

  /// Adds the rest to `values`, under the names "carried.*". Local.
  void store(CheckpointValues& values) const;

  /// Goes on from a checkpoint, once its fields have been read.
  void restore(const CheckpointValues& values);

  /// Goes on from `time`, with the temperatures that `given` has where there is fluid.
  void restart_from(const Field<double>& given, double time);

 private:
  std::unique_ptr<detail::CarriedState> state_;
};

}  // namespace cartwright
