#include "report/tsne.h"

#include <math.h>

#include "base/memory.h"
#include "base/random.h"

constexpr int SEARCH_STEPS = 100;
constexpr int EARLY_STEPS = 250;
constexpr int LATE_STEPS = 750;
constexpr int EXAGGERATION = 12;

/* For i < j. */
static size_t pair_of(size_t i, size_t j, size_t count)
{
    return i * (2 * count - i - 1) / 2 + j - i - 1;
}

/* Squared, from point `from` to each other one, less the least, which keeps exp in range. */
static void distances_from(const float *x, size_t count, size_t width, size_t from, double *out)
{
    double least = INFINITY;
    for (size_t j = 0; j + 1 < count; j++) {
        const float *a = x + from * width, *b = x + (j + (j >= from)) * width;
        double sum = 0;
        for (size_t k = 0; k < width; k++)
            sum += ((double)a[k] - b[k]) * ((double)a[k] - b[k]);
        out[j] = sum;
        least = fmin(least, sum);
    }
    for (size_t j = 0; j + 1 < count; j++)
        out[j] -= least;
}

/* Sets the chances under a Gaussian of that precision, and returns their entropy. */
static double weigh(const double *distances, size_t count, double precision, double *chances)
{
    double total = 0, mean = 0;
    for (size_t j = 0; j < count; j++)
        total += chances[j] = exp(-precision * distances[j]);
    for (size_t j = 0; j < count; j++)
        mean += (chances[j] /= total) * distances[j];
    return log(total) + precision * mean;
}

static void match_perplexity(const double *distances, size_t count, double perplexity,
                             double *chances)
{
    double sum = 0;
    for (size_t j = 0; j < count; j++)
        sum += distances[j];
    double precision = sum > 0 ? (double)count / sum : 1, low = 0, high = INFINITY;
    for (size_t step = 0; step < SEARCH_STEPS; step++) {
        double excess = weigh(distances, count, precision, chances) - log(perplexity);
        if (fabs(excess) < 1e-6)
            return;
        *(excess > 0 ? &low : &high) = precision;
        precision = isinf(high) ? 2 * precision : (low + high) / 2;
    }
}

double *hg_tsne_affinities(const float *x, size_t count, size_t width, double perplexity)
{
    double *p = hg_alloc(count * (count - 1) / 2 + 1, sizeof *p);
    double *distances = hg_alloc(2 * count, sizeof *distances), *chances = distances + count;
    for (size_t i = 0; count > 1 && i < count; i++) {
        distances_from(x, count, width, i, distances);
        match_perplexity(distances, count - 1, perplexity, chances);
        for (size_t j = 0; j + 1 < count; j++)
            p[j < i ? pair_of(j, i, count) : pair_of(i, j + 1, count)] +=
                chances[j] / (2 * (double)count);
    }
    free(distances);
    return p;
}

static double kernel(double dx, double dy)
{
    return 1 / (1 + dx * dx + dy * dy);
}

double hg_tsne_divergence(const double *p, const double *y, size_t count)
{
    double sum = 0, total = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t j = i + 1; j < count; j++, p++) {
            double weight = kernel(y[2 * i] - y[2 * j], y[2 * i + 1] - y[2 * j + 1]);
            total += 2 * weight;
            sum += *p > 0 ? 2 * *p * log(*p / weight) : 0;
        }
    return count > 1 ? sum + log(total) : 0;
}

/* The repulsive forces are gathered apart from the attractive, since their divisor is known only at
 * the end. */
void hg_tsne_gradient(const double *p, double exaggeration, const double *y, size_t count,
                      double *gradient)
{
    typedef double xy [[gnu::vector_size(2 * sizeof(double))]];
    struct {
        xy attractive, repulsive;
    } *forces = hg_alloc(count, sizeof *forces);
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        xy here = {y[2 * i], y[2 * i + 1]}, attractive = {}, repulsive = {};
        for (size_t j = i + 1; j < count; j++, p++) {
            xy apart = here - (xy){y[2 * j], y[2 * j + 1]};
            double weight = kernel(apart[0], apart[1]);
            xy attraction = *p * weight * apart, repulsion = weight * weight * apart;
            total += weight;
            attractive += attraction;
            repulsive += repulsion;
            forces[j].attractive -= attraction;
            forces[j].repulsive -= repulsion;
        }
        forces[i].attractive += attractive;
        forces[i].repulsive += repulsive;
    }
    for (size_t i = 0; i < 2 * count; i++)
        gradient[i] = 4 * (exaggeration * forces[i / 2].attractive[i % 2] -
                           (count > 1 ? forces[i / 2].repulsive[i % 2] / (2 * total) : 0));
    free(forces);
}

/* Momentum, with a gain on each coordinate that grows while its direction holds. */
static void descend(const double *p, size_t count, double exaggeration, double momentum,
                    size_t steps, double *y)
{
    size_t size = 2 * count;
    double rate = fmax((double)count / EXAGGERATION / 4, 50);
    double *gradient = hg_alloc(3 * size, sizeof *gradient);
    double *velocity = gradient + size, *gains = velocity + size;
    for (size_t i = 0; i < size; i++)
        gains[i] = 1;
    while (steps--) {
        hg_tsne_gradient(p, exaggeration, y, count, gradient);
        for (size_t i = 0; i < size; i++) {
            gains[i] = velocity[i] * gradient[i] < 0 ? gains[i] + 0.2 : fmax(gains[i] * 0.8, 0.01);
            velocity[i] = momentum * velocity[i] - rate * gains[i] * gradient[i];
            y[i] += velocity[i];
        }
    }
    free(gradient);
}

void hg_tsne_embed(const double *p, size_t count, uint64_t seed, double *y)
{
    hg_random random = {seed};
    for (size_t i = 0; i < 2 * count; i++)
        y[i] = 3.5e-4 * (hg_random_unit(&random) - 0.5);
    descend(p, count, EXAGGERATION, 0.5, EARLY_STEPS, y);
    descend(p, count, 1, 0.8, LATE_STEPS, y);
}
