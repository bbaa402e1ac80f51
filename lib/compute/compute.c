#include "compute/compute.h"

#include "base/file.h"
#include "base/workers.h"
#include "compute/blas.h"
#include "compute/kernels.h"

void hg_usable_kernels(const hg_kernels *usable[HG_KERNEL_TABLES + 1])
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl")) {
        bool zen = __builtin_cpu_is("amd");
        *usable++ = zen ? &hg_zen_kernels : &hg_avx512_kernels;
        *usable++ = zen ? &hg_avx512_kernels : &hg_zen_kernels;
    }
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        *usable++ = &hg_avx2_kernels;
#endif
    *usable++ = &hg_plain_kernels;
    *usable = nullptr;
}

/* Tables sum in different orders, so a mixed cluster names one for results equal to the bit. */
static const hg_kernels *chosen_kernels()
{
    const hg_kernels *usable[HG_KERNEL_TABLES + 1];
    hg_usable_kernels(usable);
    const char *wanted = hg_environment("HEADGATE_KERNELS");
    for (size_t i = 0; wanted && usable[i]; i++)
        if (hg_str_alike(hg_str_of(usable[i]->name), hg_str_of(wanted)))
            return usable[i];
    return usable[0];
}

int hg_check_wanted_kernels(hg_error *err)
{
    static const char *const names[HG_KERNEL_TABLES] = {"zen", "avx512", "avx2", "plain"};
    const char *wanted = hg_environment("HEADGATE_KERNELS");
    for (size_t i = 0; i < HG_COUNT(names); i++)
        if (!wanted || hg_str_alike(hg_str_of(names[i]), hg_str_of(wanted)))
            return 0;
    return hg_fail(err, "HEADGATE_KERNELS is \"%.*s\", not zen, avx512, avx2 or plain",
                   HG_BRIEF(hg_str_of(wanted)));
}

void *hg_scratch_reserve(hg_scratch *scratch, size_t count, size_t size)
{
    if (!scratch->data || count > scratch->size / size) {
        /* A quarter more than asked, so that slowly growing batches do not reallocate each time. */
        count += count / 4;
        free(scratch->data);
        scratch->data = hg_alloc_aligned(count, size);
        scratch->size = count * size;
    }
    return scratch->data;
}

void hg_scratch_free(hg_scratch *scratch, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(scratch[i].data);
}

hg_precision hg_precision_resolve(hg_precision precision)
{
    if (precision != HG_BEST_PRECISION)
        return precision;
    return chosen_kernels()->fast_int16 ? HG_INT16 : HG_FP32;
}

hg_compute *hg_compute_new(hg_precision precision)
{
    hg_blas_keep_to_one_thread();
    hg_compute *compute = hg_alloc(1, sizeof *compute);
    compute->kernels = chosen_kernels();
    compute->precision = hg_precision_resolve(precision);
    hg_compute_use_threads(compute, 1);
    return compute;
}

static void reserve_members(hg_compute *compute, size_t threads)
{
    while (compute->members.count < threads)
        hg_push(&compute->members, (hg_scratch){});
}

void hg_compute_use_threads(hg_compute *compute, size_t threads)
{
    hg_team_free(compute->own_team);
    compute->own_team = hg_team_new(threads);
    reserve_members(compute, threads);
}

void hg_compute_use_idle_threads(hg_compute *compute)
{
    size_t most = hg_workers_renew_team();
    compute->team_varies = most > 0;
    reserve_members(compute, most);
}

hg_team *hg_compute_team(const hg_compute *compute)
{
    return compute->team_varies ? hg_workers_team() : compute->own_team;
}

void hg_compute_free(hg_compute *compute)
{
    if (!compute)
        return;
    hg_team_free(compute->own_team);
    hg_scratch_free(compute->operands, HG_COUNT(compute->operands));
    hg_scratch_free(compute->members.items, compute->members.count);
    free(compute->members.items);
    free(compute);
}
