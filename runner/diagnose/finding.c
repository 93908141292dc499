#include "diagnose/finding.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    LEAD_LONGEST = 140 /* leaves more than half of the evidence to the message */
};

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* At most `longest` bytes, of whole characters. */
static span shorten(span text, size_t longest)
{
    if (text.size > longest) {
        text.size = longest;
        while (text.size > 0 && continues_character(text.text[text.size])) {
            text.size--;
        }
    }
    return text;
}

/* The start of a word shortly before `place`, or of a character where there is no such word. */
static const char *lead_start(const char *place)
{
    const char *start = place - LEAD_LONGEST;
    const char *space = memchr(start, ' ', LEAD_LONGEST / 2);
    if (space) {
        return space + 1;
    }
    while (start < place && continues_character(*start)) {
        start++;
    }
    return start;
}

static void quote_line(finding *f, const view *v, size_t at)
{
    const char *place = v->all.text + at;
    span line = view_line(v, at, EVIDENCE_LONGEST + 1, EVIDENCE_LONGEST + 1);
    bool cut_start = line.size > EVIDENCE_LONGEST && place - line.text > LEAD_LONGEST;
    const char *start = cut_start ? lead_start(place) : line.text;
    span rest = {start, (size_t)(line.text + line.size - start)};
    span shown = shorten(rest, EVIDENCE_LONGEST);
    snprintf(f->evidence, sizeof f->evidence, "%s%.*s%s", cut_start ? "..." : "", (int)shown.size,
             shown.text, shown.size < rest.size ? "..." : "");
}

void finding_quote(finding *f, const view *v, size_t at, const match *found)
{
    quote_line(f, v, at);
    for (size_t i = 1; i < PATTERN_GROUPS; i++) {
        span group = shorten(found->groups[i], GROUP_LONGEST);
        for (size_t j = 0; j < group.size; j++) {
            f->groups[i][j] = (char)(group.text[j] == '\n' ? ' ' : group.text[j]);
        }
        f->groups[i][group.size] = '\0';
    }
}

/* Appends `text` with its names filled in. False when one of them is not known. */
static bool fill(arena *a, buffer *out, span text, const finding *f, const facts *known)
{
    const struct {
        const char *name, *value;
    } values[] = {
        {"{1}", f->groups[1]},       {"{2}", f->groups[2]},         {"{3}", f->groups[3]},
        {"{gcc}", known->gcc.value}, {"{cuda}", known->cuda.value}, {"{torch}", known->torch.value},
    };
    bool complete = true;
    for (size_t at = 0; at < text.size;) {
        size_t i = 0;
        while (i < COUNT_OF(values) && !text_starts(text.text + at, values[i].name)) {
            i++;
        }
        if (i == COUNT_OF(values)) {
            buffer_add(a, out, text.text + at++, 1);
            continue;
        }
        bool is_known = values[i].value && *values[i].value;
        buffer_print(a, out, "%s", is_known ? values[i].value : values[i].name);
        complete = complete && is_known;
        at += strlen(values[i].name);
    }
    return complete;
}

const char *finding_advice(arena *a, const finding *f, const facts *known)
{
    buffer out = {0};
    const char *rest = f->rule->advice;
    for (;;) {
        const char *open = strstr(rest, "[[");
        const char *close = open ? strstr(open, "]]") : NULL;
        fill(a, &out, (span){rest, close ? (size_t)(open - rest) : strlen(rest)}, f, known);
        if (!close) {
            return buffer_text(&out);
        }
        buffer part = {0};
        if (fill(a, &part, (span){open + 2, (size_t)(close - open - 2)}, f, known)) {
            buffer_add(a, &out, buffer_text(&part), part.size);
        }
        rest = close + 2;
    }
}
