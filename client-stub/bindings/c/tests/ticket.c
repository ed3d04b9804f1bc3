// A ticket lets a player in, under the name that it carries.

#include "check.h"

int main(int count, char **words) {
    CHECK(count == 3);
    ColdflameOptions options = options_for(words, NULL);
    options.ticket = getenv("STAGE_TICKET");
    ColdflameClient *client = join(options);
    CHECK(same(field_of(client, info_of(client).player, "name", "name").text, "tess"));
    coldflame_close(client);
}
