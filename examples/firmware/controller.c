/* A controller that chooses each vector's power, with no heap, files or threads. It scans a
 * triangle toward its tip, where the tracks get short and the metal hot.
 *
 *     isitl export warm.h5 -o warm.c --name warm    (a model with preheat among its inputs)
 */
#include <isitl/stepper.h>

#include <stdio.h>

enum {
    TRACKS = 20,
    VALUES = ISITL_VECTOR_VALUE_DELAY + 1
};

extern const unsigned char warm[];
extern const size_t warm_size;

/* isitl_stepper_memory says exactly what the stepper needs. */
static _Alignas(
    ISITL_MEMORY_ALIGNMENT) char context_memory[ISITL_CONTEXT_MEMORY + ISITL_MODEL_MEMORY];
static _Alignas(ISITL_MEMORY_ALIGNMENT) char stepper_memory[100 * 1024];
static isitl_error error;

static isitl_status set_up(isitl_stepper **stepper)
{
    static const struct {
        isitl_stepper_option option;
        double value;
    } options[] = {{ISITL_STEPPER_OPTION_CONDUCTIVITY, 25},
                   {ISITL_STEPPER_OPTION_HEAT_CAPACITY, 5e6},
                   {ISITL_STEPPER_OPTION_MIN_POWER, 120},
                   {ISITL_STEPPER_OPTION_MAX_POWER, 240},
                   {ISITL_STEPPER_OPTION_POWER_RESOLUTION, 1}};
    isitl_context *context;
    isitl_model *model;
    isitl_status status;
    if ((status =
             isitl_context_create_in(context_memory, sizeof context_memory, &context, &error)) ||
        (status = isitl_model_open_blob(context, warm, warm_size, &model, &error)))
        return status;
    status = isitl_stepper_create_in(model, stepper_memory, sizeof stepper_memory, stepper, &error);
    for (size_t i = 0; i < sizeof options / sizeof *options && !status; i++)
        status = isitl_stepper_set(*stepper, options[i].option, options[i].value, &error);
    return status;
}

static isitl_status mark(isitl_stepper *stepper, int track, double depth)
{
    const double half = 1.5e-3 * (1 - (double)track / TRACKS) * (track % 2 ? -1 : 1);
    const double y = 1e-4 * track;
    /* Its ends, the nominal power, the speed, the spot, and the delay for the turn. */
    double vector[VALUES] = {-half, y, half, y, 200, 1, 80e-6, 5e-4}, power;
    const isitl_status status =
        isitl_stepper_choose_power(stepper, vector, VALUES, depth, &power, &error);
    if (status)
        return status;
    printf("power %.0f\n", power); /* a machine would set its laser here */
    vector[ISITL_VECTOR_VALUE_POWER] = power;
    return isitl_stepper_add(stepper, vector, VALUES, &error);
}

int main(void)
{
    isitl_stepper *stepper;
    isitl_status status = set_up(&stepper);
    for (int track = 0; track < TRACKS && !status; track++)
        status = mark(stepper, track, 52e-6);
    if (status)
        puts(error.message);
    return status != ISITL_OK;
}
