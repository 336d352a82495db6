#include "sim/ptx/types.h"

#include "base/text.h"

const struct ptx_type_info ptx_types[PTX_TYPE_COUNT] = {
#define X(id, name, bits, class) {name, bits, CLASS_##class},
    PTX_TYPES(X)
#undef X
};

bool ptx_type_named(const char *name, enum ptx_type *type)
{
    for (unsigned i = 0; i < PTX_TYPE_COUNT; i++) {
        if (name[0] == ptx_types[i].name[0] && streq(name, ptx_types[i].name)) {
            *type = i;
            return true;
        }
    }
    return false;
}

bool ptx_space_named(const char *name, enum space *space)
{
    /* Every block is a cluster of its own, so a cluster's shared memory is the block's. */
    static const struct {
        const char *name;
        enum space space;
    } spaces[] = {
        {"global", SPACE_GLOBAL},      {"shared", SPACE_SHARED},
        {"shared::cta", SPACE_SHARED}, {"shared::cluster", SPACE_SHARED},
        {"local", SPACE_LOCAL},        {"const", SPACE_CONST},
        {"param", SPACE_PARAM},        {"param::entry", SPACE_PARAM},
        {"param::func", SPACE_PARAM},
    };
    for (size_t i = 0; i < COUNT(spaces); i++) {
        if (streq(name, spaces[i].name)) {
            *space = spaces[i].space;
            return true;
        }
    }
    return false;
}
