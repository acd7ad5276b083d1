// y = A x and z = A^T y, for a sparse matrix whose rows are dealt out to the ranks like cards, as
// are the entries of the vectors. It prints the 2-norms of y and z for x = (1, 2, 3, ...).
//   mpirun -n 4 example-spmv inputs/network.mtx
#include <cartwright/comm/environment.hpp>
#include <cartwright/error.hpp>

#include "matrix_market.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <map>

using namespace cartwright;

namespace {

using Vector = std::vector<double>;  // this rank's entries: entry i is at i / ranks

class Matrix {
 public:
  Matrix(const Communicator& comm, MatrixPart part) : comm_(comm), part_(std::move(part)) {}

  [[nodiscard]] Vector counting_up() const {
    Vector x;
    for (std::int64_t i = comm_.rank(); i < part_.columns; i += comm_.size())
      x.push_back(static_cast<double>(i + 1));
    return x;
  }

  /// A rank knows which entries of x it needs. Their owners do not know who needs them.
  [[nodiscard]] Vector times(const Vector& x) const {
    std::map<int, std::map<std::int64_t, double>> needed;  // by owner and column
    for (const MatrixEntry& entry : part_.entries) needed[owner_of(entry.column)][entry.column];
    std::vector<int> owners;
    std::vector<std::size_t> counts;
    std::vector<std::int64_t> columns;
    for (const auto& [owner, entries] : needed) {
      owners.push_back(owner);
      counts.push_back(entries.size());
      for (const auto& [column, value] : entries) columns.push_back(column);
    }

    // [discovery]
    std::vector<std::int64_t> asked_for;
    const Arrivals askers = comm_.alltoallv_crs(owners, columns, counts, asked_for);
    // Now both ends know the pattern. A solver would keep this graph for all its products.
    const Communicator graph = comm_.make_graph(owners, askers.sources);
    // [discovery]
    Vector sent(asked_for.size());
    for (std::size_t i = 0; i < sent.size(); ++i) sent[i] = x[place_of(asked_for[i])];
    Vector received(columns.size());
    graph.alltoallv(sent, askers.counts, received, counts);

    for (std::size_t i = 0; i < columns.size(); ++i)
      needed[owner_of(columns[i])][columns[i]] = received[i];
    Vector y = zeros(part_.rows);
    for (const auto& [row, column, value] : part_.entries)
      y[place_of(row)] += value * needed[owner_of(column)][column];
    return y;
  }

  /// A rank knows to which entries of the result it adds. Their owners do not know who does.
  [[nodiscard]] Vector transposed_times(const Vector& y) const {
    std::map<std::int64_t, double> sums;
    for (const auto& [row, column, value] : part_.entries) sums[column] += value * y[place_of(row)];
    struct Term {
      std::int64_t column;
      double value;
    };
    std::vector<int> owners;
    std::vector<Term> terms;
    for (const auto& [column, sum] : sums) {
      owners.push_back(owner_of(column));
      terms.push_back({column, sum});
    }
    comm_.alltoall_crs(owners, terms, terms);  // sorted by source, so the sums below repeat
    Vector z = zeros(part_.columns);
    for (const auto& [column, value] : terms) z[place_of(column)] += value;
    return z;
  }

 private:
  [[nodiscard]] int owner_of(std::int64_t index) const {
    return static_cast<int>(index % comm_.size());
  }
  [[nodiscard]] std::size_t place_of(std::int64_t index) const { return index / comm_.size(); }
  [[nodiscard]] Vector zeros(std::int64_t length) const {
    return Vector(place_of(length + comm_.size() - 1 - comm_.rank()));
  }

  Communicator comm_;
  MatrixPart part_;
};

double norm(const Communicator& comm, const Vector& vector) {
  ExactSum squares;
  for (const double value : vector) squares.add(value * value);
  return std::sqrt(comm.allreduce(squares, op::sum).value());
}

}  // namespace

int main(int argc, char** argv) {
  const Environment env(argc, argv);
  const Communicator& world = env.world();
  if (argc != 2) throw InputError("give one Matrix Market file, such as inputs/network.mtx");
  MatrixPart part;
  world.fail_together([&] { part = read_matrix_market(argv[1], world.rank(), world.size()); });

  const Matrix matrix(world, std::move(part));
  const Vector y = matrix.times(matrix.counting_up());
  const double of_y = norm(world, y);
  const double of_z = norm(world, matrix.transposed_times(y));
  if (world.rank() == 0) std::cout << std::setprecision(15) << of_y << ' ' << of_z << '\n';
}
