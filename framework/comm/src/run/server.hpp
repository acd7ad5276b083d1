#pragma once

#include <vector>

namespace cartwright::detail {

/// Answers other ranks whenever this one waits in the library.
class Server {
 public:
  Server() = default;
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  virtual ~Server() = default;

  /// Set before `main` if the program may ever open one. A rank cannot know when others have, and
  /// a collective's non-blocking form does not match the blocking one. So such a program never
  /// blocks in MPI but in a BlockingSection.
  static inline bool is_in_program = false;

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
};

}  // namespace cartwright::detail
