#include "values.h"

#include <stdlib.h>

// More than fit in a message, so that the library is the one to refuse them.
enum { VALUES_MAX = 2048 };

Variant of_value(const ColdflameValue *value) {
    switch (value->kind) {
    case COLDFLAME_VALUE_BOOLEAN: return of_bool(value->number != 0);
    case COLDFLAME_VALUE_NUMBER: return of_float(value->number);
    case COLDFLAME_VALUE_TEXT: return of_text(value->text);
    case COLDFLAME_VALUE_ENTITY: return of_int(value->entity);
    case COLDFLAME_VALUE_LIST: {
        Variant list = of_array();
        for (size_t index = 0; index < value->count; index++) append(&list, of_value(&value->items[index]));
        return list;
    }
    case COLDFLAME_VALUE_MAP: {
        Variant map = of_dictionary();
        for (size_t at = 0; at < value->count; at++) set(&map, value->items[at].key, of_value(&value->items[at]));
        return map;
    }
    default: return of_nothing();
    }
}

static ColdflameValue to_point(const Variant *vector) {
    ColdflameValue *along = calloc(2, sizeof *along);
    Variant number;
    for (int axis = 0; along && axis < 2 && item_at(vector, axis, &number); axis++) {
        along[axis] = (ColdflameValue){.kind = COLDFLAME_VALUE_NUMBER, .number = to_float(&number)};
    }
    return (ColdflameValue){.kind = COLDFLAME_VALUE_LIST, .items = along, .count = 2};
}

// An int is an entity. What can be no argument becomes a map, which the library refuses.
static ColdflameValue to_value(const Variant *given) {
    double number = to_bool(given) ? 1 : to_float(given);
    ColdflameValue value = {.number = number, .entity = to_int(given), .text = to_text(given)};
    switch (type_of(given)) {
    case GDEXTENSION_VARIANT_TYPE_NIL: value.kind = COLDFLAME_VALUE_NOTHING; break;
    case GDEXTENSION_VARIANT_TYPE_BOOL: value.kind = COLDFLAME_VALUE_BOOLEAN; break;
    case GDEXTENSION_VARIANT_TYPE_FLOAT: value.kind = COLDFLAME_VALUE_NUMBER; break;
    case GDEXTENSION_VARIANT_TYPE_STRING: value.kind = COLDFLAME_VALUE_TEXT; break;
    case GDEXTENSION_VARIANT_TYPE_INT: value.kind = COLDFLAME_VALUE_ENTITY; break;
    case GDEXTENSION_VARIANT_TYPE_VECTOR2: return to_point(given);
    default: value.kind = COLDFLAME_VALUE_MAP;
    }
    return value;
}

Values to_values(const Variant *values, const Variant *keys) {
    Values all = {.first = calloc(VALUES_MAX, sizeof *all.first)};
    if (!all.first) return (Values){.count = 1};
    for (Variant item, key; all.count < VALUES_MAX && item_at(values, all.count, &item); all.count++) {
        all.first[all.count] = to_value(&item);
        drop(item);
        if (keys && item_at(keys, all.count, &key)) {
            all.first[all.count].key = to_text(&key);
            drop(key);
        }
    }
    return all;
}

void values_free(Values values) {
    for (size_t index = 0; values.first && index < values.count; index++) {
        free((char *)values.first[index].key);
        free((char *)values.first[index].text);
        free((ColdflameValue *)values.first[index].items);
    }
    free(values.first);
}

static Variant refusal(const char *name) {
    Variant list = of_array();
    append(&list, of_text(name));
    return list;
}

Variant outcome(const Native *self, ColdflameCode code, uint64_t number) {
    if (code == COLDFLAME_OK) return of_int(number);
    if (code == COLDFLAME_TOO_LONG) return refusal("too-long");
    if (code == COLDFLAME_BAD_TEXT) return refusal("bad-text");
    if (code == COLDFLAME_NOT_FOUND) return refusal("gone");
    bool is_mistake = self->client && code != COLDFLAME_NOT_CONNECTED && code != COLDFLAME_BACKLOG;
    return is_mistake ? of_text(coldflame_code_text(code)) : of_int(0);
}
