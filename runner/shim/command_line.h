/* Reads the command lines of gcc and nvcc, and amends nvcc's. Nothing is run. */
#ifndef CUSWEEP_SHIM_COMMAND_LINE_H
#define CUSWEEP_SHIM_COMMAND_LINE_H

#include "base/text.h"

typedef struct {
    /* Every word but the two kinds below, with options files expanded. An option that only nvcc has
     * is joined to its value. */
    text_list others;
    text_list targets; /* the words that name targets */
    const char *ccbin; /* the host compiler that it names, or NULL */
    text_list inputs;
    const char *output;
    const char *module; /* with -ptx, -cubin or -fatbin: the ending of the file that it makes */
    bool one_target;    /* its mode takes no more than one */
    bool lto;           /* -dlto */
    bool native;        /* its one target is the GPU of the machine */
    bool compile_only;
    bool makes_object; /* -c or -dc, and nothing beside the object */
    bool keeps;        /* its intermediate files, under names that are the same in every call */
    bool allows_any_gcc;
    size_t files_read; /* options files */
} nvcc_line;

nvcc_line nvcc_line_parse(arena *a, const text_list *words);

/* Whether one of its inputs is compiled as CUDA, by its ending or by -x cu. */
bool nvcc_line_is_cuda(const nvcc_line *line, const char *input);

/* Its `others`, without the inputs, the mode and the output. */
text_list nvcc_line_reading(arena *a, const nvcc_line *line);

/* The flags that give a line which names no target this one, as far as its mode allows. */
text_list nvcc_line_target_flags(arena *a, const nvcc_line *line, const char *target_id);

typedef struct {
    text_list inputs;
    text_list libraries; /* the folders of -L */
    text_list linked;    /* the names of -l */
    text_list reading;   /* its words, without those that say what to write and where */
    const char *output;
    bool links, compiles;
    bool preprocesses; /* -E */
    bool reads_source; /* to make more of it than a list of dependencies */
} gcc_line;

gcc_line gcc_line_parse(arena *a, const text_list *given);

/* An options file. A backslash protects the next character, and double quotes are dropped. */
text_list nvcc_words_of_file(arena *a, const char *text);

/* NVCC_APPEND_FLAGS or NVCC_PREPEND_FLAGS. Double quotes join, and stay in the word. */
text_list nvcc_words_of_variable(arena *a, const char *text);

/* The names in a value of --options-file, between commas that are not in double quotes. */
text_list nvcc_words_of_list(arena *a, const char *text);

#endif
