#include <cartwright/grid/sample.hpp>

#include "grid_state.hpp"
#include "places.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>

namespace cartwright::detail {
namespace {

/// The cells that a rank needs, by their owners.
class Questions {
 public:
  explicit Questions(const Grid& grid) : grid_(grid) {}

  void add(Cell cell) {
    Cell holder = cell;  // a value on an upper wall belongs to the last cell
    for (int axis = 0; axis < 3; ++axis)
      holder[axis] = std::min(cell[axis], grid_.state().domain.end[axis] - 1);
    const int owner = grid_.owner_of(holder);
    if (owner != last_owner_) last_ = &by_owner_[last_owner_ = owner];
    last_->push_back({cell, count_++});
  }

  [[nodiscard]] std::size_t count() const { return count_; }

  /// Writes all components of each cell, in the order in which they were added. Collective.
  void answer(const FieldSource& field, void* values) const {
    std::vector<int> owners;
    std::vector<std::size_t> counts;
    std::vector<Cell> cells;
    cells.reserve(count_);
    for (const auto& [owner, questions] : by_owner_) {
      owners.push_back(owner);
      counts.push_back(questions.size());
      for (const Question& question : questions) cells.push_back(question.cell);
    }
    const Communicator& comm = grid_.comm();
    Arrivals asked = comm.alltoallv_crs(owners, cells, counts, cells);
    const std::int64_t cell_bytes = std::int64_t{field.components()} * field.state().type.bytes;
    for (std::int64_t& count : asked.counts) count *= cell_bytes;
    std::vector<std::uint8_t> answers;
    comm.alltoallv_crs(asked.sources, pick_owned(field, cells, 0, field.components()), asked.counts,
                       answers);
    const std::uint8_t* next = answers.data();
    for (const auto& [owner, questions] : by_owner_) {
      for (const Question& question : questions) {
        std::memcpy(static_cast<std::uint8_t*>(values) + question.index * cell_bytes, next,
                    cell_bytes);
        next += cell_bytes;
      }
    }
  }

 private:
  struct Question {
    Cell cell;
    std::size_t index;
  };

  const Grid& grid_;
  std::map<int, std::vector<Question>> by_owner_;
  std::size_t count_ = 0;
  int last_owner_ = no_rank;
  std::vector<Question>* last_ = nullptr;
};

/// Components `first` up to `last`, which lie at the same places. The rank that asks does the
/// arithmetic, so the bits do not depend on who owns the corners.
template <class Real>
void interpolate(const FieldSource& field, std::span<const Point> points, int first, int last,
                 Real* results) {
  const Grid& grid = field.grid();
  Questions questions(grid);
  std::vector<Corners> around;
  grid.comm().fail_together([&] {
    for (const Point point : points) {
      const Corners& corners = around.emplace_back(grid, point, staggered_axes(field.at(), first));
      for (int corner = 0; corner < 1 << grid.dimension(); ++corner) questions.add(corners[corner]);
    }
  });
  const std::size_t parts = field.state().type.parts();
  const std::size_t numbers = field.components() * parts;
  std::vector<Real> values(questions.count() * numbers);
  questions.answer(field, values.data());
  for (std::size_t i = 0; i < around.size(); ++i) {
    for (std::size_t k = first * parts; k < last * parts; ++k)
      results[i * numbers + k] =
          around[i].blend(&values[(i << grid.dimension()) * numbers + k], numbers);
  }
}

}  // namespace

void sample_values(const FieldSource& field, std::span<const Cell> cells, void* values) {
  Questions questions(field.grid());
  const Box domain = field.domain();
  field.grid().comm().fail_together([&] {
    for (const Cell cell : cells) {
      check_inside(field.grid(), domain, cell);
      questions.add(cell);
    }
  });
  questions.answer(field, values);
}

void sample_values(const FieldSource& field, std::span<const Point> points, void* values) {
  const Grid& grid = field.grid();
  if (field.state().type.kind != ScalarType::Kind::floating) {
    std::vector<Cell> cells;
    grid.comm().fail_together([&] {
      for (const Point point : points) cells.push_back(grid.cell_at(point));
    });
    return sample_values(field, cells, values);
  }
  const int at_once = is_mixed(field.at()) ? 1 : field.components();
  with_real_type(field.state().type, [&]<class Real>(Real /*type*/) {
    for (int first = 0; first < field.components(); first += at_once)
      interpolate(field, points, first, first + at_once, static_cast<Real*>(values));
  });
}

}  // namespace cartwright::detail
