#include "build/keep.h"

void keep_for_gpu(outcome *o, const workspace *w, const evidence *seen)
{
    (void)seen;
    for (size_t i = 0; i < o->count; i++) {
        if (w->order->build.check_gpu && o->items[i].verdict == VERDICT_PASS) {
            text_list_add(w->a, &o->items[i].notes,
                          "built, not run: this cusweep does not run check.gpu");
        }
    }
}
