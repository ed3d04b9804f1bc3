// Godot's values, made and read through its C interface.
//
// A function that is passed a Variant by value takes it over, so that values can be built in one expression.

#include <gdextension_interface.h>
#include <stdbool.h>

// It has room for a build of Godot with doubles.
typedef struct {
    uint64_t opaque[5];
} Variant;

// A String or a StringName.
typedef struct {
    void *opaque;
} Name;

void variant_init(GDExtensionInterfaceGetProcAddress get);

Name name_of(const char *text);
void name_free(Name *name);

Variant of_nothing(void);
Variant of_bool(bool value);
Variant of_int(int64_t value);
Variant of_float(double value);
Variant of_text(const char *text);
Variant of_point(double x, double y);
Variant of_square(int64_t column, int64_t row);
Variant of_bytes(const uint8_t *bytes, size_t count);
Variant of_array(void);
Variant of_dictionary(void);
void append(Variant *array, Variant item);
void set(Variant *dictionary, const char *key, Variant value);
void drop(Variant value);
// Puts it where Godot has left a nil for a result.
void give(GDExtensionVariantPtr result, Variant value);

GDExtensionVariantType type_of(const Variant *value);
// These give 0 or null for a value of another type.
bool to_bool(const Variant *value);
int64_t to_int(const Variant *value);
double to_float(const Variant *value);
// The caller frees it.
char *to_text(const Variant *value);
// Gives false beyond the end, and for what has no items.
bool item_at(const Variant *list, int64_t index, Variant *item);

Variant of_singleton(const char *name);
// It only borrows the arguments.
Variant call_method(Variant *self, const char *name, const GDExtensionConstVariantPtr *arguments, int count);
// As in an `if`.
bool is_true(const Variant *value);
