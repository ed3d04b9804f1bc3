#include "variant.h"

#include <stdlib.h>
#include <string.h>

static struct {
    GDExtensionInterfaceGetVariantFromTypeConstructor from_type;
    GDExtensionInterfaceGetVariantToTypeConstructor to_type;
    GDExtensionInterfaceVariantGetPtrDestructor destructor;
    GDExtensionInterfaceVariantConstruct construct;
    GDExtensionInterfaceVariantNewCopy copy;
    GDExtensionInterfaceVariantDestroy destroy;
    GDExtensionInterfaceVariantGetType get_type;
    GDExtensionInterfaceVariantGetIndexed get_indexed;
    GDExtensionInterfaceVariantSetKeyed set_keyed;
    GDExtensionInterfaceVariantCall call;
    GDExtensionInterfaceVariantBooleanize is_true;
    GDExtensionInterfaceGlobalGetSingleton singleton;
    GDExtensionInterfaceStringNewWithUtf8Chars new_string;
    GDExtensionInterfaceStringToUtf8Chars string_bytes;
    GDExtensionInterfaceStringNameNewWithUtf8Chars new_name;
    GDExtensionInterfacePackedByteArrayOperatorIndex byte_at;
} godot;

void variant_init(GDExtensionInterfaceGetProcAddress get) {
    godot.from_type = (GDExtensionInterfaceGetVariantFromTypeConstructor)get("get_variant_from_type_constructor");
    godot.to_type = (GDExtensionInterfaceGetVariantToTypeConstructor)get("get_variant_to_type_constructor");
    godot.destructor = (GDExtensionInterfaceVariantGetPtrDestructor)get("variant_get_ptr_destructor");
    godot.construct = (GDExtensionInterfaceVariantConstruct)get("variant_construct");
    godot.copy = (GDExtensionInterfaceVariantNewCopy)get("variant_new_copy");
    godot.destroy = (GDExtensionInterfaceVariantDestroy)get("variant_destroy");
    godot.get_type = (GDExtensionInterfaceVariantGetType)get("variant_get_type");
    godot.get_indexed = (GDExtensionInterfaceVariantGetIndexed)get("variant_get_indexed");
    godot.set_keyed = (GDExtensionInterfaceVariantSetKeyed)get("variant_set_keyed");
    godot.call = (GDExtensionInterfaceVariantCall)get("variant_call");
    godot.is_true = (GDExtensionInterfaceVariantBooleanize)get("variant_booleanize");
    godot.singleton = (GDExtensionInterfaceGlobalGetSingleton)get("global_get_singleton");
    godot.new_string = (GDExtensionInterfaceStringNewWithUtf8Chars)get("string_new_with_utf8_chars");
    godot.string_bytes = (GDExtensionInterfaceStringToUtf8Chars)get("string_to_utf8_chars");
    godot.new_name = (GDExtensionInterfaceStringNameNewWithUtf8Chars)get("string_name_new_with_utf8_chars");
    godot.byte_at = (GDExtensionInterfacePackedByteArrayOperatorIndex)get("packed_byte_array_operator_index");
}

Name name_of(const char *text) {
    Name name;
    godot.new_name(&name, text);
    return name;
}

void name_free(Name *name) { godot.destructor(GDEXTENSION_VARIANT_TYPE_STRING_NAME)(name); }

static Variant wrap(GDExtensionVariantType type, void *value) {
    Variant variant;
    godot.from_type(type)(&variant, value);
    return variant;
}

static Variant construct(GDExtensionVariantType type, const GDExtensionConstVariantPtr *arguments, int count) {
    Variant variant;
    GDExtensionCallError error;
    godot.construct(type, &variant, arguments, count, &error);
    return variant;
}

Variant of_nothing(void) { return construct(GDEXTENSION_VARIANT_TYPE_NIL, NULL, 0); }
Variant of_bool(bool value) { return wrap(GDEXTENSION_VARIANT_TYPE_BOOL, &(GDExtensionBool){value}); }
Variant of_int(int64_t value) { return wrap(GDEXTENSION_VARIANT_TYPE_INT, &value); }
Variant of_float(double value) { return wrap(GDEXTENSION_VARIANT_TYPE_FLOAT, &value); }
Variant of_array(void) { return construct(GDEXTENSION_VARIANT_TYPE_ARRAY, NULL, 0); }
Variant of_dictionary(void) { return construct(GDEXTENSION_VARIANT_TYPE_DICTIONARY, NULL, 0); }
void drop(Variant value) { godot.destroy(&value); }

void give(GDExtensionVariantPtr result, Variant value) {
    godot.copy(result, &value);
    drop(value);
}

Variant of_text(const char *text) {
    Name string;
    godot.new_string(&string, text);
    Variant variant = wrap(GDEXTENSION_VARIANT_TYPE_STRING, &string);
    godot.destructor(GDEXTENSION_VARIANT_TYPE_STRING)(&string);
    return variant;
}

Variant of_point(double x, double y) {
    Variant first = of_float(x), second = of_float(y);
    return construct(GDEXTENSION_VARIANT_TYPE_VECTOR2, (GDExtensionConstVariantPtr[]){&first, &second}, 2);
}

Variant of_square(int64_t column, int64_t row) {
    Variant first = of_int(column), second = of_int(row);
    return construct(GDEXTENSION_VARIANT_TYPE_VECTOR2I, (GDExtensionConstVariantPtr[]){&first, &second}, 2);
}

Variant of_bytes(const uint8_t *bytes, size_t count) {
    const GDExtensionVariantType type = GDEXTENSION_VARIANT_TYPE_PACKED_BYTE_ARRAY;
    Variant sized = construct(type, NULL, 0), size = of_int(count);
    Variant error = call_method(&sized, "resize", (GDExtensionConstVariantPtr[]){&size}, 1);
    if (count == 0 || to_int(&error) != 0) return sized;
    // Only a bare array's bytes can be reached.
    void *array[2] = {0};
    godot.to_type(type)(array, &sized);
    drop(sized);
    memcpy(godot.byte_at(array, 0), bytes, count);
    Variant filled = wrap(type, array);
    godot.destructor(type)(array);
    return filled;
}

Variant of_singleton(const char *text) {
    Name name = name_of(text);
    GDExtensionObjectPtr object = godot.singleton(&name);
    name_free(&name);
    return wrap(GDEXTENSION_VARIANT_TYPE_OBJECT, &object);
}

Variant call_method(Variant *self, const char *text, const GDExtensionConstVariantPtr *arguments, int count) {
    Name method = name_of(text);
    Variant result;
    GDExtensionCallError error;
    godot.call(self, &method, arguments, count, &result, &error);
    name_free(&method);
    return result;
}

void append(Variant *array, Variant item) {
    drop(call_method(array, "append", (GDExtensionConstVariantPtr[]){&item}, 1));
    drop(item);
}

void set(Variant *dictionary, const char *key, Variant value) {
    Variant name = of_text(key);
    GDExtensionBool is_valid;
    godot.set_keyed(dictionary, &name, &value, &is_valid);
    drop(name);
    drop(value);
}

GDExtensionVariantType type_of(const Variant *value) { return godot.get_type(value); }

bool is_true(const Variant *value) { return godot.is_true(value); }

// Godot does not check the type itself.
static bool unwrap(GDExtensionVariantType type, const Variant *variant, void *value) {
    if (type_of(variant) != type) return false;
    godot.to_type(type)(value, (Variant *)variant);
    return true;
}

bool to_bool(const Variant *value) {
    GDExtensionBool result;
    return unwrap(GDEXTENSION_VARIANT_TYPE_BOOL, value, &result) && result;
}

int64_t to_int(const Variant *value) {
    int64_t result;
    return unwrap(GDEXTENSION_VARIANT_TYPE_INT, value, &result) ? result : 0;
}

double to_float(const Variant *value) {
    double result;
    return unwrap(GDEXTENSION_VARIANT_TYPE_FLOAT, value, &result) ? result : 0;
}

char *to_text(const Variant *value) {
    Name string = {0};
    if (!unwrap(GDEXTENSION_VARIANT_TYPE_STRING, value, &string)) return NULL;
    GDExtensionInt length = godot.string_bytes(&string, NULL, 0);
    char *text = calloc(length + 1, 1);
    if (text) godot.string_bytes(&string, text, length);
    godot.destructor(GDEXTENSION_VARIANT_TYPE_STRING)(&string);
    return text;
}

bool item_at(const Variant *list, int64_t index, Variant *item) {
    GDExtensionBool is_valid, is_beyond;
    godot.get_indexed(list, index, item, &is_valid, &is_beyond);
    return is_valid && !is_beyond;
}
