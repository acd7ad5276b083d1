#pragma once
// The one hook by which another part, the groups, takes turns in the library's waits.

#include <cartwright/comm/communicator.hpp>

#include <exception>
#include <map>

namespace cartwright::detail {

class Chooser;

/// One rank's place in the tree from an origin, which is that of a short wide-area broadcast.
struct Route {
  int parent;  // below 0 on the origin
  std::vector<int> children = {};
  std::vector<int> subtree_sizes = {};  // by child
  std::vector<int> order = {};          // on the origin: itself, and then each child's subtree
};

/// Answers other ranks whenever this one waits in the library.
class Server {
 public:
  /// For the ranks of `ranks.base()`. Collective.
  explicit Server(const Communicator& ranks);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  virtual ~Server();

  /// The ranks, for this server's messages alone.
  [[nodiscard]] MPI_Comm comm() const { return comm_; }
  const Route& route_from(int origin);

  /// Set before `main` if the program may ever open one. A rank cannot know when others have, and
  /// a collective's non-blocking form does not match the blocking one. So such a program never
  /// blocks in MPI but in a BlockingSection.
  static inline bool is_in_program = false;

  // A wait of the library, and one turn of it. Requests move along, and all servers serve.
  static void wait_until(const std::function<bool()>& is_done);
  static void take_turn();
  /// Ends the job with the failure of a call that no one waited for.
  [[noreturn]] static void end_job(const std::exception_ptr& failure);

  [[nodiscard]] static bool any_is_open() { return !open_servers.empty(); }
  /// It may run the program's code, and so any call of the library.
  static void serve_all();
  /// Whether one has no owner any more, and is only open until its other ranks close it too.
  [[nodiscard]] static bool any_is_abandoned();

 protected:
  void open() { open_servers.push_back(this); }
  void close() { std::erase(open_servers, this); }

  /// Does a little of what there is to do.
  virtual void serve() = 0;
  [[nodiscard]] virtual bool is_abandoned() const = 0;

 private:
  static inline std::vector<Server*> open_servers;

  MPI_Comm comm_;
  int rank_;
  std::shared_ptr<Chooser> chooser_;
  std::map<int, Route> routes_;  // those that were needed so far
};

}  // namespace cartwright::detail
