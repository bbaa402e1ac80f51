/* Teams that workers borrow in turn. Were each to keep its own, a run would come to hold the square
 * of its threads. */
#ifndef HG_BASE_LOANS_H
#define HG_BASE_LOANS_H

#include <pthread.h>

#include "base/memory.h"
#include "base/team.h"

/* Set `room` and `lock`, and zero the rest. Any thread may use it. */
typedef struct {
    size_t room; /* for more helpers */
    pthread_mutex_t lock;
    HG_VECTOR(hg_team *) spare;
} hg_loans;

/* A team of that size, or nullptr while those on loan leave no room for one. */
hg_team *hg_loans_borrow(hg_loans *loans, size_t size);
/* Accepts nullptr. */
void hg_loans_return(hg_loans *loans, hg_team *team);
/* Once all are back. */
void hg_loans_free(hg_loans *loans);

#endif
