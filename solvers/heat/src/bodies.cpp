#include "bodies.hpp"

#include <cartwright/detail/device_list.hpp>

#include "terms/site_sums.hpp"

#include <fmt/format.h>

#include <numeric>

namespace cartwright::detail {
namespace {

// A label is the index of a body's first cell that is known so far, or one of these.
constexpr double tied = -1;
constexpr double no_solid = -2;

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
  const Vector warm("warm", state.grid);
  fill(warm, 1000.0);
  return warm;
}

std::vector<double> first_labels(const HeatState& state, const Vector& scratch) {
  const Vector warm = warm_field(state);
  fill(scratch, 0.0);
  for (int axis = 0; axis < state.grid.dimension(); ++axis) {
    for (const Boundary* each : state.boundaries)
      each->add_conductance(axis, scratch, warm, state.step());
  }
  const CellCapacity capacity = state.medium.capacity();
  const FieldView<double> conductance = scratch.view();
  const Box domain = state.grid.domain();
  return host_values<double>(
      state.grid.owned(), KOKKOS_LAMBDA(Cell cell) {
        if (!capacity.has_solid(cell)) return double{no_solid};
        return conductance(cell) > 0 ? double{tied} : static_cast<double>(index_in(domain, cell));
      });
}

/// For each owned cell, the first one that links within this rank's block connect it to.
std::vector<std::int64_t> local_roots(const HeatState& state) {
  const Box owned = state.grid.owned();
  const int dimension = state.grid.dimension();
  const FaceConductance faces = state.medium.faces();
  const std::vector<std::uint8_t> links = host_values<std::uint8_t>(
      owned, KOKKOS_LAMBDA(Cell cell) {
        unsigned bits = 0;
        for (int axis = 0; axis < dimension; ++axis)
          bits |= cell[axis] > owned.begin[axis] && faces(cell, axis) > 0 ? 1U << axis : 0;
        return static_cast<std::uint8_t>(bits);
      });
  std::vector<std::int64_t> roots(links.size());
  std::iota(roots.begin(), roots.end(), 0);
  const auto root_of = [&](std::int64_t i) {
    while (roots[i] != i) i = roots[i] = roots[roots[i]];
    return i;
  };
  const std::array<std::int64_t, 3> strides{1, owned.extent(0),
                                            std::int64_t{owned.extent(0)} * owned.extent(1)};
  for (std::int64_t i = 0; i < std::ssize(links); ++i) {
    for (int axis = 0; axis < dimension; ++axis) {
      if ((links[i] >> axis & 1U) == 0) continue;
      const auto [low, high] = std::minmax({root_of(i), root_of(i - strides[axis])});
      roots[high] = low;
    }
  }
  for (std::int64_t& root : roots) root = roots[root];
  return roots;
}

std::vector<double> least_of_linked(const HeatState& state, const Vector& labels) {
  exchange_halo(labels);
  const int dimension = state.grid.dimension();
  const FaceConductance faces = state.medium.faces();
  const FieldView<double> label = labels.view();
  return host_values<double>(
      state.grid.owned(), KOKKOS_LAMBDA(Cell cell) {
        double least = label(cell);
        for (int axis = 0; axis < dimension; ++axis) {
          const Cell above = next_to(cell, axis, 1);
          if (faces(cell, axis) > 0) least = std::fmin(least, label(next_to(cell, axis, -1)));
          if (faces(above, axis) > 0) least = std::fmin(least, label(above));
        }
        return least;
      });
}

struct Weighted {
  OptionalView field;
  CellCapacity capacity;
  bool by_capacity;

  KOKKOS_INLINE_FUNCTION double operator()(Cell cell) const {
    return (by_capacity ? capacity(cell) : 1) * field(cell);
  }
};

std::vector<int> numbers_on_host(const Field<int>& numbers) {
  const FieldView<int> view = numbers.view();
  return host_values<int>(numbers.grid().owned(), KOKKOS_LAMBDA(Cell cell) { return view(cell); });
}

}  // namespace

FloatingBodies::FloatingBodies(const HeatState& state) : state_(state) {
  if (state.voids) {
    find_among_voids();
  } else {
    const Vector at = state.is_linear ? state.temperature : warm_field(state);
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
  const Vector field("labels", grid);
  std::vector<double> labels = first_labels(state_, field);
  const std::vector<std::int64_t> roots = local_roots(state_);
  while (true) {
    for (std::size_t i = 0; i < labels.size(); ++i)
      labels[roots[i]] = std::min(labels[roots[i]], labels[i]);
    for (std::size_t i = 0; i < labels.size(); ++i) labels[i] = labels[roots[i]];
    if (comm.allreduce(std::ranges::max(labels), op::max) < 0) return;
    copy_from_host(field, grid.owned(), labels);
    std::vector<double> least = least_of_linked(state_, field);
    if (!comm.allreduce(least != labels, op::logical_or)) break;
    labels = std::move(least);
  }

  std::vector<std::int64_t> own;
  for (std::int64_t i = 0; i < std::ssize(labels); ++i) {
    const std::int64_t index = index_in(grid.domain(), grid.owned().cell(i));
    if (labels[i] == static_cast<double>(index)) own.push_back(index);
  }
  std::vector<std::int64_t> counts(comm.size());
  counts[comm.rank()] = std::ssize(own);
  comm.allreduce(counts, counts, op::sum);
  firsts_.resize(std::reduce(counts.begin(), counts.end()));
  std::ranges::copy(own,
                    firsts_.begin() + std::reduce(counts.begin(), counts.begin() + comm.rank()));
  comm.allreduce(firsts_, firsts_, op::sum);
  std::ranges::sort(firsts_);

  std::vector<int> numbers(labels.size(), -1);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (labels[i] < 0) continue;
    numbers[i] = static_cast<int>(std::ranges::lower_bound(firsts_, std::llround(labels[i])) -
                                  firsts_.begin());
  }
  copy_from_host(numbers_.emplace("bodies", grid), grid.owned(), numbers);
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

  const std::vector<double> values = host_values<double>(grid.owned(), weighted);
  const std::vector<int> numbers = numbers_on_host(*numbers_);
  std::vector<ExactSum> exact(count());
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (numbers[i] >= 0) exact[numbers[i]].add(values[i]);
  }
  std::vector<double> all;
  all.reserve(exact.size());
  for (const ExactSum& sum : exact)
    all.push_back(volume * grid.comm().allreduce(sum, op::sum).value());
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
  const ByBody amount = by_body(numbers_, amounts);
  sweep(
      to, KOKKOS_LAMBDA(Near<double> x) { return x() + factor * amount(x.cell()); }, pointwise(to));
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
