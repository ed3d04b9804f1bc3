// Plays the mod in ../../workshop: tiles, an asset, predicted actions, the interface and a change of zone.

#include <math.h>

#include "check.h"

#define NUMBER(value) {.kind = COLDFLAME_VALUE_NUMBER, .number = value}
#define POINT(x, z) \
    (ColdflameValue) { .kind = COLDFLAME_VALUE_LIST, .items = (ColdflameValue[]){NUMBER(x), NUMBER(z)}, .count = 2 }

enum { WALLS = 1, ROOF = 3 };

static ColdflameClient *client;
static ColdflameEvent event;
static uint64_t me;

static ColdflameValue get(ColdflameValue map, const char *key) {
    for (size_t index = 0; index < map.count; index++) {
        if (same(map.items[index].key, key)) return map.items[index];
    }
    return (ColdflameValue){.text = ""};
}

// The place in a list of the map that has this text under this key, or the list's length.
static size_t place_of(ColdflameValue list, const char *key, const char *text) {
    size_t index = 0;
    while (index < list.count && !same(get(list.items[index], key).text, text)) index++;
    return index;
}

static ColdflameValue read_all(ColdflameCode (*reader)(ColdflameClient *, ColdflameValue *)) {
    ColdflameValue value;
    OK(reader(client, &value));
    return value;
}

static bool purse_says(const char *text) {
    ColdflameValue purse = read_all(coldflame_windows).items[0];
    return same(get(get(purse, "children").items[0], "text").text, text);
}

static ColdflameZone zone_now(void) {
    ColdflameZone zone = {.size = sizeof zone};
    OK(coldflame_zone(client, &zone));
    return zone;
}

static uint32_t tile_at(uint32_t layer, int32_t column, int32_t row) {
    uint32_t tile;
    OK(coldflame_tile(client, layer, column, row, &tile));
    return tile;
}

static bool is_solid(int32_t column, int32_t row) {
    ColdflameFooting footing = {.size = sizeof footing};
    OK(coldflame_footing(client, column, row, &footing));
    return footing.solid;
}

static void reads_and_digs_tiles(void) {
    AWAIT(client, event.kind == COLDFLAME_EVENT_ZONE);
    CHECK(same(event.name, "main") && same(zone_now().label, "The workshop") && same(info_of(client).phase, ""));
    CHECK(zone_now().columns == 8 && zone_now().rows == 5 && zone_now().tile_size == 2 && zone_now().light == -1);
    AWAIT(client, event.kind == COLDFLAME_EVENT_TILES);
    const ColdflameChunk *chunks;
    size_t count;
    OK(coldflame_chunks(client, &chunks, &count));
    CHECK(event.side == 16 && count == 1 && chunks[0].layers == 4);
    CHECK(tile_at(WALLS, 6, 1) == 2 && tile_at(ROOF, 5, 3) == 0x80000003 && tile_at(99, 0, 0) == 0);
    CHECK(is_solid(6, 1) && !is_solid(5, 1) && is_solid(-1, 1));

    OK(coldflame_do(client, "dig", 0, &POINT(13, 3), 1, NULL));
    AWAIT(client, event.kind == COLDFLAME_EVENT_TILES);
    CHECK(event.column == 6 && event.row == 1 && event.side == 1 && tile_at(WALLS, 6, 1) == 0 && !is_solid(6, 1));
    CHECK(coldflame_do(client, "dig", 0, &POINT(NAN, 3), 1, NULL) == COLDFLAME_BAD_ARGUMENT);
    ColdflameValue hollow = {.kind = COLDFLAME_VALUE_LIST, .count = 2};
    CHECK(coldflame_do(client, "dig", 0, &hollow, 1, NULL) == COLDFLAME_NULL_POINTER);
}

static void fetches_a_picture(void) {
    ColdflameValue look;
    OK(coldflame_look(client, me, &look));
    char id[65];
    snprintf(id, sizeof id, "%s", get(look, "asset").text);
    const uint8_t *bytes;
    size_t count;
    CHECK(coldflame_asset(client, id, &bytes, &count) == COLDFLAME_PENDING);
    AWAIT(client, event.kind == COLDFLAME_EVENT_ASSET);
    CHECK(same(event.name, id) && same(event.text, ""));
    OK(coldflame_asset(client, id, &bytes, &count));
    CHECK(count > 4 && memcmp(bytes, "\x89PNG", 4) == 0);

    CHECK(coldflame_asset(client, memset(id, '0', 64), &bytes, &count) == COLDFLAME_PENDING);
    AWAIT(client, event.kind == COLDFLAME_EVENT_ASSET);
    CHECK(event.text[0] && coldflame_asset(client, id, &bytes, &count) == COLDFLAME_NOT_FOUND);
    CHECK(coldflame_asset(client, "smith.png", &bytes, &count) == COLDFLAME_BAD_ARGUMENT);
    CHECK(same(get(read_all(coldflame_staging), "music").text, "hum"));
}

static void works_at_the_anvil(void) {
    uint64_t anvil = get(read_all(coldflame_labels).items[0], "over").entity;
    CHECK(purse_says("Coins: 10") && coldflame_press(client, "forge", "forge", NULL, 0, NULL) == COLDFLAME_NOT_FOUND);
    OK(coldflame_do(client, "work", anvil, NULL, 0, NULL));
    AWAIT(client, event.kind == COLDFLAME_EVENT_WINDOWS && read_all(coldflame_windows).count == 2);

    ColdflameValue amount = NUMBER(3), value;
    CHECK(coldflame_press(client, "forge", "forge", &amount, 1, NULL) == COLDFLAME_NULL_POINTER);
    amount.key = "amount";
    OK(coldflame_press(client, "forge", "forge", &amount, 1, NULL));
    AWAIT(client, event.kind == COLDFLAME_EVENT_EFFECT);
    CHECK(same(event.name, "sparks") && event.x == 3 && event.z == 5.5);
    AWAIT(client, event.kind == COLDFLAME_EVENT_FLOAT);
    CHECK(event.entity == anvil && same(event.text, "Done") && same(event.name, "#00ff00"));
    AWAIT(client, event.kind == COLDFLAME_EVENT_LABELS);
    OK(coldflame_look(client, me, &value));
    CHECK(purse_says("Coins: 7") && same(get(value, "tint").text, "#ff0000"));

    OK(coldflame_drag(client, "forge", "ember", "forge", "bucket", NULL, 0, NULL));
    AWAIT(client, purse_says("Coins: 12"));
    OK(coldflame_close_window(client, "forge", NULL));
    AWAIT(client, read_all(coldflame_windows).count == 1);
    OK(coldflame_offer(client, place_of(get(read_all(coldflame_schema), "actions"), "name", "boast"), 0, &value));
    CHECK(same(value.text, "too poor"));
}

// Until the next poll no answer can have come, so all that shows before it is predicted.
static void throws_and_leaps(void) {
    ColdflameValue actions = get(read_all(coldflame_schema), "actions");
    ColdflameValue throw = actions.items[place_of(actions, "name", "throw")];
    CHECK(same(get(throw, "keys").items[0].text, "Mouse2") && get(throw, "cooldown").number == 600);
    CHECK(get(get(throw, "launch"), "speed").number == 3 && get(get(throw, "launch"), "seconds").number == 30);

    uint64_t action;
    double seconds;
    ColdflameLaunch launch = {.size = sizeof launch};
    OK(coldflame_do(client, "throw", 0, &POINT(13, 3), 1, &action));
    OK(coldflame_cooldown(client, "throw", &seconds));
    OK(coldflame_launch(client, 0, &launch));
    CHECK(seconds > 400 && launch.action == action && same(launch.prefab, "spark") && launch.facing_x == 1);
    AWAIT(client, event.kind == COLDFLAME_EVENT_ENTERED);
    CHECK(entity_of(client, event.entity).facing_x == 1 && coldflame_launch(client, 0, &launch) == COLDFLAME_NOT_FOUND);

    OK(coldflame_do(client, "leap", 0, &POINT(13, 3), 1, NULL));
    for (time_t start = time(NULL); entity_of(client, me).x <= 3; nap()) CHECK(time(NULL) - start < 120);
    CHECK(entity_of(client, me).server_x == 3);
    AWAIT(client, entity_of(client, me).server_x == 6);
}

int main(int count, char **words) {
    CHECK(count == 3);
    ColdflameOptions options = options_for(words, "cy");
    // Nothing can be kept there, so that each asset comes from the server.
    options.asset_dir = "/dev/null/assets";
    client = join(options);
    me = info_of(client).player;
    reads_and_digs_tiles();
    fetches_a_picture();
    works_at_the_anvil();
    throws_and_leaps();

    OK(coldflame_do(client, "descend", 0, NULL, 0, NULL));
    AWAIT(client, event.kind == COLDFLAME_EVENT_ZONE);
    CHECK(same(zone_now().name, "cellar") && zone_now().light == 0.25 && same(zone_now().sheet, "") && !is_solid(0, 0));
    coldflame_close(client);
}
