// What calls on a group give.

#include <cartwright/comm/group.hpp>

#include "framework/comm/mpi_spy.hpp"
#include "support/mpi_test.hpp"

#include <cereal/types/memory.hpp>

namespace cartwright::testing {
namespace {

using std::to_string;
using Words = std::vector<std::string>;

/// It keeps what it is told, and signs its answers.
class Scribe {
 public:
  explicit Scribe(int rank) : rank_(rank) {}

  std::string note(const std::string& word) {
    notes.push_back(word);
    return sign(word);
  }
  [[nodiscard]] std::string sign(std::string word) const noexcept {
    return word += to_string(rank_);
  }
  [[nodiscard]] int fail_on(const std::vector<int>& members) const {
    if (std::ranges::count(members, rank_) > 0) throw std::out_of_range("no ink");
    return rank_;
  }

  void write_through(int& /*value*/) {}
  void follow(const char* /*text*/) {}
  void peek(std::string_view /*text*/) {}

  Words notes;

 private:
  int rank_;
};

template <auto Method>
concept HasStub = requires(const Group<Scribe>& group) { group.stub<Method>(); };
static_assert(HasStub<&Scribe::note> && !HasStub<&Scribe::write_through> &&
              !HasStub<&Scribe::follow> && !HasStub<&Scribe::peek> &&
              !HasStub<&Communicator::rank>);

struct Named {
  double weight;
  const char* name;
};
struct Nested {
  std::array<int, 3> cell;
  std::optional<int> owner;
  Named parts[2];
};
struct Sliced {
  int first;
  std::span<const double> values;
};
struct Plain {
  double values[100];
  std::optional<int> owner;
};
static_assert(detail::holds_pointer<Named>() && detail::holds_pointer<Nested>() &&
              detail::holds_pointer<Sliced>() && !detail::holds_pointer<Plain>() &&
              !detail::holds_pointer<std::array<std::complex<double>, 2>>());

using WordStub = Stub<std::string(std::string)>;
template <class Op>
concept Combines = requires(const WordStub& stub, const Op& op) { stub.combined(op); };
static_assert(Combines<std::plus<>> && !Combines<std::less<>> &&
              !Combines<std::function<std::string(std::string, std::string)>>);
static_assert(!std::is_invocable_v<WordStub, int> && !std::is_invocable_v<WordStub>);
static_assert(!std::is_assignable_v<WordStub&, Stub<void(std::string)>>);

std::string addressed(int member, const std::string& word) {
  return word + to_string(member) + "-";
}

/// On a machine with sites, whose trees have no ranges of ranks as subtrees.
class GroupCall : public ::testing::Test {
 protected:
  /// The words of all members, one after the other.
  template <class Word>
  [[nodiscard]] std::string joined(const Word& word_of) const {
    std::string text;
    for (int member = 0; member < size; ++member) text += word_of(member);
    return text;
  }

  void expect_notes(const Words& expected) const {
    group.serve();
    EXPECT_EQ(group.object().notes, expected);
  }

  Random random{7};
  std::string layout = random_layout(random, /*has_sites=*/true);
  Communicator comm = scattered_over(layout, random);
  int self = comm.rank();
  int size = comm.size();
  int next = (self + 1) % size;
  int caller = size / 2;
  Group<Scribe> group{comm, self};
  WordStub note = group.stub<&Scribe::note>();
};

TEST_F(GroupCall, LocalDiscarded) {
  note.local().discarded()("a");
  EXPECT_EQ(group.object().notes, Words{});
  expect_notes({"a"});
}

TEST_F(GroupCall, LocalReturned) {
  EXPECT_EQ(note("a"), "a" + to_string(self));
  expect_notes({"a"});
}

TEST_F(GroupCall, LocalCombined) {
  EXPECT_EQ(note.local().combined(std::plus{})("a"),
            joined([](int member) { return "a" + to_string(member); }));
  expect_notes({"a"});
}

TEST_F(GroupCall, RemoteDiscarded) {
  note.on(next).discarded()(to_string(next));
  expect_notes({to_string(self)});
}

TEST_F(GroupCall, RemoteReturned) {
  if (self == caller) {
    EXPECT_EQ(note.on(0)("a"), "a0");
  }
  expect_notes(self == 0 ? Words{"a"} : Words{});
}

TEST_F(GroupCall, RemoteCombined) {
  EXPECT_EQ(note.on(next).combined(std::plus{})("a"),
            joined([&](int member) { return "a" + to_string((member + 1) % size); }));
  expect_notes({"a"});
}

TEST_F(GroupCall, GroupDiscarded) {
  note.on_all().discarded()("a");
  expect_notes(Words(size, "a"));
}

TEST_F(GroupCall, GroupReturned) {
  EXPECT_EQ(note.on_all().returned_from(next)("a"), "a" + to_string(next));
  EXPECT_EQ(note.on_all()("a"), "a" + to_string(self));
  expect_notes(Words(2UL * size, "a"));
}

TEST_F(GroupCall, GroupCombined) {
  EXPECT_EQ(note.on_all().combined(std::plus{})("a"),
            joined([](int member) { return "a" + to_string(member); }));
  EXPECT_EQ(group.stub<&Scribe::fail_on>().on_all().combined(op::sum)({}), size * (size - 1) / 2);
  expect_notes(Words(size, "a"));
}

TEST_F(GroupCall, PersonalizedDiscarded) {
  note.on_each(addressed).discarded()("a");
  expect_notes(Words(size, addressed(self, "a")));
}

TEST_F(GroupCall, PersonalizedReturned) {
  if (self == caller) {
    EXPECT_EQ(note.on_each(addressed).returned_from(0)("a"), "a0-0");
  }
  expect_notes({addressed(self, "a")});
}

TEST_F(GroupCall, PersonalizedCombined) {
  const std::string word(3000, 'a');
  EXPECT_TRUE(note.on_each(addressed).combined(std::plus{})(word) ==
              joined([&](int member) { return addressed(member, word) + to_string(member); }));
  expect_notes(Words(size, addressed(self, word)));
}

TEST_F(GroupCall, AStubIsSetToAnotherAtRunTime) {
  WordStub stub;
  EXPECT_THAT([&] { stub("a"); }, fails_with<std::logic_error>("empty"));
  stub = note.on_each(addressed).combined(std::plus{});
  stub = stub.on(next).returned();
  EXPECT_EQ(stub("a"), "a" + to_string(next));
  stub = group.stub<&Scribe::sign>();
  EXPECT_EQ(stub("unnoted"), "unnoted" + to_string(self));
  Stub<void(std::string)> any = note.on(next).discarded();
  any("b");
  any = note.on(next).combined(std::plus{});
  any("c");
  expect_notes({"a", "b", "c"});
}

TEST_F(GroupCall, FuturesAreReadInAnyOrder) {
  const auto joining = note.combined(std::plus{});
  const std::vector futures{note.on(next).async("a"), joining.async("b"), joining.async("c")};
  EXPECT_EQ(futures[2].get(), joined([](int member) { return "c" + to_string(member); }));
  while (!futures[0].test()) continue;
  EXPECT_EQ(futures[0].get(), "a" + to_string(next));
  EXPECT_EQ(futures[1].get(), joined([](int member) { return "b" + to_string(member); }));
}

TEST_F(GroupCall, CallsFromOneRankRunInOrderWhateverTheirWayAndLength) {
  std::vector<Words> expected(size);
  for (int origin = 0; origin < size; ++origin) {
    for (int i = 0; i < 100; ++i) {
      const int target = random.between(-size / 2 - 1, size - 1);
      std::string word = to_string(origin) + " " + to_string(i);
      word.resize(random.one_of({10, 10, 3940, 70'000}));
      if (origin == self) (target < 0 ? note.on_all() : note.on(target)).discarded()(word);
      if (target < 0 || target == self) expected[origin].push_back(word);
    }
  }
  group.serve();
  std::vector<Words> noted(size);
  for (const std::string& word : group.object().notes) noted[std::stoi(word)].push_back(word);
  EXPECT_TRUE(noted == expected);
}

TEST_F(GroupCall, ACallAndItsResultsCrossIntoEachSiteAndNodeOnce) {
  const Machine machine = Machine::parse(layout);
  const std::vector<Location> places = comm.allgather(machine.location(world().rank()));
  for (const WordStub& stub : {note.on_all(), note.on_each(addressed).combined(std::plus{})}) {
    group.serve();
    std::array<int, 2> crossings{};
    {
      const MpiSpy spy;
      comm.barrier();  // or a rank that still serves could forward the call unseen
      if (self == caller) stub("a");
      group.serve();
      for (const auto& [peer, bytes] : spy.sends) {
        crossings[0] += places[peer].site != places[self].site ? 1 : 0;
        crossings[1] += places[peer].node != places[self].node ? 1 : 0;
      }
    }
    comm.allreduce(crossings, crossings, op::sum);
    EXPECT_EQ(crossings, (std::array{2 * (machine.sites() - 1), 2 * (machine.nodes() - 1)}));
  }
}

auto fails_on_member(int member, const char* message = "no ink") {
  return ::testing::AllOf(
      fails_with<MemberError>("member " + to_string(member) + " ", message),
      ::testing::Throws<MemberError>(::testing::Property(&MemberError::rank, member)));
}

TEST_F(GroupCall, AnExceptionReachesTheCallerWithTheMembersRank) {
  const auto fail_on = group.stub<&Scribe::fail_on>();
  const std::vector<int> two{size - 1, size / 2};
  const auto same = [](int /*member*/, const std::vector<int>& members) { return members; };
  EXPECT_THAT([&] { fail_on({self}); }, fails_on_member(self));
  EXPECT_THAT([&] { fail_on.on(next)({next}); }, fails_on_member(next));
  for (const auto& stub : {fail_on.on_all(), fail_on.on_each(same).combined(op::max),
                           fail_on.combined(op::max), fail_on.on(next).combined(op::max)}) {
    EXPECT_THAT([&] { stub(two); }, fails_on_member(size / 2));
  }
  for (const auto& stub : {fail_on.on(next), fail_on.on_all()}) {
    stub.discarded()({next});
    EXPECT_THAT([&] { group.serve(); }, fails_with<MemberError>("member " + to_string(next)));
  }
  EXPECT_EQ(fail_on.on_all().combined(op::max)({}), size - 1);
}

TEST_F(GroupCall, ACombinationThatFailsIsReported) {
  if (size == 1) GTEST_SKIP() << "needs two results";
  const auto rank = group.stub<&Scribe::fail_on>();
  const auto refuse = [](int, int) -> int { throw std::domain_error("no sum"); };
  EXPECT_THAT([&] { rank.on_all().combined(refuse)({}); }, fails_with<MemberError>("no sum"));
  EXPECT_THAT([&] { (self == 0 ? rank.combined(op::min) : rank.combined(op::max))({}); },
              fails_with<MemberError>("different functions"));
}

TEST_F(GroupCall, AMemberThatCannotBeIsRefused) {
  EXPECT_THAT([&] { (void)note.on(size); }, is_refused("member " + to_string(size), "0 to"));
  EXPECT_THAT([&] { (void)note.returned_from(-1); }, is_refused("member -1"));
  if (size == 1) return;
  EXPECT_THAT([&] { note.returned_from(next)("a"); }, is_refused("on_all()"));
}

struct Shape {
  virtual ~Shape() = default;
  [[nodiscard]] virtual int corners() const = 0;
};
template <int Corners>
struct Polygon : Shape {
  [[nodiscard]] int corners() const override { return Corners; }
};

TEST(Group, VirtualMethodsDispatchAsUsual) {
  std::unique_ptr<Shape> shape = std::make_unique<Polygon<3>>();
  if (world().rank() % 2 == 1) shape = std::make_unique<Polygon<4>>();
  const Group<Shape> shapes(world(), std::move(shape));
  for (int member = 0; member < shapes.size(); ++member)
    EXPECT_EQ(shapes.stub<&Shape::corners>().on(member)(), 3 + member % 2);
  const Group<Polygon<5>> pentagons(world());
  EXPECT_EQ(pentagons.stub<&Shape::corners>().on(0)(), 5);
}

template <class Data, class Layout = Kokkos::LayoutRight>
using HostView = Kokkos::View<Data, Layout, Kokkos::HostSpace>;

enum class Color { red, green };

struct Sample {
  template <class Archive>
  void serialize(Archive& archive) {
    archive(CEREAL_NVP(name), color, places, table, values, unset, rest);
  }

  std::string name;
  Color color = Color::red;
  std::vector<Location> places;  // a plain struct
  std::map<std::string, std::optional<double>> table;
  HostView<double*> values;
  HostView<int[2]> unset;
  std::shared_ptr<Sample> rest;
};

struct Mirror {
  template <class T>
  T echo(T value) {
    return value;
  }
  HostView<int**, Kokkos::LayoutLeft> scaled(
      const HostView<const int**, Kokkos::LayoutStride>& view, int factor) {
    HostView<int**, Kokkos::LayoutLeft> result("result", view.extent(0), view.extent(1));
    for (int i = 0; i < view.extent_int(0); ++i) {
      for (int j = 0; j < view.extent_int(1); ++j) result(i, j) = factor * view(i, j);
    }
    return result;
  }
};

int last_of(int /*first*/, int second) { return second; }

TEST(Group, BuiltInOperatorsGoElementByElement) {
  Group<Mirror> moved(world());
  const Group<Mirror> mirrors = std::move(moved);
  const int self = mirrors.rank();
  const int size = mirrors.size();
  const auto sum_of = [&]<class T>(const T& value) {
    return mirrors.stub<&Mirror::echo<T>>().combined(op::sum)(value);
  };
  EXPECT_EQ(sum_of(std::vector{1, self}), (std::vector{size, size * (size - 1) / 2}));
  const HostView<double* [2]> view("view", 3);
  view(2, 1) = 0.5;
  EXPECT_EQ(sum_of(view)(2, 1), 0.5 * size);
  ExactSum terms;
  for (const double term : {1.0, self == 0 ? 1e300 : 0, self + 1 == size ? -1e300 : 0})
    terms.add(term);
  EXPECT_EQ(sum_of(terms).value(), size);
  EXPECT_EQ(mirrors.stub<&Mirror::echo<int>>().combined<&last_of>()(self), size - 1);
  if (size == 1) return;
  EXPECT_THAT([&] { sum_of(std::vector<int>(self == 0 ? 3 : 2)); },
              fails_with<MemberError>("lengths 3 and 2"));
}

TEST(Group, ViewsAndUsersTypesTravel) {
  const Group<Mirror> mirrors(world());
  const int next = (mirrors.rank() + 1) % mirrors.size();

  const HostView<int**> whole("whole", 40, 90);
  for (int i = 0; i < 3600; ++i) whole.data()[i] = i;
  const auto part = Kokkos::subview(whole, std::pair(1, 31), std::pair(2, 72));
  const auto doubled = mirrors.stub<&Mirror::scaled>().on(next)(part, 2);
  EXPECT_EQ(std::pair(doubled.extent_int(0), doubled.extent_int(1)), std::pair(30, 70));
  for (int i = 0; i < 2100; ++i) EXPECT_EQ(doubled(i / 70, i % 70), 2 * part(i / 70, i % 70));

  Sample sent{"Ångström",
              Color::green,
              {{1, 2}, {3, 4, 5}},
              {{"a", 0.5}, {"b", {}}},
              HostView<double*>("values", 2),
              {},
              std::make_shared<Sample>()};
  sent.values(1) = 2.5;
  sent.rest->name = "inner";
  const Sample back = mirrors.stub<&Mirror::echo<Sample>>().on(next)(sent);
  EXPECT_EQ(std::tie(back.name, back.color, back.places, back.table),
            std::tie(sent.name, sent.color, sent.places, sent.table));
  EXPECT_EQ(back.values(1), 2.5);
  EXPECT_NE(back.values.data(), sent.values.data());
  EXPECT_EQ(back.unset.data(), nullptr);
  EXPECT_EQ(back.rest->name, "inner");
  EXPECT_EQ(back.rest->values.size(), 0);
  EXPECT_EQ(mirrors.stub<&Mirror::echo<Location>>().on(next)({6, 7}), (Location{6, 7}));
}

}  // namespace
}  // namespace cartwright::testing
