#include "bodies.hpp"

#include <cartwright/detail/device_list.hpp>

#include "terms/site_sums.hpp"

#include <fmt/format.h>

#include <numeric>

namespace cartwright::detail {
namespace {

// A label is the index of a body's first cell that is known so far, or `no_solid`, or `tied` less
// the index of an Anchor that it touches.
constexpr int no_solid = -1;
constexpr int tied = -2;

/// Surfaces that draw the solids toward one temperature.
struct Anchor {
  double temperature;
  std::vector<const Boundary*> surfaces;
};

/// If anything else moves heat, all surfaces count as one.
std::vector<Anchor> anchors_of(const HeatState& state) {
  std::vector<Anchor> anchors;
  bool is_driven = state.source || state.problem.changes_in_time();
  for (const Boundary* each : state.boundaries) {
    const auto [ambient, heats, cools] = each->influence(state.step());
    is_driven = is_driven || heats || cools || ambient.width() > 0;
    if (ambient == no_values) continue;
    const auto same = std::ranges::find(anchors, ambient.low, &Anchor::temperature);
    (same == anchors.end() ? anchors.emplace_back(Anchor{ambient.low, {}}) : *same)
        .surfaces.push_back(each);
  }
  if (!is_driven) return anchors;
  return {{NAN, {state.boundaries.begin(), state.boundaries.end()}}};
}

/// Each cell's body, and an amount for each body.
struct ByBody {
  bool is_numbered;
  FieldView<int> numbers;
  DeviceList<double> amounts;

  KOKKOS_INLINE_FUNCTION double operator()(Cell cell) const {
    const int body = is_numbered ? numbers(cell) : static_cast<int>(amounts.size()) - 1;
    return body < 0 ? 0 : amounts(body);
  }
};

ByBody by_body(const std::optional<Field<int>>& numbers, const std::vector<double>& amounts) {
  return {numbers.has_value(), numbers ? numbers->view() : FieldView<int>(),
          device_list("cartwright::heat::bodies", amounts)};
}

/// Warm enough for radiation to conduct.
Vector warm_field(const HeatState& state) {
  if (state.is_linear) return state.temperature;
  const Vector warm("warm", state.grid);
  fill(warm, 1000.0);
  return warm;
}

/// The parts of the bodies that links within this rank's block hold together.
struct LocalPieces {
  std::vector<int> of_cells;   // x fastest; or `no_solid`
  std::vector<double> labels;  // of the pieces
};

LocalPieces find_pieces(const HeatState& state) {
  constexpr unsigned is_solid = 8;
  const Box owned = state.grid.owned();
  const int dimension = state.grid.dimension();
  const FaceConductance faces = state.medium.faces();
  const CellCapacity capacity = state.medium.capacity();
  const std::vector<std::uint8_t> links = host_values<std::uint8_t>(
      owned, KOKKOS_LAMBDA(Cell cell) {
        unsigned bits = capacity.has_solid(cell) ? is_solid : 0;
        for (int axis = 0; axis < dimension; ++axis)
          bits |= cell[axis] > owned.begin[axis] && faces(cell, axis) > 0 ? 1U << axis : 0;
        return static_cast<std::uint8_t>(bits);
      });
  // At first, a cell with no link to an earlier one begins a piece of its own.
  LocalPieces pieces{std::vector<int>(links.size(), no_solid), {}};
  std::vector<int> roots;
  std::vector<std::int64_t> firsts;
  const auto root_of = [&](int i) {
    while (roots[i] != i) i = roots[i] = roots[roots[i]];
    return i;
  };
  const std::array<std::int64_t, 3> strides{1, owned.extent(0),
                                            std::int64_t{owned.extent(0)} * owned.extent(1)};
  for (std::int64_t i = 0; i < std::ssize(links); ++i) {
    if ((links[i] & is_solid) == 0) continue;
    int& own = pieces.of_cells[i];
    for (int axis = 0; axis < dimension; ++axis) {
      const int other = (links[i] >> axis & 1U) == 0 ? own : pieces.of_cells[i - strides[axis]];
      if (other == own || other == no_solid) continue;
      const auto [low, high] = std::minmax({root_of(other), root_of(own < 0 ? other : own)});
      own = roots[high] = low;
    }
    if (own >= 0) continue;
    roots.push_back(own = static_cast<int>(roots.size()));
    firsts.push_back(i);
  }
  for (int i = 0; i < std::ssize(roots); ++i) {
    if (roots[i] == i)
      pieces.labels.push_back(
          static_cast<double>(index_in(state.grid.domain(), owned.cell(firsts[i]))));
    roots[i] = roots[i] == i ? static_cast<int>(pieces.labels.size()) - 1 : roots[roots[i]];
  }
  for (int& piece : pieces.of_cells) piece = piece < 0 ? piece : roots[piece];
  return pieces;
}

/// The pieces that touch an anchor, some more than once.
std::vector<int> pieces_on(const Anchor& anchor, const HeatState& state, const LocalPieces& pieces,
                           const Vector& scratch) {
  const Vector at = warm_field(state);
  fill(scratch, 0.0);
  for (int axis = 0; axis < state.grid.dimension(); ++axis) {
    for (const Boundary* each : anchor.surfaces)
      each->add_conductance(axis, scratch, at, state.step());
  }
  const FieldView<double> conductance = scratch.view();
  const std::vector<char> touches = host_values<char>(
      state.grid.owned(),
      KOKKOS_LAMBDA(Cell cell) { return static_cast<char>(conductance(cell) > 0); });
  std::vector<int> found;
  for (std::size_t i = 0; i < touches.size(); ++i) {
    if (touches[i] != 0 && pieces.of_cells[i] >= 0) found.push_back(pieces.of_cells[i]);
  }
  return found;
}

/// Each piece takes the least label of those that it is linked to across the block's faces. Returns
/// whether one has changed on this rank.
bool spread_labels(LocalPieces& pieces, const HeatState& state, const Vector& scratch) {
  const Box owned = state.grid.owned();
  const auto layer_at = [&](int face) {
    const int index = face % 2 == 0 ? owned.begin[face / 2] : owned.end[face / 2] - 1;
    return owned.with_range(face / 2, index, index + 1);
  };
  std::vector<CellValue<double>> outermost;
  for (int face = 0; face < 2 * state.grid.dimension(); ++face) {
    const Box layer = layer_at(face);
    for (std::int64_t i = 0; i < layer.size(); ++i) {
      const int piece = pieces.of_cells[index_in(owned, layer.cell(i))];
      outermost.push_back({layer.cell(i), piece < 0 ? HUGE_VAL : pieces.labels[piece]});
    }
  }
  set_cells(scratch, 0, outermost);
  exchange_halo(scratch);
  const FaceConductance faces = state.medium.faces();
  const FieldView<double> label = scratch.view();
  bool has_changed = false;
  for (int face = 0; face < 2 * state.grid.dimension(); ++face) {
    const Box layer = layer_at(face);
    const std::vector<double> beyond = host_values<double>(
        layer, KOKKOS_LAMBDA(Cell cell) {
          const bool is_linked = faces(next_to(cell, face / 2, face % 2), face / 2) > 0;
          return is_linked ? label(next_to(cell, face / 2, face % 2 * 2 - 1)) : HUGE_VAL;
        });
    for (std::int64_t i = 0; i < layer.size(); ++i) {
      const int piece = pieces.of_cells[index_in(owned, layer.cell(i))];
      if (piece < 0 || !(beyond[i] < pieces.labels[piece])) continue;
      pieces.labels[piece] = beyond[i];
      has_changed = true;
    }
  }
  return has_changed;
}

struct Weighted {
  OptionalView field;
  CellCapacity capacity;
  bool by_capacity;

  KOKKOS_INLINE_FUNCTION double operator()(Cell cell) const {
    return (by_capacity ? capacity(cell) : 1) * field(cell);
  }
};

std::vector<double> values_in(const Kokkos::View<Cell*>& cells, const Weighted& weighted) {
  return host_values<double>(
      indices_of(cells), KOKKOS_LAMBDA(Cell i) { return weighted(cells(i.x)); });
}

void set_tied(const Vector& to, const Field<int>& numbers, const std::vector<double>& of_anchors) {
  const Kokkos::View<double*> temperatures = device_list("cartwright::heat::anchors", of_anchors);
  sweep(
      to,
      KOKKOS_LAMBDA(double own, int number) {
        return number <= tied ? temperatures(tied - number) : own;
      },
      pointwise(to), pointwise(numbers));
}

}  // namespace

FloatingBodies::FloatingBodies(const HeatState& state) : state_(state) {
  if (state.voids) {
    find_among_voids();
  } else {
    const Vector at = warm_field(state);
    double conductance = 0;
    for (const Boundary* each : state.boundaries)
      conductance += each->drain(at, nullptr, state.step());
    if (conductance == 0) firsts_ = {0};
  }
  weights_ = {sums_of(nullptr, Weight::volume), sums_of(nullptr, Weight::capacity)};
}

// Each rank joins its own cells at once, so a label crosses a whole block in each round.
void FloatingBodies::find_among_voids() {
  const Grid& grid = state_.grid;
  const Communicator& comm = grid.comm();
  const Vector scratch("labels", grid);
  LocalPieces pieces = find_pieces(state_);
  const std::vector<double> first_cells = pieces.labels;
  const std::vector<Anchor> anchors = anchors_of(state_);
  std::vector<std::vector<int>> anchored;
  for (const Anchor& anchor : anchors) {
    const auto label = static_cast<double>(tied - std::ssize(anchored));
    for (const int piece : anchored.emplace_back(pieces_on(anchor, state_, pieces, scratch)))
      pieces.labels[piece] = label;
  }
  while (comm.allreduce(spread_labels(pieces, state_, scratch), op::logical_or)) {
  }

  bool is_parted = anchors.size() > 1;
  for (int i = 0; i < std::ssize(anchored); ++i) {
    for (const int piece : anchored[i]) is_parted = is_parted && pieces.labels[piece] == tied - i;
  }
  if (comm.allreduce(is_parted, op::logical_and))
    std::ranges::transform(anchors, std::back_inserter(parted_at_), &Anchor::temperature);

  std::vector<std::int64_t> own;
  for (std::size_t i = 0; i < first_cells.size(); ++i) {
    if (pieces.labels[i] == first_cells[i]) own.push_back(std::llround(first_cells[i]));
  }
  gather_firsts(own);
  if (count() > 0 || !parted_at_.empty()) number_cells(std::move(pieces.of_cells), pieces.labels);
}

void FloatingBodies::gather_firsts(const std::vector<std::int64_t>& own) {
  const Communicator& comm = state_.grid.comm();
  std::vector<std::int64_t> counts(comm.size());
  counts[comm.rank()] = std::ssize(own);
  comm.allreduce(counts, counts, op::sum);
  firsts_.resize(std::reduce(counts.begin(), counts.end()));
  std::ranges::copy(own,
                    firsts_.begin() + std::reduce(counts.begin(), counts.begin() + comm.rank()));
  comm.allreduce(firsts_, firsts_, op::sum);
  std::ranges::sort(firsts_);
}

void FloatingBodies::number_cells(std::vector<int> pieces, const std::vector<double>& labels) {
  std::vector<int> numbers;
  numbers.reserve(labels.size());
  for (const double each : labels) {
    const auto label = static_cast<std::int64_t>(each);
    numbers.push_back(static_cast<int>(
        label < 0 ? label : std::ranges::lower_bound(firsts_, label) - firsts_.begin()));
  }
  const Box owned = state_.grid.owned();
  std::vector<Cell> cells;
  for (std::int64_t i = 0; i < std::ssize(pieces); ++i) {
    if (pieces[i] >= 0) pieces[i] = numbers[pieces[i]];
    if (pieces[i] < 0) continue;
    cells.push_back(owned.cell(i));
    bodies_of_cells_.push_back(pieces[i]);
  }
  cells_ = device_list("cartwright::heat::floating_cells", cells);
  copy_from_host(numbers_.emplace("bodies", state_.grid), owned, pieces);
}

void FloatingBodies::set_parted(const Vector& temperature) const {
  set_tied(temperature, numbers_.value(), parted_at_);
}

std::string FloatingBodies::describe(int body) const {
  if (!state_.voids) return "the domain";
  const Cell cell = state_.grid.domain().cell(firsts_.at(body));
  const MixedCell content = state_.medium.arrangement().analyze(cell);
  const std::string& name = state_.problem.materials[content.host].name;
  return fmt::format("the body of {} at {}",
                     name.empty() ? material_setting(content.host) : "'" + name + "'",
                     describe_place(content.anchor, state_.grid.dimension()));
}

std::vector<double> FloatingBodies::sums_of(const Vector* field, Weight weight) const {
  if (count() == 0) return {};
  const Grid& grid = state_.grid;
  const double volume = grid.geometry().cell_volume();
  const Weighted weighted{{field, 1}, state_.medium.capacity(), weight == Weight::capacity};
  if (!numbers_) return {volume * reduce_cells(op::sum, grid.comm(), grid.owned(), weighted)};

  const std::vector<double> values = values_in(cells_, weighted);
  std::vector<ExactSum> exact(count());
  for (std::size_t i = 0; i < values.size(); ++i) exact[bodies_of_cells_[i]].add(values[i]);
  // An image may have many thousands of bodies, so their sums travel together.
  grid.comm().allreduce(exact, exact, [](ExactSum sum, const ExactSum& more) {
    sum.add(more);
    return sum;
  });
  std::vector<double> all;
  all.reserve(exact.size());
  for (const ExactSum& sum : exact) all.push_back(volume * sum.value());
  return all;
}

std::vector<double> FloatingBodies::sums(const Vector& field, Weight weight) const {
  return sums_of(&field, weight);
}

std::vector<double> FloatingBodies::means(const Vector& field, Weight weight) const {
  std::vector<double> all = sums(field, weight);
  std::ranges::transform(all, weights_[weight == Weight::capacity ? 1 : 0], all.begin(),
                         std::divides());
  return all;
}

void FloatingBodies::add(const Vector& to, double factor,
                         const std::vector<double>& amounts) const {
  if (count() == 0) return;
  if (!numbers_) return add_constant(to, factor * amounts.front());
  const ByBody amount = by_body(numbers_, amounts);
  const DeviceList<Cell> cells = cells_;
  const FieldView<double> sum = to.view();
  for_each_item(
      "cartwright::heat::add_to_bodies", cells,
      KOKKOS_LAMBDA(std::int64_t i) { sum(cells(i)) += factor * amount(cells(i)); });
}

double FloatingBodies::distance(const Vector& a, const Vector& b,
                                const std::vector<double>& offsets) const {
  const ByBody offset = by_body(numbers_, offsets);
  const CellCapacity capacity = state_.medium.capacity();
  return reduce(
      op::max,
      KOKKOS_LAMBDA(Near<double> x, double y) {
        return capacity.has_solid(x.cell()) ? std::fabs(x() - y - offset(x.cell())) : 0;
      },
      pointwise(a), pointwise(b));
}

}  // namespace cartwright::detail
