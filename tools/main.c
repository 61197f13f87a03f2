/* The isitl program: finds the command, sets up the context, and reports the outcome. */
#include "reading.h"

#include "plots.h"

#include <cblas.h>
#include <errno.h>
#include <signal.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

static const command *const commands[] = {&predict_command,
                                          &check_command,
                                          &map_command,
                                          &solve_command,
                                          &scan_command,
                                          &schedule_command,
                                          &calibrate_command,
                                          &simulate_command,
                                          &train_command,
                                          &transfer_command,
                                          &evaluate_command,
                                          &measure_command,
                                          &export_command,
                                          &info_command,
                                          &depth_frames_command,
                                          &depth_train_command,
                                          &depth_calibrate_command,
                                          &depth_predict_command,
                                          &depth_evaluate_command,
                                          &depth_stream_command,
                                          NULL};

static void print_overview(FILE *stream)
{
    fputs("isitl learns from melt-pool simulations, and then answers in microseconds.\n\n"
          "Usage: isitl COMMAND [OPTIONS]\n\n",
          stream);
    for (const command *const *c = commands; *c; c++)
        fprintf(stream, "  %-17s%s\n", (*c)->name, (*c)->summary);
    fputs("\nA MODEL is a file, or built in:", stream);
    for (int32_t i = 0; isitl_built_in_model(i); i++)
        fprintf(stream, "%s %s", i ? "," : "", isitl_built_in_model(i));
    fputs(".\nA material is a JSON file, or built in:", stream);
    for (int32_t i = 0; isitl_built_in_material(i); i++)
        fprintf(stream, "%s%s%s", i ? "," : "", i % 9 == 4 ? "\n  " : " ",
                isitl_built_in_material(i));
    fputs(".\n\nExample:\n"
          "  isitl predict 316L --power 200 --speed 800mm/s --spot 80um\n\n"
          "'isitl COMMAND --help' lists a command's options.\n",
          stream);
}

static outcome choose_backend(app *a)
{
    const char *name = option_text(a, "backend");
    const command *c = a->command;
    TRY(forbid_unless(a,
                      c != &measure_command && c != &info_command && c != &export_command &&
                          c != &depth_frames_command,
                      "backend", "commands that run a model or a solver"));
    return name ? outcome_of(isitl_context_choose_backend(a->context, name, &a->error)) : DONE;
}

static outcome run(app *a, int count, char **arguments)
{
    TRY(parse_arguments(a, count, arguments));
    long long threads = 0;
    TRY(option_integer(a, "threads", 0, 256, &threads));
    a->json = option_text(a, "json");
    CALL(isitl_context_create(&a->context, &a->error));
    CALL(isitl_context_set_threads(a->context, (int32_t)threads, &a->error));
    isitl_context_set_progress(a->context, show_progress, NULL);
    isitl_context_set_notes(a->context, show_note, NULL);
    TRY(choose_backend(a));
    /* The library shares its work between its own threads, which each call OpenBLAS alone. */
    openblas_set_num_threads(1);
    TRY(check_plot(a));
    TRY(a->command->run(a));
    note_units(a);
    TRY(a->json ? print_json(a) : check_json_memory(a));
    return fflush(stdout) || ferror(stdout)
               ? FAIL(a, "cannot write the result: %s", strerror(errno))
               : DONE;
}

static void release(app *a)
{
    json_decref(a->result);
    isitl_figure_destroy(a->figure);
    if (a->stream)
        fclose(a->stream);
    free(a->text);
    while (a->owned_count)
        free(a->owned[--a->owned_count]);
    isitl_output_destroy(a->output);
    isitl_sweep_destroy(a->sweep);
    isitl_depth_destroy(a->depth);
    isitl_depth_model_destroy(a->depth_model);
    isitl_depth_trainer_destroy(a->depth_trainer);
    isitl_depth_model_destroy(a->depth_parent);
    isitl_frames_destroy(a->frames);
    isitl_frames_destroy(a->validation_frames);
    isitl_camera_destroy(a->camera);
    isitl_evaluation_destroy(a->evaluation);
    isitl_tracks_destroy(a->tracks);
    isitl_planner_destroy(a->planner);
    isitl_scan_destroy(a->scan);
    isitl_path_destroy(a->scheduled);
    isitl_path_destroy(a->path);
    isitl_pool_destroy(a->pool);
    isitl_model_destroy(a->model);
    isitl_model_destroy(a->parent);
    isitl_trainer_destroy(a->trainer);
    isitl_dataset_destroy(a->dataset);
    isitl_runs_destroy(a->runs);
    isitl_table_destroy(a->table);
    isitl_field_destroy(a->field);
    isitl_contents_destroy(a->contents);
    isitl_reader_destroy(a->reader);
    isitl_simulation_destroy(a->simulation);
    isitl_material_destroy(a->material);
    isitl_context_destroy(a->context);
}

static bool asks_for_help(const char *word)
{
    return !strcmp(word, "--help") || !strcmp(word, "-h");
}

int main(int argc, char **argv)
{
    if (argc > 1 && !strcmp(argv[1], "--version")) {
        printf("isitl %s\n", isitl_version());
        return DONE;
    }
    app a = {0};
    const bool grouped = argc > 1 && !strcmp(argv[1], "depth");
    const int first = 2 + grouped; /* the first word after the command's name */
    const char *word = argc >= first ? argv[first - 1] : "";
    char name[128];
    snprintf(name, sizeof name, "%s%s", grouped ? "depth " : "", word);
    for (const command *const *c = commands; *c; c++)
        if (!strcmp(name, (*c)->name))
            a.command = *c;
    if (!a.command) {
        const bool wanted = asks_for_help(word) || !strcmp(word, "help");
        if (*word && !wanted)
            note("isitl: there is no command '%s'\n", name);
        print_overview(wanted ? stdout : stderr);
        return wanted ? DONE : MISUSED;
    }
    list_options(a.command, &a.options);
    for (int i = first; i < argc; i++)
        if (asks_for_help(argv[i])) {
            print_help(&a);
            return DONE;
        }

#ifdef __GLIBC__
    /* Each run or frame frees what the next will need, and fresh pages cost more than the work. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
    mallopt(M_TOP_PAD, 16 << 20);
#endif
    watch_json_memory();
    signal(SIGXFSZ, SIG_IGN); /* a file-size limit then fails the write, and we clean up */
    const outcome result = run(&a, argc - first, argv + first);
    if (result != DONE)
        note("isitl %s: %s", a.command->name, a.error.message);
    if (result == MISUSED)
        note("'isitl %s --help' has the options and an example.", a.command->name);
    release(&a);
    return result;
}
