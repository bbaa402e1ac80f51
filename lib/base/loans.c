#include "base/loans.h"

static hg_team *take_spare(hg_loans *loans, size_t size)
{
    for (size_t i = 0; i < loans->spare.count; i++) {
        hg_team *team = loans->spare.items[i];
        if (hg_team_size(team) == size) {
            loans->spare.items[i] = loans->spare.items[--loans->spare.count];
            return team;
        }
    }
    return nullptr;
}

static void disband_spare(hg_loans *loans)
{
    hg_team *team = loans->spare.items[--loans->spare.count];
    loans->room += hg_team_size(team) - 1;
    hg_team_free(team);
}

hg_team *hg_loans_borrow(hg_loans *loans, size_t size)
{
    if (size < 2)
        return nullptr;
    pthread_mutex_lock(&loans->lock);
    hg_team *team = take_spare(loans, size);
    while (!team && loans->room < size - 1 && loans->spare.count)
        disband_spare(loans);
    if (!team && loans->room >= size - 1) {
        team = hg_team_new(size);
        loans->room -= hg_team_size(team) - 1;
    }
    pthread_mutex_unlock(&loans->lock);
    return team;
}

void hg_loans_return(hg_loans *loans, hg_team *team)
{
    if (!team)
        return;
    pthread_mutex_lock(&loans->lock);
    hg_push(&loans->spare, team);
    pthread_mutex_unlock(&loans->lock);
}

void hg_loans_free(hg_loans *loans)
{
    while (loans->spare.count)
        disband_spare(loans);
    free(loans->spare.items);
}
