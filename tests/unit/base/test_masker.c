#include <string.h>

#include "base/masker.h"
#include "unit.h"

static void credentials_in_output_are_masked_unasked(UNUSED_STATE)
{
    static const char *const cases[][2] = {
        {"GET https://me:pw@example.org/a@b.", "GET https://me:***@example.org/a@b."},
        {"'https://me:p@ss@example.org'", "'https://me:***@example.org'"},
        {"ftp://me:a/b#@example.org/x", "ftp://me:***@example.org/x"},
        {"git+https://ghp_x1@example.org/r", "git+https://***@example.org/r"},
        {"https://abc:x-oauth-basic@example.org", "https://***:x-oauth-basic@example.org"},
        {"https://gitlab-ci-token:abc@example.org", "https://gitlab-ci-token:***@example.org"},
        {"redis://:pw@h,redis://:other@h", "redis://:***@h,redis://:***@h"},
        {"https://h/x?a=1&access_token=abc&sig=d%2F#top",
         "https://h/x?a=1&access_token=***&sig=***#top"},
        {"> Authorization: Bearer abc.def", "> Authorization: Bearer ***"},
        {"nvcc -DAPI_TOKEN=\\\"abc\\\" --password=x -O2",
         "nvcc -DAPI_TOKEN=\\\"***\\\" --password=*** -O2"},
        {"https://me:\033[1mp\033[mw@h", "https://me:\033[1m***@h"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED_ARENA(a);
        const char *masked = masker_text(a, NULL, cases[i][0]);
        assert_string_equal(masked, cases[i][1]);
        assert_ptr_equal(masker_text(a, NULL, masked), masked);
    }
}

static void harmless_output_stays(UNUSED_STATE)
{
    static const char *const cases[] = {
        "ssh://builder@example.org/r https://example.org:8080/a@b https://[::1]/@scope/x",
        "docker://ubuntu:22.04@sha256:abc https://h?mail=a@b https://h/?max_tokens=4096",
        "a.cu:3:1: error: expected ';' before '}' token: int token=next;",
        "TOKENIZERS_PARALLELISM=false MAX_TOKENS=131072 USE_SECRET_SAUCE=ON TOKEN_TYPE=float16",
        "TOKENIZER=sentencepiece -DTOKENS_PER_BLOCK=1024 SORT_KEY=uint64_t PAD_TOKEN=padding",
        "PWD=/src TOKEN_FILE=/run/t SSH_KEY=~/.ssh/id HF_TOKEN= API_TOKEN=$OTHER SECRET=parse(x)",
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        SCOPED_ARENA(a);
        assert_string_equal(masker_text(a, NULL, cases[i]), cases[i]);
    }
}

static const char *streamed(arena *a, const char *text, size_t size, size_t step)
{
    text_capture got = {.a = a};
    masker *m = masker_new(a, &(text_list){0}, capture_sink(&got));
    for (size_t at = 0; at < size; at += step) {
        masker_add(m, text + at, size - at < step ? size - at : step);
    }
    assert_true(masker_end(m));
    return buffer_text(&got.text);
}

static void a_url_is_masked_wherever_the_reads_end(UNUSED_STATE)
{
    SCOPED_ARENA(a);
    static const char text[] = "\0A_TOKEN=false\nhttps://me:hunter2@h?token=abc";
    for (size_t step = 1; step < sizeof text; step++) {
        assert_string_equal(streamed(a, text, sizeof text - 1, step) + 1,
                            "A_TOKEN=false\nhttps://me:***@h?token=***");
    }
    buffer endless = {0};
    for (int i = 0; i < 9000; i++) {
        buffer_print(a, &endless, "https://me:hunter2@h ");
    }
    assert_null(strstr(streamed(a, endless.data, endless.size, 4099), "hunter2"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(credentials_in_output_are_masked_unasked),
        cmocka_unit_test(harmless_output_stays),
        cmocka_unit_test(a_url_is_masked_wherever_the_reads_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
