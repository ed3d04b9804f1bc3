// Coldflame's client library. This file is generated from the crate coldflame-c.
//
// - Nothing calls back, and only coldflame_close waits. Clients share nothing; use each from one thread at a time.
// - Text is UTF-8 and ends with a zero. What you pass in is copied.
// - Text that you are given is never null. It lasts, as lists and values do, until that client's next poll or close.
// - Set a struct's `size` before you pass it. Later releases add fields at the end, and write only those that you have.
// - A null pointer where one is needed gives COLDFLAME_NULL_POINTER. Any other pointer has to be valid.

#ifndef COLDFLAME_H
#define COLDFLAME_H

#include <stddef.h>
#include <stdint.h>

// What a call came to. `coldflame_code_text` has it in words.
enum ColdflameCode
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It was done.
    COLDFLAME_OK = 0,
    // No event is waiting.
    COLDFLAME_NO_EVENT = 1,
    // There is no such entity, component, field, node or asset.
    COLDFLAME_NOT_FOUND = 2,
    // A pointer that is needed is null.
    COLDFLAME_NULL_POINTER = 3,
    // Some text is not UTF-8.
    COLDFLAME_BAD_TEXT = 4,
    // A struct's `size` is not set, a number is not finite, or a kind or an action is unknown.
    COLDFLAME_BAD_ARGUMENT = 5,
    // There is no connection just now.
    COLDFLAME_NOT_CONNECTED = 6,
    // Too many actions are waiting for their answers.
    COLDFLAME_BACKLOG = 7,
    // The action does not fit in a message.
    COLDFLAME_TOO_LONG = 8,
    // The library has failed, or could not start its thread. Close the client.
    COLDFLAME_INTERNAL = 9,
    // The asset is on its way.
    COLDFLAME_PENDING = 10,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ColdflameCode ColdflameCode;
#else
typedef int32_t ColdflameCode;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What has happened. Each names the fields of the event that it fills. Skip kinds that you do not know.
enum ColdflameEventKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // The player, `entity`, is in the world, for the first time or again.
    COLDFLAME_EVENT_JOINED = 1,
    // The connection is lost, and is being made again. `name` is the reason, and `text` has it in words.
    COLDFLAME_EVENT_DISCONNECTED = 2,
    // The last event: the join failed, or the server said not to come back. `name` and `text` are as above.
    COLDFLAME_EVENT_ENDED = 3,
    // `entity`, of the prefab `name`, came into view.
    COLDFLAME_EVENT_ENTERED = 4,
    // `entity` went out of view.
    COLDFLAME_EVENT_LEFT = 5,
    // `entity`, of the prefab `name`, is gone from the world. `text` is `removed`, `vanished`, `died` or `eroded`.
    COLDFLAME_EVENT_REMOVED = 6,
    // The tags, components or look of `entity` changed. For the player, that covers what is held, the world's
    // components and the staging.
    COLDFLAME_EVENT_CHANGED = 7,
    // The answer to `action`. `name` is the refusal, or empty if it was done. `text` is a mod's reason or a status.
    // `outcome-unknown` is no refusal: the answer was lost with the connection, and the action may have been done.
    COLDFLAME_EVENT_ANSWER = 8,
    // The player `name` said `text`. `entity` is that player, who may be out of view.
    COLDFLAME_EVENT_CHAT = 9,
    // The operator or a mod said `text`.
    COLDFLAME_EVENT_ANNOUNCEMENT = 10,
    // `entity` plays the animation `name`.
    COLDFLAME_EVENT_ANIMATION = 11,
    // `entity` makes the sound `name`.
    COLDFLAME_EVENT_SOUND = 12,
    // `entity` says `text`, which is a mod's own words or the key of a built-in line.
    COLDFLAME_EVENT_SPEECH = 13,
    // `entity` cheers its coach.
    COLDFLAME_EVENT_CHEER = 14,
    // The coaching of `entity` reached someone.
    COLDFLAME_EVENT_COACH = 15,
    // `entity` struck `target` for `damage`. A killing blow comes after the target's removal.
    COLDFLAME_EVENT_BLOW = 16,
    // The schema is another.
    COLDFLAME_EVENT_SCHEMA = 17,
    // The player is moving to the linked world `name`. A join follows, and then every entity leaves or enters.
    COLDFLAME_EVENT_MOVED = 18,
    // The player is in the zone `name`, whose label is `text`: for the first time, anew, or with something changed.
    COLDFLAME_EVENT_ZONE = 19,
    // The block of `side` by `side` squares from `column`, `row` changed, came or went. It is a square or a chunk.
    COLDFLAME_EVENT_TILES = 20,
    // The asset whose id is `name` has come. If it cannot, `text` says why.
    COLDFLAME_EVENT_ASSET = 21,
    // The schema's effect `name` is shown at `x`, `z`. `entity` is whose it is, or 0.
    COLDFLAME_EVENT_EFFECT = 22,
    // `text` floats up from `entity`. `name` is its colour, as `#rgb` or `#rrggbb`, or is empty.
    COLDFLAME_EVENT_FLOAT = 23,
    // The windows and panels changed.
    COLDFLAME_EVENT_WINDOWS = 24,
    // The labels changed.
    COLDFLAME_EVENT_LABELS = 25,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ColdflameEventKind ColdflameEventKind;
#else
typedef int32_t ColdflameEventKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How the connection is doing.
enum ColdflameStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // The first join is under way.
    COLDFLAME_STATUS_CONNECTING = 0,
    // Frames are arriving.
    COLDFLAME_STATUS_CONNECTED = 1,
    // No frame has come for 0.75 s. The link may yet recover.
    COLDFLAME_STATUS_SILENT = 2,
    // The connection is lost, and is being made again.
    COLDFLAME_STATUS_RECONNECTING = 3,
    // It is over.
    COLDFLAME_STATUS_ENDED = 4,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ColdflameStatus ColdflameStatus;
#else
typedef int32_t ColdflameStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// The type of a value.
enum ColdflameValueKind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // No entity, or an argument that is left out.
    COLDFLAME_VALUE_NOTHING = 0,
    // `number` is 1 or 0.
    COLDFLAME_VALUE_BOOLEAN = 1,
    // It is in `number`.
    COLDFLAME_VALUE_NUMBER = 2,
    // It is in `text`.
    COLDFLAME_VALUE_TEXT = 3,
    // Its id is in `entity`.
    COLDFLAME_VALUE_ENTITY = 4,
    // There are `count` `items`.
    COLDFLAME_VALUE_LIST = 5,
    // There are `count` `items`, each with a `key`.
    COLDFLAME_VALUE_MAP = 6,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum ColdflameValueKind ColdflameValueKind;
#else
typedef int32_t ColdflameValueKind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A player on a server.
typedef struct ColdflameClient ColdflameClient;

// Where to connect, and as whom. Any pointer but `address` may be null.
typedef struct ColdflameOptions {
    // Set it to `sizeof(ColdflameOptions)`.
    size_t size;
    // `HOST`, `HOST:PORT` or `[IPV6]:PORT`.
    const char *address;
    // The player's name. A ticket brings its own.
    const char *name;
    // The prefab to play as, which counts on a first visit only.
    const char *character;
    // The server's password.
    const char *password;
    // A ticket from the game's login.
    const char *ticket;
    // The key that the server must have, in 64 hex digits. Without it, the one that its address had on first use.
    const char *fingerprint;
    // The folder for keys and known servers. Without it, `coldflame` in the user's data folder.
    const char *identity_dir;
    // The player's secret, 32 random bytes, for a game that stores it its own way. Without it, the folder's is used.
    const uint8_t *key;
    // The folder that keeps fetched assets. Without it, `assets` in `identity_dir`, or one in the user's cache folder.
    const char *asset_dir;
} ColdflameOptions;

// Something that has happened. The fields that its kind does not name are 0 or empty.
typedef struct ColdflameEvent {
    // Set it to `sizeof(ColdflameEvent)`.
    size_t size;
    // What.
    ColdflameEventKind kind;
    // To whom. It may have gone since.
    uint64_t entity;
    // Who was struck.
    uint64_t target;
    // The number that the action was given.
    uint64_t action;
    // In points.
    double damage;
    // A name, for code to compare.
    const char *name;
    // Words.
    const char *text;
    // Where, in units.
    double x;
    // As `x`.
    double z;
    // Of the top left square.
    int32_t column;
    // As `column`.
    int32_t row;
    // In squares.
    uint64_t side;
} ColdflameEvent;

// The connection and the world. Until the first join, all but the status is 0 or empty.
typedef struct ColdflameInfo {
    // Set it to `sizeof(ColdflameInfo)`.
    size_t size;
    // How the connection is doing.
    ColdflameStatus status;
    // The player's own entity.
    uint64_t player;
    // What the operator calls the server.
    const char *server_name;
    // The server's key.
    const char *fingerprint;
    // The preset that the world was made from.
    const char *world;
    // `day`, `dusk` or `night`; empty in a world that has no day.
    const char *phase;
    // 1 while the world's time stands still.
    uint64_t paused;
    // How far the player reaches to use or recruit, in units from centre to centre.
    double use_reach;
    // The same for a blow.
    double attack_reach;
    // The server's tick now, estimated. There are 30 in a second.
    double tick;
    // The quickest recent round trip.
    double round_trip_seconds;
    // Frames applied.
    uint64_t frames;
    // Times that the view was checked against the server's, and was right.
    uint64_t checksums;
    // Times that it was wrong, and was replaced.
    uint64_t divergences;
    // Times that the client has joined again.
    uint64_t reconnects;
    // UDP bytes received.
    uint64_t bytes_received;
    // UDP bytes sent.
    uint64_t bytes_sent;
    // The world's name among linked worlds. One that is not linked goes by its preset.
    const char *world_name;
    // The length of a day and its night, or 0 in a world that has none.
    double day_seconds;
    // 1 while the player has no body. Do not draw it then, but keep the camera on it.
    uint64_t spectator;
    // The entity that a spectator goes along with, or 0.
    uint64_t following;
} ColdflameInfo;

// A component, a field or an argument. Values come in arrays, so this struct has no `size` and will never grow.
typedef struct ColdflameValue {
    // Which of the fields below count.
    ColdflameValueKind kind;
    // Its name in the map that it is in.
    const char *key;
    // Of a number or a boolean.
    double number;
    // Of an entity.
    uint64_t entity;
    // Of text.
    const char *text;
    // Of a list or a map.
    const struct ColdflameValue *items;
    // How many items there are.
    size_t count;
} ColdflameValue;

// An entity in view, or one that the player holds. Lengths are in units; x is east and z is south.
typedef struct ColdflameEntity {
    // Set it to `sizeof(ColdflameEntity)`.
    size_t size;
    // What kind it is.
    const char *prefab;
    // Its tags, as a list of text.
    struct ColdflameValue tags;
    // Who or what holds it; 0 if it is on the ground. What is held has the player's place.
    uint64_t holder;
    // Where to draw it now: predicted for the player, and smoothed between frames for all else.
    double x;
    // As `x`.
    double z;
    // Where the server last had it.
    double server_x;
    // As `server_x`.
    double server_z;
    // How fast it is walking, in units a second.
    double velocity_x;
    // As `velocity_x`.
    double velocity_z;
    // The way that it flies, has been turned, dashes or walks, of length 1. With none it is 0: keep the last.
    double facing_x;
    // As `facing_x`.
    double facing_z;
} ColdflameEntity;

// A projectile of the player's that is only predicted so far.
typedef struct ColdflameLaunch {
    // Set it to `sizeof(ColdflameLaunch)`.
    size_t size;
    // The number of the action that launched it.
    uint64_t action;
    // What to draw it as.
    const char *prefab;
    // Where to draw it now, in units.
    double x;
    // As `x`.
    double z;
    // The way that it flies, of length 1.
    double facing_x;
    // As `facing_x`.
    double facing_z;
} ColdflameLaunch;

// The part of the world that the player is in. With no map, its `sheet` is empty and its grid is all 0.
typedef struct ColdflameZone {
    // Set it to `sizeof(ColdflameZone)`.
    size_t size;
    // What commands and mods call it.
    const char *name;
    // What to call it on the screen; it may be empty.
    const char *label;
    // The id of the asset whose JSON says how to draw its tiles.
    const char *sheet;
    // How light it always is, from 0 to 1; or -1 if it follows the day.
    double light;
    // The grid's top left corner, in units.
    double x;
    // As `x`.
    double z;
    // The side of a square, in units.
    double tile_size;
    // The grid's width, in squares.
    uint32_t columns;
    // Its height.
    uint32_t rows;
} ColdflameZone;

// A block of 16 by 16 squares. Chunks come in arrays, so this struct has no `size` and will never grow.
typedef struct ColdflameChunk {
    // Of its top left square.
    int32_t column;
    // As `column`.
    int32_t row;
    // How many layers it takes to hold all of its tiles.
    uint32_t layers;
} ColdflameChunk;

// What a square means to bodies and to sight.
typedef struct ColdflameFooting {
    // Set it to `sizeof(ColdflameFooting)`.
    size_t size;
    // 1 if it stops bodies.
    uint32_t solid;
    // 1 if it stops sight.
    uint32_t opaque;
    // How fast a walker is on it, as a factor on its own speed.
    double speed;
} ColdflameFooting;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The library's version, such as `0.1.0`. The text lasts for ever.
const char *coldflame_version(void);

// A code in words. The text lasts for ever.
const char *coldflame_code_text(int32_t code);

// Makes a client and begins to join. Its first event says how that went: it has joined, or it has ended.
ColdflameCode coldflame_connect(const struct ColdflameOptions *options, struct ColdflameClient **client);

// Leaves the server, ends the client's threads and frees it. Null is allowed.
//
// This is the one call that waits: up to a second for the server to be told, or for a name lookup that is under way.
void coldflame_close(struct ColdflameClient *client);

// Takes the next event, or gives `COLDFLAME_NO_EVENT`. Call it until it does, once for each picture.
//
// The world changes only within this call, by a whole tick at a time, and then that tick's events follow.
ColdflameCode coldflame_poll(struct ColdflameClient *client, struct ColdflameEvent *event);

// Reads the status, the statistics, and what there is to know of the server and the world.
ColdflameCode coldflame_info(struct ColdflameClient *client, struct ColdflameInfo *info);

// Lists the entities in view, by rising id.
ColdflameCode coldflame_entities(struct ColdflameClient *client, const uint64_t **ids, size_t *count);

// Lists the entities that the player holds, in the order that they were taken.
ColdflameCode coldflame_held(struct ColdflameClient *client, const uint64_t **ids, size_t *count);

// Reads an entity that is in view or held.
ColdflameCode coldflame_entity(struct ColdflameClient *client, uint64_t id, struct ColdflameEntity *entity);

// Gives `COLDFLAME_OK` if the entity has the tag, and `COLDFLAME_NOT_FOUND` if it does not, or has gone.
ColdflameCode coldflame_find_tag(struct ColdflameClient *client, uint64_t id, const char *tag);

// Reads a field of a component, built in or a mod's, such as `current` of `health`. The id 0 is the world itself.
//
// With a null `field` it gives the component as a map, and with a null `component` a map of all of them.
ColdflameCode coldflame_read(struct ColdflameClient *client,
                             uint64_t id,
                             const char *component,
                             const char *field,
                             struct ColdflameValue *value);

// Reads what the server's mods add, as a map of `components`, `actions` and `looks`, and of any `bodies`, `sounds`,
// `effects` and `interface`. Its lengths are in units, and its times in seconds.
ColdflameCode coldflame_schema(struct ColdflameClient *client, struct ColdflameValue *schema);

// Walks in a direction of any length until told otherwise; 0, 0 stops. It has no answer.
//
// Call it as often as you like. Only changes are sent, and the walk goes on after a death or a reconnection.
// While the game does not poll, the player halts.
ColdflameCode coldflame_walk(struct ColdflameClient *client, double x, double z);

// Does a built-in action: `use`, `inspect`, `attack` or `recruit` to `target`, or `whistle`.
//
// Unless `action` is null, it gets the number that the answer will have. So it does in the next two functions.
ColdflameCode coldflame_act(struct ColdflameClient *client, const char *name, uint64_t target, uint64_t *action);

// Does an action of the schema, with a `target` or 0, and `count` arguments.
//
// A point is a list of two numbers, x and z. No other argument is a list or a map. The action's cooldown, dash and
// launch are predicted from this call on, and are taken back if the server refuses.
ColdflameCode coldflame_do(struct ColdflameClient *client,
                           const char *name,
                           uint64_t target,
                           const struct ColdflameValue *arguments,
                           size_t count,
                           uint64_t *action);

// Says up to 200 characters to all players.
ColdflameCode coldflame_say(struct ColdflameClient *client, const char *text, uint64_t *action);

// Reads whether the action at this index of the schema's is there for the player, on a `target` or 0.
//
// It is true if so, false if the action is hidden, and text that says why if it is greyed out.
ColdflameCode coldflame_offer(struct ColdflameClient *client,
                              size_t index,
                              uint64_t target,
                              struct ColdflameValue *offer);

// Reads how long it is until the action of this name is worth doing again. Uses that have no answer yet count.
ColdflameCode coldflame_cooldown(struct ColdflameClient *client, const char *name, double *seconds);

// Reads a projectile that the player has launched and the server has not answered for, to be drawn at once.
//
// Count `index` up from 0 until it gives `COLDFLAME_NOT_FOUND`. On the answer, an entity carries on from its place.
ColdflameCode coldflame_launch(struct ColdflameClient *client, size_t index, struct ColdflameLaunch *launch);

// Reads the windows and panels that the player is shown, as a list of trees whose bindings have been read.
//
// A node is a map of its `kind`, its `key`, its properties and its `children`. A root's key is the tree's name.
ColdflameCode coldflame_windows(struct ColdflameClient *client, struct ColdflameValue *windows);

// Reads the labels in view, in the same way. Each has the entity that it is `over`.
ColdflameCode coldflame_labels(struct ColdflameClient *client, struct ColdflameValue *labels);

// Presses a node of a window, each named by its key. One that is not shown gives `COLDFLAME_NOT_FOUND`.
//
// Each of the `count` `inputs` has an input's `key`. Those that are left out have the value that they were shown with.
// Unless `action` is null, it gets the number that the answer will have. So it does in the next two functions.
ColdflameCode coldflame_press(struct ColdflameClient *client,
                              const char *window,
                              const char *node,
                              const struct ColdflameValue *inputs,
                              size_t count,
                              uint64_t *action);

// Drags an item of a window onto a grid or an item of `onto_window`, which can be the same.
//
// Whatever the player holds is also the item `items/ID` of the window `bag`, for a game that draws a bag of its own.
ColdflameCode coldflame_drag(struct ColdflameClient *client,
                             const char *window,
                             const char *item,
                             const char *onto_window,
                             const char *onto,
                             const struct ColdflameValue *inputs,
                             size_t count,
                             uint64_t *action);

// Closes a window.
ColdflameCode coldflame_close_window(struct ColdflameClient *client, const char *window, uint64_t *action);

// Reads the zone that the player is in. Before the first join it gives `COLDFLAME_NOT_FOUND`.
ColdflameCode coldflame_zone(struct ColdflameClient *client, struct ColdflameZone *zone);

// Lists the chunks of the zone's map that the client has, which are those around the player.
ColdflameCode coldflame_chunks(struct ColdflameClient *client, const struct ColdflameChunk **chunks, size_t *count);

// Reads a square's tile in a layer: a global id as Tiled counts them, with its top four bits for flips.
//
// It is 0 where there is none, and where the client has no chunk.
ColdflameCode coldflame_tile(struct ColdflameClient *client,
                             uint32_t layer,
                             int32_t column,
                             int32_t row,
                             uint32_t *tile);

// Reads what a square means to bodies and sight. Where a map has no chunk it is a wall, and with no map it is open.
ColdflameCode coldflame_footing(struct ColdflameClient *client,
                                int32_t column,
                                int32_t row,
                                struct ColdflameFooting *footing);

// Gives the bytes of a picture, a sound or a sheet, by the 64 hex digits of its id.
//
// The first call sends for them and gives `COLDFLAME_PENDING`, and `COLDFLAME_EVENT_ASSET` says when to call again.
// One that cannot be had gives `COLDFLAME_NOT_FOUND`. Each is fetched once, and then kept on disk.
ColdflameCode coldflame_asset(struct ColdflameClient *client, const char *id, const uint8_t **bytes, size_t *count);

// Reads the look of an entity that is in view or held, as a map: its prefab's, with what a mod has changed.
ColdflameCode coldflame_look(struct ColdflameClient *client, uint64_t id, struct ColdflameValue *look);

// Reads the `music`, `camera` and `controls` that the player should have now, as a map of those that are set.
ColdflameCode coldflame_staging(struct ColdflameClient *client, struct ColdflameValue *staging);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* COLDFLAME_H */
