// Preloaded, it makes std::chrono::steady_clock show five minutes for each snapshot that is
// complete or under way in the folder $SIMULATED_CLOCK. MPI keeps the real time.

#include <glob.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int64_t nanoseconds(void) __asm__("_ZNSt6chrono3_V212steady_clock3nowEv");

int64_t nanoseconds(void) {
  char pattern[4096];
  snprintf(pattern, sizeof pattern, "%s/*.hdf", getenv("SIMULATED_CLOCK"));
  glob_t snapshots = {0};
  glob(pattern, GLOB_NOSORT, NULL, &snapshots);
  snprintf(pattern, sizeof pattern, "%s/.*.hdf.partial", getenv("SIMULATED_CLOCK"));
  glob(pattern, GLOB_NOSORT | GLOB_APPEND, NULL, &snapshots);
  const int64_t minutes = 5 * (int64_t)snapshots.gl_pathc;
  globfree(&snapshots);
  return minutes * 60000000000;
}
