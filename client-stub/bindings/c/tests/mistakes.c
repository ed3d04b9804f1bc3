// What a game can get wrong gives an error, and harms nothing.

#include <math.h>

#include "check.h"

#define NULL_POINTER(call) CHECK((call) == COLDFLAME_NULL_POINTER)
#define BAD_TEXT(call) CHECK((call) == COLDFLAME_BAD_TEXT)
#define BAD_ARGUMENT(call) CHECK((call) == COLDFLAME_BAD_ARGUMENT)

static ColdflameEvent event = {.size = sizeof event};
static ColdflameEntity entity = {.size = sizeof entity};
static ColdflameInfo info = {.size = sizeof info};
static ColdflameValue value;
static const uint64_t *ids;
static size_t length;

static void without_a_client(ColdflameOptions options) {
    ColdflameClient *client;
    NULL_POINTER(coldflame_connect(&options, NULL));
    NULL_POINTER(coldflame_connect(NULL, &client));
    CHECK(client == NULL);
    NULL_POINTER(coldflame_connect(&(ColdflameOptions){.size = sizeof options}, &client));
    BAD_ARGUMENT(coldflame_connect(&(ColdflameOptions){.address = options.address}, &client));
    options.name = "\xff";
    BAD_TEXT(coldflame_connect(&options, &client));

    NULL_POINTER(coldflame_poll(NULL, &event));
    NULL_POINTER(coldflame_info(NULL, &info));
    NULL_POINTER(coldflame_entities(NULL, &ids, &length));
    NULL_POINTER(coldflame_held(NULL, &ids, &length));
    NULL_POINTER(coldflame_entity(NULL, 1, &entity));
    NULL_POINTER(coldflame_find_tag(NULL, 1, "player"));
    NULL_POINTER(coldflame_read(NULL, 1, NULL, NULL, &value));
    NULL_POINTER(coldflame_schema(NULL, &value));
    NULL_POINTER(coldflame_walk(NULL, 1, 0));
    NULL_POINTER(coldflame_act(NULL, "whistle", 0, NULL));
    NULL_POINTER(coldflame_do(NULL, "eat", 0, NULL, 0, NULL));
    NULL_POINTER(coldflame_say(NULL, "hi", NULL));
    coldflame_close(NULL);
    CHECK(same(coldflame_code_text(-7), "an unknown code") && strstr(coldflame_code_text(COLDFLAME_BAD_TEXT), "UTF-8"));
}

static void with_a_client(ColdflameClient *client) {
    uint64_t me = info_of(client).player;
    NULL_POINTER(coldflame_poll(client, NULL));
    NULL_POINTER(coldflame_info(client, NULL));
    NULL_POINTER(coldflame_entities(client, NULL, &length));
    NULL_POINTER(coldflame_held(client, &ids, NULL));
    NULL_POINTER(coldflame_entity(client, me, NULL));
    NULL_POINTER(coldflame_find_tag(client, me, NULL));
    NULL_POINTER(coldflame_read(client, me, NULL, NULL, NULL));
    NULL_POINTER(coldflame_schema(client, NULL));
    NULL_POINTER(coldflame_act(client, NULL, 0, NULL));
    NULL_POINTER(coldflame_do(client, "eat", 0, NULL, 1, NULL));
    NULL_POINTER(coldflame_do(client, "eat", 0, &(ColdflameValue){.kind = COLDFLAME_VALUE_TEXT}, 1, NULL));
    NULL_POINTER(coldflame_say(client, NULL, NULL));

    BAD_TEXT(coldflame_say(client, "\xc3(", NULL));
    BAD_TEXT(coldflame_read(client, me, "health", "\xff", &value));
    BAD_ARGUMENT(coldflame_poll(client, &(ColdflameEvent){0}));
    BAD_ARGUMENT(coldflame_walk(client, NAN, 0));
    BAD_ARGUMENT(coldflame_act(client, "dance", 0, NULL));
    BAD_ARGUMENT(coldflame_do(client, "eat", 0, &(ColdflameValue){.kind = 99}, 1, NULL));
    value = (ColdflameValue){.kind = COLDFLAME_VALUE_NUMBER, .number = INFINITY};
    BAD_ARGUMENT(coldflame_do(client, "eat", 0, &value, 1, NULL));
    CHECK(coldflame_entity(client, UINT64_MAX, &entity) == COLDFLAME_NOT_FOUND);
    CHECK(coldflame_read(client, me, "health", "colour", &value) == COLDFLAME_NOT_FOUND);
    static char speech[5000];
    CHECK(coldflame_say(client, memset(speech, 'a', sizeof speech - 1), NULL) == COLDFLAME_TOO_LONG);

    // A game that was built with an older header has shorter structs.
    ColdflameInfo older = {.size = offsetof(ColdflameInfo, server_name)};
    OK(coldflame_info(client, &older));
    CHECK(older.player == me && older.server_name == NULL && older.size == offsetof(ColdflameInfo, server_name));

    // Of a thousand turns in a moment, few are sent, and the last one counts.
    for (int turn = 0; turn < 1000; turn++) OK(coldflame_walk(client, cos(turn), sin(turn)));
    OK(coldflame_walk(client, -1, 0));
    uint64_t action;
    OK(coldflame_say(client, "\x1b[2J", &action));
    AWAIT(client, event.kind == COLDFLAME_EVENT_ANSWER);
    CHECK(event.action == action && same(event.name, "bad-text"));
    AWAIT(client, entity_of(client, me).velocity_x == -6);
}

static void ends(ColdflameOptions options, const char *reason) {
    ColdflameClient *client;
    OK(coldflame_connect(&options, &client));
    CHECK(info_of(client).status == COLDFLAME_STATUS_CONNECTING);
    AWAIT(client, event.kind != 0);
    CHECK(event.kind == COLDFLAME_EVENT_ENDED && same(event.name, reason) && event.text[0]);
    CHECK(coldflame_poll(client, &event) == COLDFLAME_NO_EVENT && info_of(client).status == COLDFLAME_STATUS_ENDED);
    CHECK(coldflame_say(client, "hi", NULL) == COLDFLAME_NOT_CONNECTED);
    OK(coldflame_entities(client, &ids, &length));
    OK(coldflame_schema(client, &value));
    CHECK(length == 0);
    coldflame_close(client);
}

int main(int count, char **words) {
    CHECK(count == 3);
    ColdflameOptions good = options_for(words, "bea"), bad;
    without_a_client(good);
    good.key = (const uint8_t[32]){1, 2, 3};
    ColdflameClient *client = join(good);
    with_a_client(client);
    coldflame_close(client);

    bad = good, bad.key = NULL, ends(bad, "name-taken");
    bad = good, bad.address = "two words", ends(bad, "bad-options");
    bad = good, bad.fingerprint = "12", ends(bad, "bad-options");
    bad = good, bad.fingerprint = "1111111111111111111111111111111111111111111111111111111111111111";
    ends(bad, "wrong-server");
    bad = good, bad.key = NULL, bad.identity_dir = "/dev/null/keys", ends(bad, "bad-file");
    bad = good, bad.password = "guess", ends(bad, "wrong-password");

    // Closing in the middle of a join.
    for (int naps = 0; naps < 4; naps++) {
        OK(coldflame_connect(&good, &client));
        for (int done = 0; done < naps * naps; done++) nap();
        coldflame_close(client);
    }
}
