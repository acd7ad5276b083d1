#pragma once

#include "comm/state.hpp"
#include "comm/wire.hpp"

#include <vector>

namespace cartwright::detail {

/// One rank's part in a collective, as point-to-point messages and local copies.
///
/// MPI's own neighborhood collectives swap the blocks of two edges to one peer in some libraries.
/// Here a schedule has a tag of its own and posts its messages in the order they were added, so the
/// n-th send to a peer meets that peer's n-th receive.
class Schedule {
 public:
  explicit Schedule(std::shared_ptr<RankGroup> group);
  Schedule(const Schedule&) = delete;
  Schedule& operator=(const Schedule&) = delete;
  ~Schedule();

  void add_send(const ConstBuffer& buffer, int destination);
  void add_receive(const Buffer& buffer, int source);
  void add_copy(const Buffer& to, const ConstBuffer& from);

  void start();
  bool test();
  void wait();

 private:
  struct Message {
    Wire wire;
    int peer;
  };
  struct DirectCopy {
    BufferParts to;
    BufferParts from;
  };
  struct ReshapingCopy {
    Wire to;
    Wire from;
  };

  void run_copies() const;
  void complete();

  std::shared_ptr<RankGroup> group_;
  int tag_;
  std::vector<Message> sends_;
  std::vector<Message> receives_;
  std::vector<DirectCopy> direct_copies_;
  std::vector<ReshapingCopy> reshaping_copies_;
  std::vector<MPI_Request> requests_;
  bool active_ = false;
};

}  // namespace cartwright::detail
