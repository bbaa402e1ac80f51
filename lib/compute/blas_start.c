/* OpenBLAS starts a thread for each further processor as it is loaded, before main() can object,
 * and they spin for a while. So it is shown one processor. Only a program may have a
 * .preinit_array: each is linked with this file, and the shared library never is. */
#include <sched.h>

/* nullptr in the programs that do without OpenBLAS. */
[[gnu::weak]] extern void openblas_set_num_threads(int count);

static cpu_set_t allowed;
static volatile bool narrowed; /* or clang takes it to be false in a constructor */

static void narrow()
{
    if (!openblas_set_num_threads || sched_getaffinity(0, sizeof allowed, &allowed) < 0)
        return;
    cpu_set_t present;
    CPU_ZERO(&present);
    CPU_SET(sched_getcpu(), &present);
    narrowed = sched_setaffinity(0, sizeof present, &present) == 0;
}

/* These run before and after the constructors of all shared libraries. */
[[gnu::used, gnu::section(".preinit_array")]] static void (*const before)(void) = narrow;

[[gnu::constructor]] static void widen()
{
    if (narrowed)
        sched_setaffinity(0, sizeof allowed, &allowed);
}
