#include <cartwright/solvers/multigrid.hpp>

#include "aggregates/aggregates.hpp"
#include "chebyshev.hpp"
#include "misfits.hpp"
#include "transfer.hpp"

#include <algorithm>
#include <cmath>

namespace cartwright {
namespace {

using detail::LevelShape;
using detail::LevelTransfer;
using detail::most_misfits;
using detail::Vector;
using Term = GridMatrix::Term;

void add_to_diagonal(const Vector& diagonal, int axis, const Vector& faces, const Vector& walls) {
  sweep(
      diagonal,
      KOKKOS_LAMBDA(double sum, Near<double> face, double wall) {
        return sum + face() + face.along(axis, 1) + wall;
      },
      pointwise(diagonal), faces, pointwise(walls));
}

/// A lone cell that nothing drains has a diagonal of zero.
void invert(const Vector& diagonal) {
  sweep(diagonal, KOKKOS_LAMBDA(double sum) { return sum > 0 ? 1 / sum : 0; }, pointwise(diagonal));
}

Stage relax_from_zero(const Multigrid::Vectors& vectors, double weight) {
  return stage(
      vectors.solution, KOKKOS_LAMBDA(double b, double inverse) { return weight * inverse * b; },
      pointwise(vectors.right_side), pointwise(vectors.inverse_diagonal));
}

}  // namespace

struct Multigrid::Level {
  Vectors vectors;
  std::optional<StoredMatrix> matrix = {};     // on all but the finest
  std::optional<LevelTransfer> transfer = {};  // on all but the coarsest
};

Multigrid::Vectors::Vectors(const Grid& grid)
    : right_side("residual", grid),
      solution("correction", grid),
      scratch("scratch", grid),
      inverse_diagonal("inverse diagonal", grid) {
  for (const Vector& vector : {solution, scratch}) detail::skip_agreement(vector);
}

Multigrid::Multigrid(const Grid& grid) : levels_{{Vectors(grid)}} {
  const std::vector<LevelShape> shapes = detail::plan_levels(grid);
  for (std::size_t level = 0; level < levels_.size() && level + 1 < shapes.size(); ++level) {
    const Grid fine = levels_[level].vectors.solution.grid();
    if (const std::optional<Grid> coarse = make_coarse_grid(fine, shapes[level + 1]))
      levels_.push_back({Vectors(*coarse), StoredMatrix(*coarse)});
    levels_[level].transfer.emplace(fine, shapes[level], shapes[level + 1],
                                    below(level, &Vectors::solution));
  }
}

Multigrid::~Multigrid() = default;

const Multigrid::Vectors& Multigrid::finest() const { return levels_.front().vectors; }

double Multigrid::bytes_per_rank(const Grid& grid) {
  constexpr int vectors = 4;
  constexpr int windows = 2;
  double bytes = vectors * Vector::bytes_per_rank(grid);
  const std::vector<LevelShape> shapes = detail::plan_levels(grid);
  for (const LevelShape& shape : std::span(shapes).subspan(1)) {
    double cells = 1;
    for (int axis = 0; axis < grid.dimension(); ++axis) cells *= shape.thickest(axis) + 2;
    bytes +=
        cells * sizeof(double) * (vectors + windows + StoredMatrix::components(grid.dimension()));
  }
  return bytes;
}

const GridMatrix& Multigrid::matrix_of(std::size_t level) const {
  const std::optional<StoredMatrix>& coarse = levels_[level].matrix;
  return coarse ? static_cast<const GridMatrix&>(*coarse) : *finest_matrix_;
}

std::optional<Vector> Multigrid::below(std::size_t level, Vector Vectors::* which) const {
  if (level + 1 == levels_.size()) return std::nullopt;
  return levels_[level + 1].vectors.*which;
}

void Multigrid::set_matrix(const GridMatrix& matrix, bool is_floating) {
  is_floating_ = is_floating;
  finest_matrix_ = &matrix;
  std::int64_t misfits = 0;
  for (std::size_t level = 0; level < levels_.size() && misfits <= most_misfits; ++level)
    derive_from(level, misfits);
  const Grid& grid = finest().solution.grid();
  // The first rank takes part in all levels.
  if (grid.comm().allreduce(misfits, op::max) <= most_misfits) {
    aggregates_.reset();
  } else {
    if (!aggregates_) aggregates_ = std::make_unique<detail::Aggregates>(grid);
    aggregates_->set_matrix(matrix, finest().scratch, finest().solution);
  }
  matrix.impose_walls(finest().solution);
}

/// Finds a level's diagonal and the next level's terms, unless the `misfits` so far rule that out.
void Multigrid::derive_from(std::size_t level, std::int64_t& misfits) const {
  const std::optional<LevelTransfer>& transfer = levels_[level].transfer;
  const GridMatrix& matrix = matrix_of(level);
  const Vector& faces = levels_[level].vectors.scratch;
  const Vector& walls = levels_[level].vectors.solution;
  const Vector& diagonal = levels_[level].vectors.inverse_diagonal;
  const std::optional<Vector> sums = below(level, &Vectors::scratch);
  const StoredMatrix* coarse = sums ? &*levels_[level + 1].matrix : nullptr;
  const auto pass_down = [&](Term term, const Vector& values) {
    if (transfer) transfer->restrict_to(sums, values);
    if (sums) coarse->set(term, *sums);
  };

  faces.set_boundary(GhostValue{0.0});
  matrix.write({Term::Kind::storage}, diagonal);
  pass_down({Term::Kind::storage}, diagonal);
  for (int axis = 0; axis < diagonal.grid().dimension(); ++axis) {
    matrix.write({Term::Kind::lower_face, axis}, faces);
    if (coarsening_ == Coarsening::automatic && misfits <= most_misfits && transfer &&
        transfer->halves(axis))
      misfits += detail::count_misfits(matrix, axis, faces, walls);
    matrix.write({Term::Kind::walls, axis}, walls);
    add_to_diagonal(diagonal, axis, faces, walls);
    if (misfits > most_misfits) continue;
    if (transfer) transfer->lengthen(axis, faces, walls);
    pass_down({Term::Kind::lower_face, axis}, faces);
    pass_down({Term::Kind::walls, axis}, walls);
  }
  invert(diagonal);
}

/// The stages before the coarser levels share one pass over memory, and so do those after them.
void Multigrid::cycle_from(std::size_t level) const {
  constexpr double most_steps = 24;
  const double steps = aggregates_ ? detail::Aggregates::smoothing_steps
                                   : smoothing_.steps * std::pow(smoothing_.growth, level);
  const std::vector weights =
      detail::smoothing_weights(static_cast<int>(std::lround(std::clamp(steps, 1.0, most_steps))));
  const Vectors& own = levels_[level].vectors;
  const std::optional<LevelTransfer>& transfer = levels_[level].transfer;
  if (!transfer) return iterate(1, relax_from_zero(own, is_floating_ ? 0 : 1));  // one cell

  const GridMatrix& matrix = matrix_of(level).for_smoothing();
  const auto relax = [&](int step) {
    return matrix.jacobi(own.solution, own.right_side, own.inverse_diagonal, weights[step])
        .keeping(own.scratch);
  };
  Stages later;
  for (int step = 1; step < std::ssize(weights); ++step) later.push_back(relax(step));
  iterate(1, relax_from_zero(own, weights[0]), later,
          matrix.difference(own.scratch, own.right_side, own.solution));
  if (aggregates_)
    return iterate(1, aggregates_->correcting(own.solution, own.scratch), relax(0), later);
  transfer->restrict_to(below(level, &Vectors::right_side), own.scratch);
  if (level + 1 < levels_.size()) cycle_from(level + 1);
  iterate(1, transfer->adding(below(level, &Vectors::solution), own.solution), relax(0), later);
}

}  // namespace cartwright
