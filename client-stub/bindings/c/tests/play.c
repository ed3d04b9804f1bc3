// Plays against a real server, through a restart.

#include "check.h"

static ColdflameEvent event;
static uint64_t action;

static uint64_t find(ColdflameClient *client, const char *prefab) {
    const uint64_t *ids;
    size_t count;
    OK(coldflame_entities(client, &ids, &count));
    for (size_t index = 0; index < count; index++) {
        if (same(entity_of(client, ids[index]).prefab, prefab)) return ids[index];
    }
    return 0;
}

// Gives the refusal of the last action, which is empty if it was done.
static const char *answer(ColdflameClient *client) {
    AWAIT(client, event.kind == COLDFLAME_EVENT_ANSWER);
    CHECK(event.action == action);
    return event.name;
}

static void lights_a_torch(ColdflameClient *ann) {
    uint64_t torch = find(ann, "vault_torch");
    CHECK(field_of(ann, torch, "torch", "on").number == 0);
    OK(coldflame_act(ann, "use", torch, &action));
    AWAIT(ann, event.kind == COLDFLAME_EVENT_SOUND && event.entity == torch && same(event.name, "switch_on"));
    CHECK(same(answer(ann), ""));
    ColdflameValue on = field_of(ann, torch, "torch", "on");
    CHECK(on.kind == COLDFLAME_VALUE_BOOLEAN && on.number == 1);
    OK(coldflame_act(ann, "whistle", 0, &action));
    CHECK(same(answer(ann), "not-a-coach"));
}

static void uses_a_mod(ColdflameClient *ann, uint64_t coach) {
    OK(coldflame_do(ann, "craft_spear", 0, NULL, 0, &action));
    CHECK(same(answer(ann), "declined") && strstr(event.text, "log"));
    OK(coldflame_do(ann, "gather", find(ann, "bramble"), NULL, 0, &action));
    CHECK(same(answer(ann), ""));

    const uint64_t *held;
    size_t count;
    OK(coldflame_held(ann, &held, &count));
    CHECK(count == 1);
    uint64_t berries = held[0];
    CHECK(same(entity_of(ann, berries).prefab, "berries") && entity_of(ann, berries).holder == info_of(ann).player);
    CHECK(field_of(ann, berries, "item", "count").number == 3);

    ColdflameValue gift[] = {{.kind = COLDFLAME_VALUE_ENTITY, .entity = berries},
                             {.kind = COLDFLAME_VALUE_NUMBER, .number = 2}};
    OK(coldflame_do(ann, "give", coach, gift, 2, &action));
    CHECK(same(answer(ann), ""));
    ColdflameValue item = field_of(ann, berries, "item", NULL);
    CHECK(item.kind == COLDFLAME_VALUE_MAP && same(item.items[0].key, "count") && item.items[0].number == 1);
}

static void strikes_a_blow(ColdflameClient *ann) {
    uint64_t dummy = find(ann, "dummy");
    OK(coldflame_act(ann, "attack", dummy, &action));
    AWAIT(ann, event.kind == COLDFLAME_EVENT_REMOVED && event.entity == dummy);
    CHECK(same(event.name, "dummy") && same(event.text, "died"));
    AWAIT(ann, event.kind == COLDFLAME_EVENT_BLOW);
    CHECK(event.target == dummy && event.damage == 34 && same(answer(ann), ""));

    ColdflameEntity entity = {.size = sizeof entity};
    ColdflameValue value;
    CHECK(coldflame_entity(ann, dummy, &entity) == COLDFLAME_NOT_FOUND);
    CHECK(coldflame_read(ann, dummy, NULL, NULL, &value) == COLDFLAME_NOT_FOUND);
    CHECK(coldflame_find_tag(ann, dummy, "creature") == COLDFLAME_NOT_FOUND);
    OK(coldflame_act(ann, "inspect", dummy, &action));
    CHECK(same(answer(ann), "gone"));
}

// The walk has to go on by itself after the restart.
static void walks_through_a_restart(ColdflameClient *ann) {
    uint64_t me = info_of(ann).player;
    OK(coldflame_walk(ann, 0, 7));
    AWAIT(ann, entity_of(ann, me).server_z > 3 && entity_of(ann, me).z > 3);
    CHECK(entity_of(ann, me).velocity_x == 0 && entity_of(ann, me).velocity_z == 6);

    puts("restart");
    fflush(stdout);
    AWAIT(ann, event.kind == COLDFLAME_EVENT_DISCONNECTED);
    CHECK(info_of(ann).status == COLDFLAME_STATUS_RECONNECTING);
    CHECK(coldflame_say(ann, "anyone?", NULL) == COLDFLAME_NOT_CONNECTED);
    AWAIT(ann, event.kind == COLDFLAME_EVENT_JOINED);
    me = event.entity;
    ColdflameInfo back = info_of(ann);
    double z = entity_of(ann, me).server_z;
    AWAIT(ann, entity_of(ann, me).server_z > z + 1 && info_of(ann).checksums > back.checksums);
    OK(coldflame_walk(ann, 0, 0));
    AWAIT(ann, entity_of(ann, me).velocity_z == 0);
    CHECK(info_of(ann).reconnects >= 1 && info_of(ann).divergences == 0);
}

int main(int count, char **words) {
    CHECK(count == 3);
    ColdflameClient *ann = join(options_for(words, "ann"));
    CHECK(same(info_of(ann).fingerprint, words[2]) && info_of(ann).use_reach == 4);
    CHECK(same(info_of(ann).world_name, "above") && same(info_of(ann).world, "stage") && info_of(ann).day_seconds > 0);
    lights_a_torch(ann);

    ColdflameOptions options = options_for(words, "wolf");
    options.character = "wolfgang";
    ColdflameClient *wolf = join(options);
    uint64_t coach = info_of(wolf).player;
    AWAIT(ann, event.kind == COLDFLAME_EVENT_ENTERED && event.entity == coach);
    CHECK(coldflame_find_tag(ann, coach, "coaching") == COLDFLAME_NOT_FOUND);
    OK(coldflame_act(wolf, "whistle", 0, NULL));
    AWAIT(ann, event.kind == COLDFLAME_EVENT_CHANGED && coldflame_find_tag(ann, coach, "coaching") == COLDFLAME_OK);
    OK(coldflame_say(wolf, "héllo 👋", NULL));
    AWAIT(ann, event.kind == COLDFLAME_EVENT_CHAT);
    CHECK(event.entity == coach && same(event.name, "wolf") && same(event.text, "héllo 👋"));

    uses_a_mod(ann, coach);
    coldflame_close(wolf);
    AWAIT(ann, event.kind == COLDFLAME_EVENT_REMOVED && event.entity == coach);
    strikes_a_blow(ann);
    walks_through_a_restart(ann);
    coldflame_close(ann);
}
