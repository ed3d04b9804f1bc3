// The methods of the class ColdflameNative, which only the node in client.gd calls.

#include <coldflame.h>

#include "variant.h"

enum { ARGUMENTS_MAX = 8 };

typedef struct {
    // Null while it is closed.
    ColdflameClient *client;
} Native;

typedef struct {
    const Variant *const *values;
    // Those of the values that are text; null for the others.
    char *texts[ARGUMENTS_MAX];
} Arguments;

typedef struct {
    const char *name;
    int argument_count;
    Variant (*call)(Native *self, const Arguments *given);
} Method;

// The last has no name.
extern const Method METHODS[];
