/* What a project's settings are for, by their names, defaults and uses; and the lines that set
 * them. These are guesses, the best first. A trial shows which one holds. */
#ifndef CUSWEEP_INIT_SETTINGS_H
#define CUSWEEP_INIT_SETTINGS_H

#include "init/guesses.h"
#include "init/survey.h"

/* What turns its CUDA code on. With `sure`, only a switch whose name leaves no doubt. */
guesses settings_for_cuda(const survey *s, bool sure);

/* What chooses CUDA among its back ends. */
guesses settings_for_back_end(const survey *s);

/* The choice of a back end, or an option that is off, where `complaint` names it. */
guesses settings_for_asked_choice(const survey *s, const char *complaint);

/* What keeps a setup.py from downloading a wheel. */
guesses settings_for_source_build(const survey *s);

/* Those that name a compiler or toolkit of their own, or that `complaint` asks for. */
guesses settings_for_tools(const survey *s, const char *complaint);

/* Where CMake has stumbled over a Python that cannot run. */
guesses settings_for_python(const survey *s, const char *complaint);

/* Turns on tests, examples or benchmarks, which may be all the CUDA code that is compiled. */
guesses settings_for_programs(const survey *s);

/* The one to take untried, where there is no sure one. */
guesses settings_likeliest_for_cuda(const survey *s);

#endif
