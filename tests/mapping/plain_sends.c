/* Sends in every way that the preload library records, on 4 ranks or more. The way at place k of
 * the command line sends 2^k doubles to each of its destinations. Usage: plain_sends WAY... */
#include <mpi.h>
#include <string.h>
#if MPI_VERSION < 4 && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#define MPI_Neighbor_alltoall_init MPIX_Neighbor_alltoall_init
#endif

enum { room = 1 << 18 };
static double out[room];
static double in[room];
static int rank;
static int size;

static int above(void) { return (rank + 1) % size; }
static int below(void) { return (rank + size - 1) % size; }

/* To the next rank of the world. */
static void send_up(const char* way, int count) {
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Request requests[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
  if (!strcmp(way, "sendrecv")) {
    MPI_Sendrecv(out, count, MPI_DOUBLE, above(), 0, in, room, MPI_DOUBLE, below(), 0, world,
                 MPI_STATUS_IGNORE);
    return;
  }
  if (!strcmp(way, "replace")) {
    MPI_Sendrecv_replace(in, count, MPI_DOUBLE, above(), 0, below(), 0, world, MPI_STATUS_IGNORE);
    return;
  }
  MPI_Irecv(in, room, MPI_DOUBLE, below(), 0, world, &requests[0]);
  MPI_Barrier(world);
  if (!strcmp(way, "send")) MPI_Send(out, count, MPI_DOUBLE, above(), 0, world);
  if (!strcmp(way, "ssend")) MPI_Ssend(out, count, MPI_DOUBLE, above(), 0, world);
  if (!strcmp(way, "irsend")) MPI_Irsend(out, count, MPI_DOUBLE, above(), 0, world, &requests[1]);
  if (!strcmp(way, "vector")) {
    MPI_Datatype every_third = MPI_DATATYPE_NULL;
    MPI_Type_vector(count, 1, 3, MPI_DOUBLE, &every_third);
    MPI_Type_commit(&every_third);
    MPI_Isend(out, 1, every_third, above(), 0, world, &requests[1]);
    MPI_Type_free(&every_third);
  }
  MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

/* Three times to the next rank. Open MPI changes the handle of a buffered send that is in use. */
static void send_persistently(int count, int is_buffered) {
  static char buffer[4 * sizeof out];
  MPI_Buffer_attach(buffer, sizeof buffer);
  MPI_Request requests[2];
  (is_buffered ? MPI_Bsend_init : MPI_Send_init)(out, count, MPI_DOUBLE, above(), 0, MPI_COMM_WORLD,
                                                 &requests[0]);
  MPI_Recv_init(in, count, MPI_DOUBLE, below(), 0, MPI_COMM_WORLD, &requests[1]);
  for (int round = 0; round < 3; ++round) {
    if (is_buffered) {
      MPI_Start(&requests[0]);
      MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    } else {
      MPI_Startall(2, requests);
      MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
  }
  for (int round = 0; is_buffered && round < 3; ++round) {
    MPI_Start(&requests[1]);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
  }
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
  void* detached = NULL;
  int bytes = 0;
  MPI_Buffer_detach(&detached, &bytes);
}

/* To the next rank of a communicator that has the world's ranks in this or the opposite order. */
static void send_on_split(int count, int direction) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, direction * rank, &comm);
  int mine = 0;
  MPI_Comm_rank(comm, &mine);
  MPI_Sendrecv(out, count, MPI_DOUBLE, (mine + 1) % size, 0, in, room, MPI_DOUBLE, MPI_ANY_SOURCE,
               0, comm, MPI_STATUS_IGNORE);
  MPI_Send(out, count, MPI_DOUBLE, MPI_PROC_NULL, 0, comm);
  MPI_Comm_free(&comm);
}

/* To the first of the ranks that are odd if this one is even, or the reverse. */
static void send_across(int count) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm across = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 0, &across);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Isend(out, count, MPI_DOUBLE, 0, 0, across, &request);
  for (int other = 1 - rank; rank < 2 && other < size; other += 2)
    MPI_Recv(in, room, MPI_DOUBLE, MPI_ANY_SOURCE, 0, across, MPI_STATUS_IGNORE);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  MPI_Comm_free(&across);
  MPI_Comm_free(&half);
}

/* On an open line: to both neighbors, or with "line_v" to the upper one alone. */
static void send_on_line(const char* way, int count) {
  const int is_periodic = 0;
  MPI_Comm line = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &is_periodic, 1, &line);
  MPI_Request request = MPI_REQUEST_NULL;
  const int counts[] = {0, count};
  const int in_counts[] = {count, 0};
  const int places[] = {0, 0};
  if (!strcmp(way, "line"))
    MPI_Neighbor_allgather(out, count, MPI_DOUBLE, in, count, MPI_DOUBLE, line);
  if (!strcmp(way, "line_v")) {
    MPI_Ineighbor_alltoallv(out, counts, places, MPI_DOUBLE, in, in_counts, places, MPI_DOUBLE,
                            line, &request);
  }
  if (!strcmp(way, "line_persistent")) {
    MPI_Neighbor_alltoall_init(out, count, MPI_DOUBLE, in, count, MPI_DOUBLE, line, MPI_INFO_NULL,
                               &request);
    MPI_Start(&request);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  if (request != MPI_REQUEST_NULL) MPI_Request_free(&request);
  MPI_Comm_free(&line);
}

/* To the rank after the next. */
static void send_on_graph(int count) {
  const int source = (rank + size - 2) % size;
  const int destination = (rank + 2) % size;
  const int weight = 1;
  const MPI_Aint place = 0;
  MPI_Datatype type = MPI_DOUBLE;
  MPI_Comm graph = MPI_COMM_NULL;
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, &source, &weight, 1, &destination, &weight,
                                 MPI_INFO_NULL, 1, &graph);
  MPI_Neighbor_alltoallw(out, &count, &place, &type, in, &count, &place, &type, graph);
  MPI_Comm_free(&graph);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int place = 0; place + 1 < argc; ++place) {
    const char* way = argv[place + 1];
    const int count = 1 << place;
    if (!strcmp(way, "persistent") || !strcmp(way, "buffered")) {
      send_persistently(count, way[0] == 'b');
    } else if (!strcmp(way, "forward") || !strcmp(way, "backward")) {
      send_on_split(count, way[0] == 'f' ? 1 : -1);
    } else if (!strcmp(way, "across")) {
      send_across(count);
    } else if (!strncmp(way, "line", 4)) {
      send_on_line(way, count);
    } else if (!strcmp(way, "graph")) {
      send_on_graph(count);
    } else if (!strcmp(way, "all_in_place")) {
      MPI_Alltoall(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, count, MPI_DOUBLE, MPI_COMM_WORLD);
    } else {
      send_up(way, count);
    }
  }
  return MPI_Finalize();
}
