#include <cartwright/grid/window.hpp>

#include <cartwright/error.hpp>

#include "grid_state.hpp"
#include "spread.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace cartwright::detail {
namespace {

bool any_overlap(const std::vector<Box>& boxes) {
  for (auto box = boxes.begin(); box != boxes.end(); ++box) {
    const auto meets = [&](const Box& other) { return !intersection(*box, other).empty(); };
    if (std::any_of(boxes.begin(), box, meets)) return true;
  }
  return false;
}

}  // namespace

class WindowState {
 public:
  WindowState(const Communicator& everyone, const std::optional<AnyField>& like, const Box& box)
      : graph_(everyone) {
    const Spread spread = find_holders(everyone, like, "Window", "like");
    if (like) grid_ = like->grid();
    components_ = spread.summary.components;
    everyone.fail_together([&] {
      if (!box.empty() && intersection(box, {{}, spread.summary.cells}) != box) {
        throw InputError(
            fmt::format("a window must lie in its grid, which has {}", spread.summary.describe()));
      }
      const int bytes = spread.summary.type.bytes;
      copy_ = Storage("window", BlockLayout(box, {}, components_, bytes));
    });

    std::vector<int> holders;
    std::vector<Box> wanted;
    for (const HeldPiece& piece : box.empty() ? std::vector<HeldPiece>() : pieces_of(box, spread)) {
      holders.push_back(piece.holder);
      wanted.push_back(links_[piece.holder].in_copy = piece.box);
    }
    std::vector<Box> asked;
    const Arrivals askers = everyone.alltoall_crs(holders, wanted, asked);
    for (std::size_t i = 0; i < asked.size(); ++i) links_[askers.sources[i]].in_field = asked[i];
    overlaps_ = everyone.allreduce(any_overlap(asked) ? 1 : 0, op::max) != 0;
    std::vector<int> peers;
    peers.reserve(links_.size());
    for (const auto& [peer, link] : links_) peers.push_back(peer);
    graph_ = everyone.make_graph(peers, peers);
  }

  void fetch(const std::optional<AnyField>& field) const {
    graph_.alltoallw(buffers<ConstBuffer>(storage_of(field), &Link::in_field),
                     buffers<Buffer>(copy_, &Link::in_copy));
  }

  void store(const std::optional<AnyField>& field) const {
    if (overlaps_) throw InputError("a window cannot store while the ranks' boxes overlap");
    graph_.alltoallw(buffers<ConstBuffer>(copy_, &Link::in_copy),
                     buffers<Buffer>(storage_of(field), &Link::in_field));
  }

  [[nodiscard]] const Storage& copy() const { return copy_; }

 private:
  /// What this rank has of another's block, and what the other has of this rank's.
  struct Link {
    Box in_copy;
    Box in_field;
  };

  [[nodiscard]] const Storage& storage_of(const std::optional<AnyField>& field) const {
    if (!field && !grid_) return copy_;  // of which no link takes anything
    if (field && field->grid() == grid_ && field->components() == components_)
      return field->state().values;
    throw InputError(
        "a window needs a field with the grid and the components that it was made for");
  }

  template <class AnyBuffer>
  [[nodiscard]] std::vector<AnyBuffer> buffers(const Storage& storage, Box Link::* which) const {
    std::vector<AnyBuffer> all;
    all.reserve(links_.size());
    for (const auto& [peer, link] : links_) all.push_back(storage.cells(link.*which));
    return all;
  }

  Communicator graph_;
  std::optional<Grid> grid_;
  int components_;
  bool overlaps_;
  Storage copy_;
  std::map<int, Link> links_;
};

AnyWindow::AnyWindow(const Communicator& comm, const std::optional<AnyField>& like, const Box& box)
    : state_(std::make_shared<WindowState>(comm.unchecked(), like, box)) {}

void AnyWindow::fetch(const std::optional<AnyField>& field) const { state_->fetch(field); }
void AnyWindow::store(const std::optional<AnyField>& field) const { state_->store(field); }
void* AnyWindow::data() const { return state_->copy().data(); }
const Layout& AnyWindow::layout() const { return state_->copy().layout(); }
const Memory& AnyWindow::memory() const { return state_->copy().memory(); }

}  // namespace cartwright::detail
