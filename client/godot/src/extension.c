// The library's entry point, which registers the class WendConnection with Godot.
#include "connection.h"

#include <stdlib.h>

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

static const char CLASS_NAME[] = "WendConnection";
static const char PARENT_NAME[] = "RefCounted";

// These three numbers are from Godot's extension_api.json.
static const GDExtensionInt OBJECT_NOTIFICATION_HASH = 4023243586;
static const int64_t NOTIFICATION_POSTINITIALIZE = 0;
static const uint32_t PROPERTY_USAGE_DEFAULT = 6;

static size_t parameter_count(const struct method *method)
{
    size_t count = 0;
    while (count < METHOD_PARAMETER_LIMIT && method->parameters[count].name) {
        count++;
    }
    return count;
}

static struct variant run(const struct method *method, struct connection *connection,
                          struct variant *arguments)
{
    return connection->client || method->works_closed ? method->call(connection, arguments)
                                                      : variant_empty(method->result);
}

// Godot calls this where it has not checked the arguments' types.
static void call_with_variants(void *userdata, GDExtensionClassInstancePtr instance,
                               const GDExtensionConstVariantPtr *given, GDExtensionInt given_count,
                               GDExtensionVariantPtr result, GDExtensionCallError *error)
{
    const struct method *method = userdata;
    int32_t count = (int32_t)parameter_count(method);
    if (given_count != count) {
        error->error = given_count < count ? GDEXTENSION_CALL_ERROR_TOO_FEW_ARGUMENTS
                                           : GDEXTENSION_CALL_ERROR_TOO_MANY_ARGUMENTS;
        error->expected = count;
        return;
    }
    // These are only borrowed, so they are not finished.
    struct variant arguments[METHOD_PARAMETER_LIMIT] = {0};
    for (int32_t i = 0; i < count; i++) {
        GDExtensionVariantType type = method->parameters[i].type;
        if (godot.variant_get_type(given[i]) != type) {
            *error =
                (GDExtensionCallError){GDEXTENSION_CALL_ERROR_INVALID_ARGUMENT, i, (int32_t)type};
            return;
        }
        arguments[i] = *(const struct variant *)given[i];
    }
    *(struct variant *)result = run(method, instance, arguments);
}

// Godot calls this from typed scripts, with bare values.
static void call_with_values(void *userdata, GDExtensionClassInstancePtr instance,
                             const GDExtensionConstTypePtr *given, GDExtensionTypePtr result)
{
    const struct method *method = userdata;
    size_t count = parameter_count(method);
    struct variant arguments[METHOD_PARAMETER_LIMIT] = {0};
    for (size_t i = 0; i < count; i++) {
        arguments[i] = variant_of(method->parameters[i].type, given[i]);
    }
    struct variant value = run(method, instance, arguments);
    if (method->result != TYPE_OF(NIL)) {
        // The result already holds a value, which the constructor would overwrite and leak.
        GDExtensionPtrDestructor destructor = godot.variant_get_ptr_destructor(method->result);
        if (destructor) {
            destructor(result);
        }
        godot.get_variant_to_type_constructor(method->result)(result, &value);
    }
    variant_finish(&value);
    for (size_t i = 0; i < count; i++) {
        variant_finish(&arguments[i]);
    }
}

static void register_method(GDExtensionClassLibraryPtr library, const struct godot_text *class_name,
                            const struct method *method)
{
    struct godot_text name = godot_name(method->name);
    struct godot_text no_name = godot_name("");
    struct godot_text no_hint = godot_string("");
    GDExtensionPropertyInfo result = {
        .type = method->result,
        .name = &no_name,
        .class_name = &no_name,
        .hint_string = &no_hint,
        .usage = PROPERTY_USAGE_DEFAULT,
    };
    size_t count = parameter_count(method);
    struct godot_text names[METHOD_PARAMETER_LIMIT];
    GDExtensionPropertyInfo parameters[METHOD_PARAMETER_LIMIT];
    GDExtensionClassMethodArgumentMetadata metadata[METHOD_PARAMETER_LIMIT] = {0};
    for (size_t i = 0; i < count; i++) {
        names[i] = godot_name(method->parameters[i].name);
        parameters[i] = result;
        parameters[i].type = method->parameters[i].type;
        parameters[i].name = &names[i];
    }
    GDExtensionClassMethodInfo info = {
        .name = &name,
        .method_userdata = (void *)method,
        .call_func = call_with_variants,
        .ptrcall_func = call_with_values,
        .method_flags = GDEXTENSION_METHOD_FLAGS_DEFAULT,
        .has_return_value = method->result != TYPE_OF(NIL),
        .return_value_info = &result,
        .argument_count = (uint32_t)count,
        .arguments_info = parameters,
        .arguments_metadata = metadata,
    };
    godot.classdb_register_extension_class_method(library, class_name, &info);
    for (size_t i = 0; i < count; i++) {
        godot_name_finish(&names[i]);
    }
    godot_string_finish(&no_hint);
    godot_name_finish(&no_name);
    godot_name_finish(&name);
}

static void notify_initialized(GDExtensionObjectPtr object)
{
    struct godot_text class_name = godot_name("Object");
    struct godot_text method_name = godot_name("notification");
    GDExtensionBool reversed = false;
    GDExtensionConstTypePtr arguments[] = {&NOTIFICATION_POSTINITIALIZE, &reversed};
    godot.object_method_bind_ptrcall(
        godot.classdb_get_method_bind(&class_name, &method_name, OBJECT_NOTIFICATION_HASH), object,
        arguments, NULL);
    godot_name_finish(&method_name);
    godot_name_finish(&class_name);
}

static GDExtensionObjectPtr create_instance(void *userdata, GDExtensionBool notify)
{
    (void)userdata;
    struct connection *connection = calloc(1, sizeof *connection);
    if (!connection) {
        return NULL;
    }
    struct godot_text parent_name = godot_name(PARENT_NAME);
    struct godot_text class_name = godot_name(CLASS_NAME);
    GDExtensionObjectPtr object = godot.classdb_construct_object2(&parent_name);
    godot.object_set_instance(object, &class_name, connection);
    godot_name_finish(&class_name);
    godot_name_finish(&parent_name);
    if (notify) {
        notify_initialized(object);
    }
    return object;
}

static void free_instance(void *userdata, GDExtensionClassInstancePtr instance)
{
    (void)userdata;
    struct connection *connection = instance;
    wend_client_destroy(connection->client);
    free(connection);
}

static void initialize(void *library, GDExtensionInitializationLevel level)
{
    if (level != GDEXTENSION_INITIALIZATION_SCENE) {
        return;
    }
    struct godot_text class_name = godot_name(CLASS_NAME);
    struct godot_text parent_name = godot_name(PARENT_NAME);
    GDExtensionClassCreationInfo5 info = {
        .is_exposed = true,
        .create_instance_func = create_instance,
        .free_instance_func = free_instance,
    };
    godot.classdb_register_extension_class5(library, &class_name, &parent_name, &info);
    for (size_t i = 0; i < CONNECTION_METHOD_COUNT; i++) {
        register_method(library, &class_name, &CONNECTION_METHODS[i]);
    }
    godot_name_finish(&parent_name);
    godot_name_finish(&class_name);
}

static void deinitialize(void *library, GDExtensionInitializationLevel level)
{
    if (level == GDEXTENSION_INITIALIZATION_SCENE) {
        struct godot_text class_name = godot_name(CLASS_NAME);
        godot.classdb_unregister_extension_class(library, &class_name);
        godot_name_finish(&class_name);
    }
}

EXPORTED GDExtensionBool wend_godot_init(GDExtensionInterfaceGetProcAddress get_function,
                                         GDExtensionClassLibraryPtr library,
                                         GDExtensionInitialization *initialization);

GDExtensionBool wend_godot_init(GDExtensionInterfaceGetProcAddress get_function,
                                GDExtensionClassLibraryPtr library,
                                GDExtensionInitialization *initialization)
{
    *initialization = (GDExtensionInitialization){
        .minimum_initialization_level = GDEXTENSION_INITIALIZATION_SCENE,
        .userdata = library,
        .initialize = initialize,
        .deinitialize = deinitialize,
    };
    return godot_load(get_function);
}
