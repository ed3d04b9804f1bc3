#include "methods.h"

#include <stdlib.h>

// More than fit in a message, so that the library is the one to refuse them.
enum { ACTION_ARGUMENTS_MAX = 2048, KEY_BYTES = 32 };

static Variant of_value(const ColdflameValue *value) {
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

// An int is an entity. What can be no argument becomes a list, which the library refuses.
static ColdflameValue to_value(const Variant *given) {
    double number = to_bool(given) ? 1 : to_float(given);
    ColdflameValue value = {.number = number, .entity = to_int(given), .text = to_text(given)};
    switch (type_of(given)) {
    case GDEXTENSION_VARIANT_TYPE_NIL: value.kind = COLDFLAME_VALUE_NOTHING; break;
    case GDEXTENSION_VARIANT_TYPE_BOOL: value.kind = COLDFLAME_VALUE_BOOLEAN; break;
    case GDEXTENSION_VARIANT_TYPE_FLOAT: value.kind = COLDFLAME_VALUE_NUMBER; break;
    case GDEXTENSION_VARIANT_TYPE_STRING: value.kind = COLDFLAME_VALUE_TEXT; break;
    case GDEXTENSION_VARIANT_TYPE_INT: value.kind = COLDFLAME_VALUE_ENTITY; break;
    default: value.kind = COLDFLAME_VALUE_LIST;
    }
    return value;
}

// The action's number, 0 if nothing can be sent just now, the caller's mistake in words, or a refusal in a list.
static Variant outcome(const Native *self, ColdflameCode code, uint64_t number) {
    if (code == COLDFLAME_OK) return of_int(number);
    if (code == COLDFLAME_TOO_LONG || code == COLDFLAME_BAD_TEXT) {
        Variant refusal = of_array();
        append(&refusal, of_text(code == COLDFLAME_TOO_LONG ? "too-long" : "bad-text"));
        return refusal;
    }
    bool is_mistake = self->client && code != COLDFLAME_NOT_CONNECTED && code != COLDFLAME_BACKLOG;
    return is_mistake ? of_text(coldflame_code_text(code)) : of_int(0);
}

static Variant close_client(Native *self, const Arguments *given) {
    coldflame_close(self->client);
    self->client = NULL;
    return of_nothing();
}

static Variant open_client(Native *self, const Arguments *given) {
    close_client(self, given);
    uint8_t key[KEY_BYTES];
    int length = 0;
    for (Variant byte; length < KEY_BYTES && item_at(given->values[7], length, &byte); drop(byte)) {
        key[length++] = (uint8_t)to_int(&byte);
    }
    ColdflameOptions options = {
        .size = sizeof options,
        .address = given->texts[0],
        .name = given->texts[1],
        .character = given->texts[2],
        .password = given->texts[3],
        .ticket = given->texts[4],
        .fingerprint = given->texts[5],
        .identity_dir = given->texts[6],
        .key = length == KEY_BYTES ? key : NULL,
    };
    ColdflameCode code = coldflame_connect(&options, &self->client);
    return of_text(code == COLDFLAME_OK ? "" : coldflame_code_text(code));
}

static Variant next_event(Native *self, const Arguments *given) {
    ColdflameEvent event = {.size = sizeof event};
    if (coldflame_poll(self->client, &event) != COLDFLAME_OK) return of_nothing();
    Variant all = of_dictionary();
    set(&all, "kind", of_int(event.kind));
    set(&all, "entity", of_int(event.entity));
    set(&all, "target", of_int(event.target));
    set(&all, "action", of_int(event.action));
    set(&all, "damage", of_float(event.damage));
    set(&all, "name", of_text(event.name));
    set(&all, "text", of_text(event.text));
    return all;
}

static Variant info(Native *self, const Arguments *given) {
    ColdflameInfo info = {.size = sizeof info, .server_name = "", .fingerprint = "", .world = "", .phase = ""};
    info.world_name = "";
    if (coldflame_info(self->client, &info) != COLDFLAME_OK) info.status = COLDFLAME_STATUS_ENDED;
    Variant all = of_dictionary();
    set(&all, "status", of_int(info.status));
    set(&all, "player", of_int(info.player));
    set(&all, "server_name", of_text(info.server_name));
    set(&all, "fingerprint", of_text(info.fingerprint));
    set(&all, "world", of_text(info.world_name));
    set(&all, "preset", of_text(info.world));
    set(&all, "day_seconds", of_float(info.day_seconds));
    set(&all, "phase", of_text(info.phase));
    set(&all, "paused", of_bool(info.paused));
    set(&all, "use_reach", of_float(info.use_reach));
    set(&all, "attack_reach", of_float(info.attack_reach));
    set(&all, "tick", of_float(info.tick));
    set(&all, "round_trip_seconds", of_float(info.round_trip_seconds));
    set(&all, "frames", of_int(info.frames));
    set(&all, "checksums", of_int(info.checksums));
    set(&all, "divergences", of_int(info.divergences));
    set(&all, "reconnects", of_int(info.reconnects));
    set(&all, "bytes_received", of_int(info.bytes_received));
    set(&all, "bytes_sent", of_int(info.bytes_sent));
    return all;
}

static Variant list(Native *self, const Arguments *given) {
    const uint64_t *ids;
    size_t count = 0;
    (to_bool(given->values[0]) ? coldflame_held : coldflame_entities)(self->client, &ids, &count);
    Variant all = of_array();
    for (size_t index = 0; index < count; index++) append(&all, of_int(ids[index]));
    return all;
}

static Variant entity(Native *self, const Arguments *given) {
    ColdflameEntity entity = {.size = sizeof entity};
    Variant all = of_dictionary();
    if (coldflame_entity(self->client, to_int(given->values[0]), &entity) != COLDFLAME_OK) return all;
    set(&all, "prefab", of_text(entity.prefab));
    set(&all, "tags", of_value(&entity.tags));
    set(&all, "holder", of_int(entity.holder));
    set(&all, "position", of_point(entity.x, entity.z));
    set(&all, "server_position", of_point(entity.server_x, entity.server_z));
    set(&all, "velocity", of_point(entity.velocity_x, entity.velocity_z));
    return all;
}

static Variant position(Native *self, const Arguments *given) {
    ColdflameEntity entity = {.size = sizeof entity};
    ColdflameCode code = coldflame_entity(self->client, to_int(given->values[0]), &entity);
    return code == COLDFLAME_OK ? of_point(entity.x, entity.z) : of_nothing();
}

static Variant has_tag(Native *self, const Arguments *given) {
    return of_bool(coldflame_find_tag(self->client, to_int(given->values[0]), given->texts[1]) == COLDFLAME_OK);
}

static const char *unless_empty(const char *text) { return text && *text ? text : NULL; }

static Variant read_value(Native *self, const Arguments *given) {
    const char *component = unless_empty(given->texts[1]), *field = unless_empty(given->texts[2]);
    ColdflameValue value = {.kind = COLDFLAME_VALUE_NOTHING};
    coldflame_read(self->client, to_int(given->values[0]), component, field, &value);
    return of_value(&value);
}

static Variant schema(Native *self, const Arguments *given) {
    ColdflameValue value = {.kind = COLDFLAME_VALUE_MAP};
    coldflame_schema(self->client, &value);
    return of_value(&value);
}

static Variant walk(Native *self, const Arguments *given) {
    return outcome(self, coldflame_walk(self->client, to_float(given->values[0]), to_float(given->values[1])), 0);
}

static Variant act(Native *self, const Arguments *given) {
    uint64_t number = 0;
    ColdflameCode code = coldflame_act(self->client, given->texts[0], to_int(given->values[1]), &number);
    return outcome(self, code, number);
}

static Variant do_action(Native *self, const Arguments *given) {
    ColdflameValue *values = calloc(ACTION_ARGUMENTS_MAX, sizeof *values);
    if (!values) return outcome(self, COLDFLAME_INTERNAL, 0);
    size_t count = 0;
    for (Variant item; count < ACTION_ARGUMENTS_MAX && item_at(given->values[2], count, &item); drop(item)) {
        values[count++] = to_value(&item);
    }
    uint64_t number = 0;
    ColdflameCode code = coldflame_do(self->client, given->texts[0], to_int(given->values[1]), values, count, &number);
    while (count > 0) free((char *)values[--count].text);
    free(values);
    return outcome(self, code, number);
}

static Variant say(Native *self, const Arguments *given) {
    uint64_t number = 0;
    ColdflameCode code = coldflame_say(self->client, given->texts[0], &number);
    return outcome(self, code, number);
}

const Method METHODS[] = {
    {"open", 8, open_client},
    {"close", 0, close_client},
    {"poll", 0, next_event},
    {"info", 0, info},
    {"list", 1, list},
    {"entity", 1, entity},
    {"position", 1, position},
    {"has_tag", 2, has_tag},
    {"read", 3, read_value},
    {"schema", 0, schema},
    {"walk", 2, walk},
    {"act", 2, act},
    {"do_action", 3, do_action},
    {"say", 1, say},
    {0},
};
