// Gives Godot the class ColdflameNative.

#include <stdlib.h>
#include <string.h>

#include "methods.h"

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

static GDExtensionInterfaceGetProcAddress get;
static Name class_name, parent_name;

static GDExtensionObjectPtr create(void *unused) {
    Native *self = calloc(1, sizeof *self);
    if (!self) return NULL;
    void *object = ((GDExtensionInterfaceClassdbConstructObject)get("classdb_construct_object"))(&parent_name);
    ((GDExtensionInterfaceObjectSetInstance)get("object_set_instance"))(object, &class_name, self);
    return object;
}

static void destroy(void *unused, GDExtensionClassInstancePtr self) {
    coldflame_close(((Native *)self)->client);
    free(self);
}

static void call(void *method_data, GDExtensionClassInstancePtr self, const GDExtensionConstVariantPtr *values,
                 GDExtensionInt count, GDExtensionVariantPtr result, GDExtensionCallError *error) {
    const Method *method = method_data;
    if (count != method->argument_count) {
        bool is_short = count < method->argument_count;
        error->error = is_short ? GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS : GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS;
        error->expected = method->argument_count;
        return;
    }
    Arguments given = {.values = (const Variant *const *)values};
    for (int index = 0; index < count; index++) given.texts[index] = to_text(given.values[index]);
    give(result, method->call(self, &given));
    for (int index = 0; index < count; index++) free(given.texts[index]);
}

// An editor that finds a new extension loads its help again, on a thread. With no window it may quit before that is
// done, and then crashes (godotengine/godot#111048). Opening a page of the help makes it wait for the thread.
static void await_help(void) {
    GDExtensionGodotVersion version;
    ((GDExtensionInterfaceGetGodotVersion)get("get_godot_version"))(&version);
    // Before 4.4, Engine cannot be asked anything while Godot starts.
    if (version.major == 4 && version.minor < 4) return;
    Variant engine = of_singleton("Engine");
    Variant is_editor = call_method(&engine, "is_editor_hint", NULL, 0);
    Variant main_loop = call_method(&engine, "get_main_loop", NULL, 0);
    if (!is_true(&is_editor) || !is_true(&main_loop)) return;

    Variant display = of_singleton("DisplayServer"), editor = of_singleton("EditorInterface");
    Variant driver = call_method(&display, "get_name", NULL, 0);
    char *driver_name = to_text(&driver);
    if (driver_name && strcmp(driver_name, "headless") == 0) {
        Variant scripts = call_method(&editor, "get_script_editor", NULL, 0);
        Variant method = of_text("goto_help"), page = of_text("class_name:RefCounted");
        drop(call_method(&scripts, "call_deferred", (GDExtensionConstVariantPtr[]){&method, &page}, 2));
        drop(method);
        drop(page);
    }
    free(driver_name);
    drop(driver);
}

static void start(void *library, GDExtensionInitializationLevel level) {
    if (level == GDEXTENSION_INITIALIZATION_EDITOR) await_help();
    if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
    class_name = name_of("ColdflameNative");
    parent_name = name_of("RefCounted");
    GDExtensionClassCreationInfo2 class = {
        .is_exposed = true,
        .create_instance_func = create,
        .free_instance_func = destroy,
    };
    GDExtensionInterfaceClassdbRegisterExtensionClass2 add_class =
        (GDExtensionInterfaceClassdbRegisterExtensionClass2)get("classdb_register_extension_class2");
    GDExtensionInterfaceClassdbRegisterExtensionClassMethod add_method =
        (GDExtensionInterfaceClassdbRegisterExtensionClassMethod)get("classdb_register_extension_class_method");
    add_class(library, &class_name, &parent_name, &class);

    // An empty String or StringName is a null pointer, and the usage says that the result may have any type.
    enum { NIL_IS_VARIANT = 1 << 17 };
    Name none = {0};
    GDExtensionPropertyInfo any = {.name = &none, .class_name = &none, .hint_string = &none, .usage = NIL_IS_VARIANT};
    for (const Method *method = METHODS; method->name; method++) {
        Name name = name_of(method->name);
        GDExtensionClassMethodInfo info = {
            .name = &name,
            .method_userdata = (void *)method,
            .call_func = call,
            .method_flags = GDEXTENSION_METHOD_FLAG_NORMAL | GDEXTENSION_METHOD_FLAG_VARARG,
            .has_return_value = true,
            .return_value_info = &any,
        };
        add_method(library, &class_name, &info);
        name_free(&name);
    }
}

static void stop(void *library, GDExtensionInitializationLevel level) {
    if (level != GDEXTENSION_INITIALIZATION_SCENE) return;
    GDExtensionInterfaceClassdbUnregisterExtensionClass remove_class =
        (GDExtensionInterfaceClassdbUnregisterExtensionClass)get("classdb_unregister_extension_class");
    remove_class(library, &class_name);
    name_free(&class_name);
    name_free(&parent_name);
}

EXPORTED GDExtensionBool coldflame_godot_init(GDExtensionInterfaceGetProcAddress get_function,
                                              GDExtensionClassLibraryPtr library, GDExtensionInitialization *steps) {
    get = get_function;
    variant_init(get);
    *steps = (GDExtensionInitialization){GDEXTENSION_INITIALIZATION_SCENE, library, start, stop};
    return true;
}
