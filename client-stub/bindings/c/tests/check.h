// What the tests share. Each is run by ../../stage, which gives it a server's address and fingerprint.

#include <coldflame.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), exit(1)))
#define OK(call) CHECK((call) == COLDFLAME_OK)

// Polls until the condition holds, or two minutes have passed. It sees each `event`, and an empty one between them.
#define AWAIT(client, condition)                                               \
    for (time_t start = time(NULL); event = next_event(client), !(condition);) \
    CHECK(time(NULL) - start < 120 && event.kind != COLDFLAME_EVENT_ENDED)

static inline bool same(const char *one, const char *other) { return strcmp(one, other) == 0; }

static inline void nap(void) { nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL); }

static inline ColdflameEvent next_event(ColdflameClient *client) {
    ColdflameEvent event = {.size = sizeof event, .name = "", .text = ""};
    ColdflameCode code = coldflame_poll(client, &event);
    CHECK(code == COLDFLAME_OK || code == COLDFLAME_NO_EVENT);
    if (code == COLDFLAME_NO_EVENT) nap();
    return event;
}

static inline ColdflameOptions options_for(char **words, const char *name) {
    return (ColdflameOptions){
        .size = sizeof(ColdflameOptions),
        .address = words[1],
        .fingerprint = words[2],
        .name = name,
        .password = getenv("STAGE_PASSWORD"),
    };
}

static inline ColdflameClient *join(ColdflameOptions options) {
    ColdflameClient *client;
    ColdflameEvent event;
    OK(coldflame_connect(&options, &client));
    AWAIT(client, event.kind != 0);
    if (event.kind != COLDFLAME_EVENT_JOINED) fprintf(stderr, "%s\n", event.text);
    CHECK(event.kind == COLDFLAME_EVENT_JOINED);
    return client;
}

static inline ColdflameInfo info_of(ColdflameClient *client) {
    ColdflameInfo info = {.size = sizeof info};
    OK(coldflame_info(client, &info));
    return info;
}

static inline ColdflameEntity entity_of(ColdflameClient *client, uint64_t id) {
    ColdflameEntity entity = {.size = sizeof entity};
    OK(coldflame_entity(client, id, &entity));
    return entity;
}

static inline ColdflameValue field_of(ColdflameClient *client, uint64_t id, const char *component, const char *field) {
    ColdflameValue value;
    OK(coldflame_read(client, id, component, field, &value));
    return value;
}
