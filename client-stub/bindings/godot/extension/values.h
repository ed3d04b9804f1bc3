// The library's values and codes, to and from Godot's.

#include "methods.h"

typedef struct {
    ColdflameValue *first;
    size_t count;
} Values;

Variant of_value(const ColdflameValue *value);
// Takes an array of values, and one of their keys or null. If memory runs out, `first` is null and `count` is not 0.
Values to_values(const Variant *values, const Variant *keys);
void values_free(Values values);

// The action's number, 0 if nothing can be sent just now, the caller's mistake in words, or a refusal in a list.
Variant outcome(const Native *self, ColdflameCode code, uint64_t number);
