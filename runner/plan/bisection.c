#include "plan/bisection.h"

bisection bisection_begin(arena *a, size_t commits)
{
    return (bisection){arena_alloc(a, commits, sizeof(commit_state)), 0, commits - 1};
}

/* The middle of the longest stretch between skipped commits. Those come in stretches,
 * so the neighbours of one are the least likely to give an answer. */
static size_t middle_of_untried(const bisection *b)
{
    size_t best = 0;
    size_t longest = 0;
    for (size_t i = b->good + 1, length = 0; i < b->bad; i++) {
        length = b->states[i] == COMMIT_SKIPPED ? 0 : length + 1;
        if (length > longest) {
            longest = length;
            best = i - length / 2;
        }
    }
    return best;
}

static size_t middle_of_known(const bisection *b)
{
    size_t known = 0;
    for (size_t i = b->good + 1; i < b->bad; i++) {
        known += b->states[i] == COMMIT_KNOWN;
    }
    for (size_t i = b->good + 1, seen = 0; i < b->bad; i++) {
        if (b->states[i] == COMMIT_KNOWN && seen++ == known / 2) {
            return i;
        }
    }
    return 0;
}

size_t bisection_next(const bisection *b)
{
    size_t free_of_cost = middle_of_known(b);
    return free_of_cost ? free_of_cost : middle_of_untried(b);
}

void bisection_learn(bisection *b, size_t commit, verdict v)
{
    if (v == VERDICT_PASS) {
        b->good = commit;
    } else if (verdict_is_bad(v)) {
        b->bad = commit;
    } else {
        b->states[commit] = COMMIT_SKIPPED;
    }
}
