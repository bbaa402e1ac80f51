/* Seeded inputs and comparisons for tests of the kernels. */
#ifndef HG_TESTS_NUMBERS_H
#define HG_TESTS_NUMBERS_H

#include <setjmp.h>
#include <stdarg.h>

#include "base/random.h"
#include "compute/kernels.h"

#include <cmocka.h>

/* Uniform in ±spread, in a block of exactly that size so that the sanitizers see any overrun. They
 * last until the test ends. */
float *random_floats(size_t count, double spread);
float *copy_of(const float *values, size_t count);
/* Fails unless every value is within `tolerance` of the expected one. */
void assert_near(const float *values, const double *expected, size_t count, double tolerance);
double plain_activation(hg_activation kind, double x);
/* Runs the check with every kernel table that this CPU has, on one thread and on three. */
void with_each_table(hg_precision precision, void (*check)(hg_compute *compute));

#endif
