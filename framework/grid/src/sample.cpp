#include <cartwright/grid/sample.hpp>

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
    const int owner = grid_.owner_of(cell);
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

/// Adds the cells around a point, with x changing fastest. Returns how far along each axis the
/// point is from the first of them to the last.
Point add_corners(Questions& questions, const Grid& grid, Point point) {
  const Point at = position_in_cells(grid, point);
  Cell ends[2];
  Point share;
  for (int axis = 0; axis < grid.dimension(); ++axis) {
    const int cells = grid.domain().end[axis];
    int lower = static_cast<int>(std::floor(at[axis] - 0.5));
    if (!grid.is_periodic(axis)) lower = std::max(std::min(lower, cells - 2), 0);
    share[axis] = at[axis] - 0.5 - lower;
    ends[0][axis] = (lower + cells) % cells;
    ends[1][axis] = (lower + 1) % cells;
  }
  for (unsigned corner = 0; corner < 1U << grid.dimension(); ++corner)
    questions.add({ends[corner & 1U].x, ends[corner >> 1U & 1U].y, ends[corner >> 2U].z});
  return share;
}

// The rank that asks does the arithmetic, so the bits do not depend on who owns the corners.
template <class Real>
void interpolate(const FieldSource& field, const Questions& questions,
                 const std::vector<Point>& shares, void* results) {
  const int dimension = field.grid().dimension();
  const std::size_t components = field.components();
  std::vector<Real> values(questions.count() * components);
  questions.answer(field, values.data());
  auto* result = static_cast<Real*>(results);
  for (std::size_t i = 0; i < shares.size(); ++i) {
    Real* corners = &values[(i << dimension) * components];
    for (int axis = dimension - 1; axis >= 0; --axis) {
      const auto share = static_cast<Real>(shares[i][axis]);
      const std::size_t half = components << axis;
      for (std::size_t k = 0; k < half; ++k)
        corners[k] = std::lerp(corners[k], corners[k + half], share);
    }
    result = std::copy_n(corners, components, result);
  }
}

}  // namespace

void sample_values(const FieldSource& field, std::span<const Cell> cells, void* values) {
  Questions questions(field.grid());
  field.grid().comm().fail_together([&] {
    for (const Cell cell : cells) questions.add(cell);
  });
  questions.answer(field, values);
}

void sample_values(const FieldSource& field, std::span<const Point> points, void* values) {
  const Grid& grid = field.grid();
  const ScalarType type = field.state().type;
  const bool is_real = type.kind == ScalarType::Kind::floating;
  Questions questions(grid);
  std::vector<Point> shares;
  grid.comm().fail_together([&] {
    for (const Point point : points) {
      is_real ? shares.push_back(add_corners(questions, grid, point))
              : questions.add(grid.cell_at(point));
    }
  });
  if (!is_real) return questions.answer(field, values);
  (type.bytes == sizeof(float)    ? interpolate<float>
   : type.bytes == sizeof(double) ? interpolate<double>
                                  : interpolate<long double>)(field, questions, shares, values);
}

}  // namespace cartwright::detail
