/* OpenBLAS starts a thread for each further processor as it is loaded, before main() can object,
 * and they spin for a while. So it is shown one processor. Only a program may have a
 * .preinit_array: each is linked with this file, and the shared library never is. */
#include <sched.h>
#include <stdbool.h>

/* NULL in the programs that do without OpenBLAS. */
extern void openblas_set_num_threads(int count) __attribute__((weak));

static cpu_set_t allowed;
static volatile bool narrowed; /* or clang takes it to be false in a constructor */

static void narrow(void)
{
    if (!openblas_set_num_threads || sched_getaffinity(0, sizeof allowed, &allowed) < 0)
        return;
    cpu_set_t present;
    CPU_ZERO(&present);
    CPU_SET(sched_getcpu(), &present);
    narrowed = sched_setaffinity(0, sizeof present, &present) == 0;
}

/* These run before and after the constructors of all shared libraries. */
__attribute__((used, section(".preinit_array"))) static void (*const before)(void) = narrow;

__attribute__((constructor)) static void widen(void)
{
    if (narrowed)
        sched_setaffinity(0, sizeof allowed, &allowed);
}
