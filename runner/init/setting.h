/* One setting of a project's: what its value means, and the line that gives it another. */
#ifndef CUSWEEP_INIT_SETTING_H
#define CUSWEEP_INIT_SETTING_H

#include "init/draft.h"
#include "init/survey.h"

enum {
    MOST_GUESSES = 4 /* at settings of one kind */
};

/* Whether a name or value fits, in any case, one of the shell patterns that bars join. */
bool setting_word_is(const char *word, const char *choices);

/* Whether a word of its name fits one of the shell patterns that bars join. */
bool setting_has_word(const setting *one, const char *choices);

/* What the build files have in group 1 of an expression, in which @ is the setting's name. */
const char *setting_used_as(const survey *s, const setting *one, const char *expression);

bool setting_is_on(const setting *one);
bool setting_is_off(const setting *one);

draft_line setting_line(const survey *s, const setting *one, const char *value, const char *reason);

/* On or off, in the project's own word for it. */
const char *setting_switched(const survey *s, const setting *one, bool on);

#endif
