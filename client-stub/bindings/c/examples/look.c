// Joins a server, prints what it sees, one entity a line, and leaves.
//
//     cc look.c -lcoldflame -o look && ./look ADDR FINGERPRINT NAME

#include <coldflame.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

// A server's text could otherwise steer the terminal.
static void print_plainly(const char *text) {
    for (; *text; text++) putchar((unsigned char)*text < ' ' || *text == 127 ? '?' : *text);
}

static void print_view(ColdflameClient *client) {
    const uint64_t *ids;
    size_t count = 0;
    coldflame_entities(client, &ids, &count);
    for (size_t index = 0; index < count; index++) {
        ColdflameEntity entity = {.size = sizeof entity};
        if (coldflame_entity(client, ids[index], &entity) != COLDFLAME_OK) continue;
        printf("%" PRIu64 " ", ids[index]);
        print_plainly(entity.prefab);
        printf(" at (%.1f, %.1f)", entity.server_x, entity.server_z);
        for (size_t tag = 0; tag < entity.tags.count; tag++) {
            putchar(' ');
            print_plainly(entity.tags.items[tag].text);
        }
        ColdflameValue health;
        if (coldflame_read(client, ids[index], "health", "current", &health) == COLDFLAME_OK) {
            printf(" health=%g", health.number);
        }
        putchar('\n');
    }
}

int main(int count, char **words) {
    if (count != 4) {
        fputs("usage: look ADDR FINGERPRINT NAME\n", stderr);
        return 2;
    }
    ColdflameOptions options = {.size = sizeof options, .address = words[1], .fingerprint = words[2], .name = words[3]};
    ColdflameClient *client;
    ColdflameCode code = coldflame_connect(&options, &client);

    // The first event says how the join went.
    ColdflameEvent event = {.size = sizeof event};
    if (code == COLDFLAME_OK) {
        while ((code = coldflame_poll(client, &event)) == COLDFLAME_NO_EVENT) {
            nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
        }
    }
    int has_joined = code == COLDFLAME_OK && event.kind == COLDFLAME_EVENT_JOINED;
    if (has_joined) {
        print_view(client);
    } else {
        fprintf(stderr, "look: %s\n", code == COLDFLAME_OK ? event.text : coldflame_code_text(code));
    }
    coldflame_close(client);
    return !has_joined;
}
