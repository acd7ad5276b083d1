#pragma once

#include <cartwright/detail/device_list.hpp>

#include "boundary.hpp"
#include "insulated_faces.hpp"
#include "void_values.hpp"

namespace cartwright::detail {

/// The voids' surfaces for kernels. A site is a cell that has patches.
struct VoidCells {
  /// A Patch, and where its values are.
  struct Link {
    Cell cell;
    int values;
    double area;
    double resistance;
    Triple<float> facing;  // the squares of the normal
    std::int16_t surface;
    std::int16_t solid;
    std::int16_t resisting;
    std::int8_t axis;  // along which it faces most
    std::uint8_t last_slot;
    bool is_telling;  // a tiny patch may have a wrong normal, and so a wrong temperature
  };

  DeviceList<Link> links;
  DeviceList<int> starts;  // of each site's, and the end
  DeviceList<SurfaceValues> all_values;
  SurfaceLaw law;
  double cell_volume;
  bool radiate = false;  // any of them

  [[nodiscard]] KOKKOS_INLINE_FUNCTION Cell cell_of(int site) const {
    return links(starts(site)).cell;
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION const SurfaceValues& values_of(const Link& link,
                                                                      std::int64_t step) const {
    return all_values(link.values + (step & link.last_slot));
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION SurfaceExchange exchange_of(const Link& link,
                                                                   double temperature,
                                                                   std::int64_t step) const {
    return law.exchange(link.resistance, link.resisting, link.axis, values_of(link, step),
                        temperature);
  }

  [[nodiscard]] KOKKOS_INLINE_FUNCTION double on_surface(const Link& link, double temperature,
                                                         std::int64_t step) const {
    const SurfaceValues& on = values_of(link, step);
    return on.coefficient == HUGE_VAL
               ? on.ambient
               : exchange_of(link, temperature, step).on_surface(temperature);
  }

  /// Of all of a site's patches, for the cell's volume. The flux is all that enters at that
  /// temperature.
  [[nodiscard, gnu::noinline]] KOKKOS_INLINE_FUNCTION SurfaceExchange
  exchange_at(int site, double temperature, std::int64_t step) const {
    SurfaceExchange sum{0, temperature, 0};
    for (int i = starts(site); i < starts(site + 1); ++i) {
      const SurfaceExchange own = exchange_of(links(i), temperature, step);
      sum.conductance += links(i).area / cell_volume * own.conductance;
      sum.flux += links(i).area / cell_volume * own.inflow(temperature);
    }
    return sum;
  }
};

/// The surfaces of all voids.
class Voids final : public Boundary {
 public:
  Voids(const Medium& medium, const SurfaceLaw& law);

  [[nodiscard]] const VoidCells& cells() const { return cells_; }

  /// Whether all of them are insulated, or touch no solid.
  [[nodiscard]] bool pass_no_heat() const;

  /// The sites from `first` up to `end` along x in a row. Local.
  [[nodiscard]] std::pair<int, int> sites_in(Cell first, int end) const;

  /// Each cell's site plus 1, or 0.
  [[nodiscard]] Field<int> number_sites() const;

  // By the void's index among the materials.

  [[nodiscard]] double area_of(int material) const { return areas_.at(material); }
  [[nodiscard]] const SurfaceFormulas& condition_of(int material) const {
    return values_.at(material).formulas();
  }
  [[nodiscard]] double heat_flow_of(int material, const Field<double>& at,
                                    const Field<double>* change, std::int64_t step) const;

  /// The place of a patch whose surface has this temperature. There must be one.
  [[nodiscard]] Bounds place_with(int material, double temperature, const Field<double>& at,
                                  std::int64_t step) const;

  [[nodiscard]] std::vector<Acting> formulas(Interval span) const override;
  [[nodiscard]] bool changes() const override;
  [[nodiscard]] bool conductance_changes() const override;
  [[nodiscard]] int steps_at_once() const override;
  void set_spans(std::int64_t first_step, std::span<const Interval> spans) override;
  void set_explicit_steps(std::int64_t first_step, std::vector<Interval> spans) override {
    set_spans(first_step, spans);
  }

  /// They were checked as they were set.
  void check_values(std::int64_t /*step*/) const override {}

  void add_conductance(int axis, const Field<double>& to, const Field<double>& at,
                       std::int64_t step) const override;
  void add_inflow(const Field<double>& to, const Field<double>& at,
                  std::int64_t step) const override;
  [[nodiscard]] HeatFlow heat_flow(const Field<double>& at, const Field<double>* change,
                                   std::int64_t step) const override;
  [[nodiscard]] double drain(const Field<double>& at, const Field<double>* change,
                             std::int64_t step) const override;
  [[nodiscard]] Influence influence(std::int64_t step) const override;
  void widen(const Extremes& extremes, const Field<double>& at, std::int64_t step) const override;

 private:
  void list_patches(const std::vector<Patch>& patches, std::vector<double> largest);
  void send_values(int material) const;

  Grid grid_;
  const Arrangement& arrangement_;
  InsulatedFaces insulated_;
  std::map<int, VoidValues> values_;
  std::map<int, int> first_values_;
  std::map<int, double> areas_;
  std::vector<Bounds> places_;  // of the patches
  std::vector<Cell> sites_;
  std::vector<int> first_sites_;  // of each owned row, and the end
  VoidCells cells_;
};

}  // namespace cartwright::detail
