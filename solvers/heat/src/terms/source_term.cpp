#include "source_term.hpp"

#include "materials/cell_lists.hpp"

namespace cartwright::detail {
namespace {

/// By material, the share of a formula's integral over a cell. Nothing if the shares of the volume
/// stand for them, as they do where the formula is smooth.
std::optional<std::map<int, double>> shares_of(const Expression& formula, Cell cell,
                                               const Arrangement& arrangement) {
  const Bounds box = CellScene::core_of(arrangement.bounds_of_cells(box_of(cell)));
  const std::optional<Interval> span = first_span_on(formula, box, std::nullopt);
  if (!span || formula.range({box.min, box.max, *span}).width() == 0) return std::nullopt;
  SurfaceParts switches;
  formula.add_surfaces({box.min, box.max, *span}, 1, switches);
  if (switches.slant == Point{} && std::ranges::all_of(switches.cuts, &std::vector<double>::empty))
    return std::nullopt;

  std::map<int, double> shares;
  double net = 0;
  double gross = 0;
  for (const Piece& piece : arrangement.pieces_of(arrangement.analyze(cell))) {
    const Bounds core = CellScene::core_of(piece.box);
    const Interval range = formula.range({core.min, core.max, *span});
    const double heat =
        piece.share * (range.width() == 0 ? range.low : formula.mean({core.min, core.max, *span}));
    shares[piece.material] += heat;
    net += heat;
    gross += std::abs(heat);
  }
  if (!(std::abs(net) > 0.1 * gross)) return std::nullopt;
  for (auto& [material, share] : shares) share /= net;
  return shares;
}

/// The medium's parts, with those shares.
std::vector<Sample> weighted_parts(const Heating& heating, const Medium& medium) {
  std::vector<Sample> parts = medium.cut_cells().parts;
  std::erase_if(parts, [&](const Sample& part) {
    return heating.material.value_or(part.material) != part.material;
  });
  const Geometry& geometry = medium.grid().geometry();
  if (!heating.formula.depends_on_place() || arrival_of(heating.formula, geometry)) return parts;
  std::vector<Cell> cells;
  cells.reserve(parts.size());
  for (const Sample& part : parts) cells.push_back(part.cell);
  sort_uniquely(cells);
  auto shares = on_host_threads(
      cells, [&](Cell cell) { return shares_of(heating.formula, cell, medium.arrangement()); });
  for (Sample& part : parts) {
    auto& own = shares[std::ranges::lower_bound(cells, part.cell, comes_before) - cells.begin()];
    if (own) part.share = (*own)[part.material];
  }
  return parts;
}

double power_in(int material, const Medium& medium, const GridExpression::Kernel& mean,
                const Kokkos::View<CellValue<double>*>& parts) {
  const Hosts hosts = medium.hosts();
  const Communicator& comm = medium.grid().comm();
  const auto in_whole_cell = KOKKOS_LAMBDA(Cell cell) {
    return hosts(cell) == material && !hosts.is_cut(cell) ? mean(cell) : 0;
  };
  const auto in_part = KOKKOS_LAMBDA(Cell i) { return parts(i.x).value * mean(parts(i.x).cell); };
  return medium.grid().geometry().cell_volume() *
         (reduce_cells(op::sum, comm, medium.extent_of(material), in_whole_cell) +
          reduce_cells(op::sum, comm, indices_of(parts), in_part));
}

}  // namespace

SourceTerm::SourceTerm(const Heating& heating, const Medium& medium, Spills::Drops& drops)
    : medium_(medium),
      material_(medium.is_uniform() ? std::nullopt : heating.material),
      means_(heating.formula, medium.grid(), {}, GridExpression::Values::means),
      spills_(heating, medium, drops) {
  std::vector<std::vector<CellValue<double>>> by_material(medium.substances().count());
  std::vector<CellValue<double>> kept;
  for (const Sample& part : weighted_parts(heating, medium)) {
    by_material[part.material].push_back({part.cell, part.share});
    if (kept.empty() || kept.back().cell != part.cell) kept.push_back({part.cell, 0});
    kept.back().value += part.share;
  }
  if (!material_)
    std::erase_if(kept,
                  [](const CellValue<double>& each) { return std::abs(each.value - 1) < 1e-7; });
  for (const auto& parts : by_material)
    in_materials_.push_back(device_list("cartwright::heat::source_parts", parts));
  kept_ = device_list("cartwright::heat::source_parts", kept);
  saved_ = Kokkos::View<double*>("cartwright::heat::source_parts", kept.size());
  is_plain_ =
      medium.grid().comm().allreduce(kept.size(), op::sum) == 0 && !material_ && spills_.are_none();
}

void SourceTerm::write(const Field<double>& field, Interval span) {
  span_ = span;
  spills_.fill(field, means_, span, [&] { confine(field); });
}

void SourceTerm::confine(const Field<double>& field) const {
  const Kokkos::View<CellValue<double>*> kept = kept_;
  const Kokkos::View<double*> saved = saved_;
  const FieldView<double> values = field.view();
  for_each_item(
      "cartwright::heat::confine", kept,
      KOKKOS_LAMBDA(std::int64_t i) { saved(i) = kept(i).value * values(kept(i).cell); });
  if (material_) {
    const int material = *material_;
    const Hosts hosts = medium_.hosts();
    for_each_cell(
        "cartwright::heat::confine", field.grid().owned(), KOKKOS_LAMBDA(Cell cell) {
          values(cell) = hosts(cell) == material && !hosts.is_cut(cell) ? values(cell) : 0;
        });
  } else {
    medium_.clear_voids(field);
  }
  for_each_item(
      "cartwright::heat::confine", kept,
      KOKKOS_LAMBDA(std::int64_t i) { values(kept(i).cell) = saved(i); });
}

std::vector<double> SourceTerm::powers() const {
  std::vector<double> all(in_materials_.size());
  for (int i = 0; i < std::ssize(all); ++i) {
    if (material_.value_or(i) != i || medium_.volume_of(i) == 0) continue;
    all[i] = means_.expression().depends_on_place()
                 ? power_in(i, medium_, means_.kernel(), in_materials_[i])
                 : means_.expression().mean({{}, {}, span_}) * medium_.volume_of(i);
  }
  return all;
}

}  // namespace cartwright::detail
