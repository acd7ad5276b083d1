#include "change_solver.hpp"

#include "bodies.hpp"

#include <algorithm>

namespace cartwright::detail {
namespace {

bool stores_its_terms(const HeatProblem& problem) {
  return !problem.is_linear() || has_active_voids(problem.materials);
}

}  // namespace

ChangeSolver::ChangeSolver(const HeatState& state)
    : ConjugateGradients(state.grid),
      state_(state),
      heat_matrix_(state, /*rate=*/-1, state.temperature) {
  if (stores_its_terms(state.problem)) stored_.emplace(state.grid);
  if (const Enthalpy* varying = state.varying_conduction()) tangent_.emplace(state, *varying);
}

double ChangeSolver::bytes_per_rank(const Grid& grid, const HeatProblem& problem) {
  const auto varies = [](const Material& each) { return has_varying_conductivity(each); };
  const auto solids = std::ranges::count_if(
      problem.materials, [](const Material& each) { return !each.void_surface; });
  const int terms = stores_its_terms(problem) ? StoredMatrix::components(grid.dimension()) : 0;
  return ConjugateGradients::bytes_per_rank(grid) + terms * Vector::bytes_per_rank(grid) +
         (std::ranges::any_of(problem.materials, varies) ? Tangent::bytes_per_rank(grid, solids > 1)
                                                         : 0);
}

const GridMatrix& ChangeSolver::matrix() const {
  return stored_ ? static_cast<const GridMatrix&>(*stored_) : heat_matrix_;
}

ChangeSolver::Result ChangeSolver::find(const Vector& change, double tolerance,
                                        const std::function<void()>& on_iteration) {
  const Result result = tangent_ ? tangent_->solve(*this, matrix(), change, tolerance, on_iteration)
                                 : solve(change, tolerance, on_iteration);
  state_.medium.clear_voids(change);
  return result;
}

void ChangeSolver::add_level(const Vector& change, double watts) const {
  if (tangent_ && tangent_->is_symmetric()) {
    combine(change, 1, watts / heat_matrix_.drain(&tangent_->slopes()), tangent_->slopes());
  } else {
    add_constant(change, watts / leak_);
  }
  state_.medium.clear_voids(change);
}

void ChangeSolver::keep_heat(const Vector& change, const FloatingBodies& bodies) const {
  if (bodies.count() == 0) return;
  std::vector<double> means = bodies.means(change, FloatingBodies::Weight::capacity);
  if (!tangent_ || !tangent_->is_symmetric()) return bodies.add(change, -1, means);
  std::ranges::transform(means, bodies.means(tangent_->slopes(), FloatingBodies::Weight::capacity),
                         means.begin(), std::divides());
  fill(spare(), 0.0);
  bodies.add(spare(), 1, means);
  multiply(spare(), tangent_->slopes());
  combine(change, 1, -1, spare());
}

void ChangeSolver::set_up(double rate, const Vector& at, const Vector* uptake) {
  heat_matrix_ = HeatMatrix(state_, rate, at, uptake);
  leak_ = heat_matrix_.drain(nullptr);
  if (tangent_) tangent_->set_up(at);
  if (stored_) {
    using Kind = GridMatrix::Term::Kind;
    std::vector<GridMatrix::Term> terms{{Kind::storage}};
    for (int axis = 0; axis < state_.grid.dimension(); ++axis)
      terms.insert(terms.end(), {{Kind::lower_face, axis}, {Kind::walls, axis}});
    for (const GridMatrix::Term term : terms) {
      heat_matrix_.write(term, spare());
      if (tangent_) tangent_->scale(term, spare());
      stored_->set(term, spare());
    }
  }
  const Geometry& geometry = state_.grid.geometry();
  const double volume = geometry.cell_volume() * static_cast<double>(state_.grid.domain().size());
  // W/K from one end of the domain to the other, the longest way and in the poorest material.
  const double weakest =
      state_.medium.conductivities().low * volume / std::pow(domain_of(geometry).longest_side(), 2);
  set_matrix(matrix(), leak_ <= 1e-9 * weakest);
}

}  // namespace cartwright::detail
