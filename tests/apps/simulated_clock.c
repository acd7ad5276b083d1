// Preloaded, it makes std::chrono::steady_clock show five minutes for each step whose snapshot is
// complete or under way in the folder $SIMULATED_CLOCK. MPI keeps the real time.

#include <glob.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// One more than the last step in the names that match, or 0.
static int64_t steps_in(const char* names) {
  char pattern[4096];
  snprintf(pattern, sizeof pattern, "%s/%s", getenv("SIMULATED_CLOCK"), names);
  glob_t found = {0};
  int64_t steps = 0;
  if (glob(pattern, 0, NULL, &found) == 0)
    steps = 1 + strtoll(strrchr(found.gl_pathv[found.gl_pathc - 1], '_') + 1, NULL, 10);
  globfree(&found);
  return steps;
}

int64_t nanoseconds(void) __asm__("_ZNSt6chrono3_V212steady_clock3nowEv");

int64_t nanoseconds(void) {
  // In this order, a file that is renamed meanwhile is not missed.
  const int64_t begun = steps_in(".*.hdf.partial");
  const int64_t complete = steps_in("*.hdf");
  return 5 * (begun > complete ? begun : complete) * 60000000000;
}
