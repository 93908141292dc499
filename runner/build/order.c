#include "build/build.h"

const field build_order_fields[] = {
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
    FIELD_STRUCT(build_order, source, RECORD, source_fields),
    FIELD_STRUCT(build_order, build, RECORD, matrix_build_fields),
    FIELD_STRUCT(build_order, tools, RECORD, toolset_fields),
    {0},
};
