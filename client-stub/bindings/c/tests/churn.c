// Joins and closes 200 times, which has to leave no thread, socket or memory behind.

#include <dirent.h>
#include <malloc.h>
#include <pthread.h>

#include "check.h"

enum { PLAYERS = 10, VISITS = 20 };

static char **stage;

static int entries(const char *path) {
    DIR *folder = opendir(path);
    int count = 0;
    while (readdir(folder)) count++;
    closedir(folder);
    return count;
}

static void *visit(void *name) {
    for (int done = 0; done < VISITS; done++) {
        ColdflameClient *client = join(options_for(stage, name));
        CHECK(field_of(client, info_of(client).player, "health", "max").number == 150);
        coldflame_close(client);
    }
    return NULL;
}

int main(int count, char **words) {
    CHECK(count == 3);
    stage = words;
    // What the C library keeps of each arena would count as ours.
    mallopt(M_ARENA_MAX, 1);
    int threads = entries("/proc/self/task");
    coldflame_close(join(options_for(stage, "first")));
    int files = entries("/proc/self/fd");
    long bytes = mallinfo2().uordblks;

    pthread_t players[PLAYERS];
    char names[PLAYERS][16];
    for (int player = 0; player < PLAYERS; player++) {
        snprintf(names[player], sizeof names[player], "guest%d", player);
        CHECK(pthread_create(&players[player], NULL, visit, names[player]) == 0);
    }
    for (int player = 0; player < PLAYERS; player++) pthread_join(players[player], NULL);

    // The kernel lists a thread for a moment after it has been joined.
    for (int naps = 0; naps < 1000 && entries("/proc/self/task") != threads; naps++) nap();
    long growth = mallinfo2().uordblks - bytes;
    printf("%d joins: %ld bytes more are in use\n", PLAYERS * VISITS, growth);
    CHECK(entries("/proc/self/task") == threads && entries("/proc/self/fd") == files);
    CHECK(growth < 32 * 1024);
}
