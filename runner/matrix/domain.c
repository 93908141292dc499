#include "matrix/domain.h"

#include "base/document.h"

enum {
    SHOWN_VALUES = 12
};

grid_domain *domain_new(arena *a, const text_list *axes)
{
    grid_domain *d = arena_alloc(a, 1, sizeof *d);
    d->a = a;
    for (size_t i = 0; i < axes->count; i++) {
        d->axes[i] = (axis_domain){.name = axes->items[i],
                                   .kind = spelling_kind(axes->items[i]),
                                   .index = document_own(a, json_object()),
                                   .exact = document_own(a, json_object())};
    }
    return d;
}

const char *domain_intern(arena *a, axis_domain *axis, const char *value)
{
    const json_t *known = json_object_get(axis->index, value);
    if (known) {
        return axis->values.items[json_integer_value(known)];
    }
    json_object_set_new(axis->index, value, json_integer((json_int_t)axis->values.count));
    text_list_add(a, &axis->values, text_copy(a, value));
    return axis->values.items[axis->values.count - 1];
}

const char *domain_summary(arena *a, const axis_domain *axis)
{
    text_list shown = axis->values;
    shown.count = shown.count < SHOWN_VALUES ? shown.count : SHOWN_VALUES;
    return text_format(a, "%s has %s%s", axis->name, text_list_join(a, &shown, ", "),
                       shown.count < axis->values.count ? " and more" : "");
}

const char *grid_value(const grid *g, const cell *c, const char *axis)
{
    long index = text_list_find(&g->axes, axis);
    return index < 0 ? NULL : c->values[index];
}
