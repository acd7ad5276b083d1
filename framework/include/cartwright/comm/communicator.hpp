#pragma once

#include <cartwright/comm/buffer.hpp>
#include <cartwright/comm/exact_sum.hpp>
#include <cartwright/comm/op.hpp>
#include <cartwright/comm/request.hpp>
#include <cartwright/detail/scalar.hpp>
#include <cartwright/mapping/placement.hpp>
#include <cartwright/naming.hpp>

#include <mpi.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace cartwright {
namespace detail {
struct RankGroup;
struct Graph;
struct CommunicatorAccess;
}  // namespace detail

/// Who may talk to whom. It decides what a collective means.
enum class Topology {
  fully_connected,  ///< collectives run over all ranks; buffers are in rank order
  graph,            ///< collectives run over each rank's neighbors; buffers are in their order
};

/// A group of ranks with a topology and, as a mere attribute, a Cartesian naming. Copies share the
/// MPI communicators. Cartwright's messages never mix with those that you send on `handle()`.
class Communicator {
 public:
  /// Adopts an intra-communicator, which stays yours to free once this and its copies are gone.
  /// A dist graph stays a graph, and a Cartesian communicator's shape becomes the naming.
  /// Collective.
  explicit Communicator(MPI_Comm comm);

  [[nodiscard]] int rank() const;
  [[nodiscard]] int size() const;
  [[nodiscard]] Topology topology() const;

  /// For plain MPI calls. A graph's handle is a dist graph without the `no_rank` neighbors.
  [[nodiscard]] MPI_Comm handle() const;

  /// The same ranks, in the same order and with the same naming, fully connected. Local.
  [[nodiscard]] Communicator base() const;

  /// The same communicator with a naming attached. Local; all ranks must give the same one.
  [[nodiscard]] Communicator with_naming(CartesianNaming naming) const;
  [[nodiscard]] bool has_naming() const { return naming_ != nullptr; }
  [[nodiscard]] const CartesianNaming& naming() const;
  [[nodiscard]] Coords coords() const { return naming().coords(rank()); }

  /// The graph in which every rank sends to the ranks at the stencil's neighbors and receives from
  /// those at their opposites. The method `mapping` reorders the ranks; "none" keeps them.
  /// Needs a naming. Collective.
  [[nodiscard]] Communicator make_graph(const Stencil& stencil, std::string_view mapping = "best",
                                        Objective objective = Objective::sum) const;

  /// How the ranks were last reordered, or null if they never were.
  [[nodiscard]] const Placement* placement() const;

  /// Where this rank's blocks come from and go to, in buffer order.
  [[nodiscard]] Neighborhood neighborhood() const;

  /// A persistent all-to-all with one buffer for each destination and each source. The buffers of
  /// `no_rank` neighbors are left alone. Collective; it checks that both ends agree on each size.
  [[nodiscard]] Request alltoallw_init(const std::vector<ConstBuffer>& send,
                                       const std::vector<Buffer>& receive) const;

  /// Copies the root's data to all ranks of a fully connected communicator.
  void bcast(const Buffer& data, int root = 0) const;
  void bcast(std::string& text, int root = 0) const;  ///< takes the root's length too

  template <class T>
    requires(std::is_trivially_copyable_v<T> && !std::is_const_v<T> && !std::is_pointer_v<T> &&
             !detail::ReadableData<T&>)
  void bcast(T& value, int root = 0) const {
    bcast(std::span(&value, 1), root);
  }

  /// Combines the ranks' data element by element, on a fully connected communicator.
  /// `send` and `receive` may be the same.
  template <detail::ReadableData Send, detail::WritableData Receive, detail::OpCode Code>
    requires std::same_as<const detail::Element<Send>, const detail::Element<Receive>> &&
             detail::ReducibleBy<detail::Element<Receive>, Code>
  void allreduce(Send&& send, Receive&& receive, detail::BuiltinOp<Code> /*op*/) const {
    allreduce_as(send, receive, detail::scalar_type<detail::Element<Receive>>, Code);
  }

  template <detail::OpCode Code, detail::ReducibleBy<Code> T>
  [[nodiscard]] T allreduce(T value, detail::BuiltinOp<Code> op) const {
    allreduce(std::span(&value, 1), std::span(&value, 1), op);
    return value;
  }

  [[nodiscard]] ExactSum allreduce(ExactSum sum, detail::BuiltinOp<detail::OpCode::sum> op) const;

  /// Runs `work`. If it throws on any rank, every rank throws the lowest such rank's failure as an
  /// Error, or as the InputError that it was. Collective over all ranks, on any topology.
  void fail_together(const std::function<void()>& work) const;

 private:
  friend struct detail::CommunicatorAccess;

  Communicator() = default;
  void require_fully_connected(const char* call) const;
  void allreduce_as(const ConstBuffer& send, const Buffer& receive, detail::ScalarType type,
                    detail::OpCode code) const;

  std::shared_ptr<detail::RankGroup> group_;
  std::shared_ptr<const detail::Graph> graph_;
  std::shared_ptr<const CartesianNaming> naming_;
};

}  // namespace cartwright
