/* A project's calls that compile one source into one object, as pieces of shared work. */
#ifndef CUSWEEP_SHIM_CACHE_H
#define CUSWEEP_SHIM_CACHE_H

#include "shim/command_line.h"
#include "shim/piece.h"

/* Runs such a call of nvcc with its steps shared. False where it does not suit the cache, and where
 * it failed: it has then said and recorded nothing, and is to be run as it is. */
bool cache_nvcc(shim *s, const text_list *words, const nvcc_line *line);

/* Whether such a call of gcc suits the cache. If so `work`, which has its program and words, is
 * described for it. */
bool cache_gcc(piece *work, shim *s, const char *input, const char *output);

/* Whether all that gcc would read and write for these words can be known. */
bool cache_suits_gcc(const shim *s, const text_list *words);

bool cache_includes_by_assembly(const char *text);

/* All that decides what the compilers do, beside their arguments and the files that they read. */
const char *cache_key(const shim *s);

/* The same for the toolkit's own steps, which is the same for every gcc. */
const char *cache_toolkit_key(const shim *s);

/* A source's name and content; NULL where it cannot be read. */
const char *cache_source_key(const shim *s, const char *input);

#endif
