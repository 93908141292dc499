/* What the shim reads: a compiler's command line. After a newline comes the options file `o`. */
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "fuzz.h"
#include "shim/command_line.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(a);
    error err;
    /* So that no other file can be named. */
    const char *text = text_replace(a, fuzz_text(a, data, size), "/", "_");
    const char *options = text + strcspn(text, "\n");
    const char *before = path_absolute(a, NULL, ".");
    const char *folder = folder_temporary(a, &err);
    fuzz_require(folder && chdir(folder) == 0 && file_write("o", options, strlen(options), &err),
                 "there is room for the options file");
    text_list words = text_words(a, text_slice(a, text, (size_t)(options - text)));
    gcc_line_parse(a, &words);
    nvcc_words_of_variable(a, options);
    nvcc_line line = nvcc_line_parse(a, &words);
    fuzz_require(nvcc_line_target_flags(a, &line, "sm_75+sm_86").count > 0,
                 "every mode gets a target");
    for (size_t i = 0; i < words.count; i++) {
        text_list again = text_words(a, text_quote(a, words.items[i]));
        fuzz_require(again.count == 1 && text_equal(again.items[0], words.items[i]),
                     "a quoted word is that word");
    }
    fuzz_require(chdir(before) == 0, "the folder is still there");
    return 0;
}
