#include "build/build.h"

#include "plan/plan.h"

static const field order_fields[] = {
    FIELD(build_order, cell, TEXT),
    FIELD(build_order, target, TEXT),
    FIELD(build_order, log, TEXT),
    FIELD(build_order, sandbox, TEXT),
    FIELD(build_order, jobs, LONG),
    FIELD(build_order, cache, TEXT),
    FIELD(build_order, slots.folder, TEXT),
    FIELD(build_order, slots.count, LONG),
    FIELD(build_order, slots.weight, LONG),
    FIELD(build_order, state, TEXT),
    {0},
};

json_t *build_order_to_json(const build_order *order)
{
    json_t *object = document_from_record(order, order_fields);
    json_object_set_new(object, "source", document_from_record(&order->source, source_fields));
    json_object_set_new(object, "build", document_from_record(&order->build, plan_build_fields));
    json_object_set_new(object, "tools", toolset_to_json(&order->tools));
    return object;
}

void build_order_from_json(build_order *out, arena *a, const json_t *object)
{
    *out = (build_order){0};
    document_to_record(out, a, object, order_fields);
    document_to_record(&out->source, a, json_object_get(object, "source"), source_fields);
    document_to_record(&out->build, a, json_object_get(object, "build"), plan_build_fields);
    toolset_from_json(&out->tools, a, json_object_get(object, "tools"));
}
