#include "values.h"

enum { KEY_BYTES = 32 };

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
    set(&all, "place", of_point(event.x, event.z));
    set(&all, "square", of_square(event.column, event.row));
    set(&all, "side", of_int(event.side));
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
    set(&all, "spectator", of_bool(info.spectator));
    set(&all, "following", of_int(info.following));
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
    set(&all, "facing", of_point(entity.facing_x, entity.facing_z));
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
    Values values = to_values(given->values[2], NULL);
    uint64_t target = to_int(given->values[1]), number = 0;
    ColdflameCode code = coldflame_do(self->client, given->texts[0], target, values.first, values.count, &number);
    values_free(values);
    return outcome(self, code, number);
}

static Variant offer(Native *self, const Arguments *given) {
    ColdflameValue value = {.kind = COLDFLAME_VALUE_BOOLEAN};
    coldflame_offer(self->client, to_int(given->values[0]), to_int(given->values[1]), &value);
    return of_value(&value);
}

static Variant cooldown(Native *self, const Arguments *given) {
    double seconds = 0;
    coldflame_cooldown(self->client, given->texts[0], &seconds);
    return of_float(seconds);
}

static Variant launches(Native *self, const Arguments *given) {
    Variant all = of_array();
    ColdflameLaunch launch = {.size = sizeof launch};
    for (size_t index = 0; coldflame_launch(self->client, index, &launch) == COLDFLAME_OK; index++) {
        Variant one = of_dictionary();
        set(&one, "action", of_int(launch.action));
        set(&one, "prefab", of_text(launch.prefab));
        set(&one, "position", of_point(launch.x, launch.z));
        set(&one, "facing", of_point(launch.facing_x, launch.facing_z));
        append(&all, one);
    }
    return all;
}

static Variant zone(Native *self, const Arguments *given) {
    ColdflameZone zone = {.size = sizeof zone, .name = "", .label = "", .sheet = "", .light = -1};
    coldflame_zone(self->client, &zone);
    Variant all = of_dictionary();
    set(&all, "name", of_text(zone.name));
    set(&all, "label", of_text(zone.label));
    set(&all, "sheet", of_text(zone.sheet));
    set(&all, "light", zone.light < 0 ? of_nothing() : of_float(zone.light));
    set(&all, "origin", of_point(zone.x, zone.z));
    set(&all, "tile_size", of_float(zone.tile_size));
    set(&all, "size", of_square(zone.columns, zone.rows));
    return all;
}

static Variant chunks(Native *self, const Arguments *given) {
    const ColdflameChunk *chunks;
    size_t count = 0;
    coldflame_chunks(self->client, &chunks, &count);
    Variant all = of_array();
    for (size_t index = 0; index < count; index++) append(&all, of_square(chunks[index].column, chunks[index].row));
    return all;
}

static Variant tile(Native *self, const Arguments *given) {
    uint32_t tile = 0;
    coldflame_tile(self->client, to_int(given->values[0]), to_int(given->values[1]), to_int(given->values[2]), &tile);
    return of_int(tile);
}

static Variant footing(Native *self, const Arguments *given) {
    ColdflameFooting footing = {.size = sizeof footing, .speed = 1};
    coldflame_footing(self->client, to_int(given->values[0]), to_int(given->values[1]), &footing);
    Variant all = of_dictionary();
    set(&all, "solid", of_bool(footing.solid));
    set(&all, "opaque", of_bool(footing.opaque));
    set(&all, "speed", of_float(footing.speed));
    return all;
}

static Variant asset(Native *self, const Arguments *given) {
    const uint8_t *bytes = NULL;
    size_t count = 0;
    coldflame_asset(self->client, given->texts[0], &bytes, &count);
    return of_bytes(bytes, count);
}

static Variant look(Native *self, const Arguments *given) {
    ColdflameValue value = {.kind = COLDFLAME_VALUE_MAP};
    coldflame_look(self->client, to_int(given->values[0]), &value);
    return of_value(&value);
}

static Variant staging(Native *self, const Arguments *given) {
    ColdflameValue value = {.kind = COLDFLAME_VALUE_MAP};
    coldflame_staging(self->client, &value);
    return of_value(&value);
}

static Variant trees(Native *self, const Arguments *given) {
    ColdflameValue value = {.kind = COLDFLAME_VALUE_LIST};
    (to_bool(given->values[0]) ? coldflame_labels : coldflame_windows)(self->client, &value);
    return of_value(&value);
}

static Variant press(Native *self, const Arguments *given) {
    Values inputs = to_values(given->values[2], given->values[3]);
    char *const *key = given->texts;
    uint64_t number = 0;
    ColdflameCode code = coldflame_press(self->client, key[0], key[1], inputs.first, inputs.count, &number);
    values_free(inputs);
    return outcome(self, code, number);
}

static Variant drag(Native *self, const Arguments *given) {
    Values inputs = to_values(given->values[4], given->values[5]);
    char *const *key = given->texts;
    uint64_t number = 0;
    ColdflameCode code =
        coldflame_drag(self->client, key[0], key[1], key[2], key[3], inputs.first, inputs.count, &number);
    values_free(inputs);
    return outcome(self, code, number);
}

static Variant close_window(Native *self, const Arguments *given) {
    uint64_t number = 0;
    ColdflameCode code = coldflame_close_window(self->client, given->texts[0], &number);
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
    {"offer", 2, offer},
    {"cooldown", 1, cooldown},
    {"launches", 0, launches},
    {"zone", 0, zone},
    {"chunks", 0, chunks},
    {"tile", 3, tile},
    {"footing", 2, footing},
    {"asset", 1, asset},
    {"look", 1, look},
    {"staging", 0, staging},
    {"trees", 1, trees},
    {"press", 4, press},
    {"drag", 6, drag},
    {"close_window", 1, close_window},
    {"say", 1, say},
    {0},
};
