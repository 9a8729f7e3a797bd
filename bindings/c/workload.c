// The job of `cargo bench --bench workload`, from C. It reads expressions that each end in a zero.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "molang.h"

enum { ENTITIES = 1024, FUSED = 16 };

static void check(MolangStatus status) {
    if (status != MOLANG_STATUS_OK) {
        (void)fprintf(stderr, "%s\n", molang_last_error());
        exit(1);
    }
}

static void *zeros(size_t count, size_t size) {
    void *memory = calloc(count + 1, size);
    if (memory == NULL) {
        abort();
    }
    return memory;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static float input(MolangText name, int entity) {
    char key[1100];
    (void)snprintf(key, sizeof key, "%.*s:%d", (int)name.len, name.data, entity);
    uint32_t hash = 2166136261U;
    for (const char *at = key; *at; at++) {
        hash = (hash ^ (unsigned char)*at) * 16777619U;
    }
    const char *last = strrchr(key, '.') ? strrchr(key, '.') + 1 : key;
    const bool is_flag = !strncmp(last, "is_", 3) || !strncmp(last, "has_", 4) || !strncmp(last, "can_", 4);
    return is_flag ? (float)(hash & 1) : 0.25F + (float)(hash % 1024) / 256;
}

// An engine with every expression compiled, one by one or fused, and states to run them on.
typedef struct {
    bool is_batch;
    size_t count;
    size_t units;
    int entities;
    MolangEngine *engine;
    MolangProgram **programs;
    MolangFused **fused;
    MolangState *states[ENTITIES];
    MolangBatch *batch;
} Job;

static size_t width(const Job *job, size_t unit) {
    return job->count - unit * FUSED < FUSED ? job->count - unit * FUSED : FUSED;
}

static void compile(Job *job, const char *const *sources) {
    check(molang_engine_new(&(MolangEngineOptions){.all_inputs = true}, &job->engine));
    job->units = job->is_batch ? (job->count + FUSED - 1) / FUSED : job->count;
    job->programs = zeros(job->units, sizeof(void *));
    job->fused = zeros(job->units, sizeof(void *));
    for (size_t at = 0; at < job->units; at++) {
        check(job->is_batch ? molang_fuse(job->engine, sources + at * FUSED, width(job, at), NULL, &job->fused[at], NULL)
                            : molang_compile(job->engine, sources[at], NULL, &job->programs[at], NULL));
    }
}

static void fill(Job *job) {
    MolangList *names = NULL;
    uint32_t own = 0;
    check(molang_engine_names(job->engine, &names));
    check(molang_engine_slot(job->engine, "this", &own));
    check(molang_batch_new(job->engine, &job->batch));
    for (int entity = 0; entity < job->entities; entity++) {
        MolangState **state = &job->states[entity];
        check(molang_state_new(job->engine, entity, state));
        check(molang_state_set_number(*state, own, input((MolangText){"this", 4}, entity)));
        for (size_t at = 0; at < molang_list_len(names); at++) {
            MolangItem name;
            check(molang_list_get(names, at, &name));
            check(molang_state_set_number(*state, name.number, input(name.text, entity)));
        }
        check(molang_batch_push(job->batch, *state));
    }
    molang_list_free(names);
}

// Gives the sum of the results. Those of a batch are only summed if `sums`.
static double run(Job *job, bool sums) {
    static float rows[FUSED * ENTITIES];
    double sum = 0;
    for (size_t at = 0; job->is_batch && at < job->units; at++) {
        check(molang_eval_batch(job->fused[at], job->batch, rows, sizeof rows / sizeof *rows));
        for (size_t result = 0; sums && result < width(job, at) * job->entities; result++) {
            sum += rows[result];
        }
    }
    for (int entity = 0; !job->is_batch && entity < job->entities; entity++) {
        for (size_t at = 0; at < job->units; at++) {
            float result = 0;
            check(molang_eval(job->programs[at], job->states[entity], &result));
            sum += result;
        }
    }
    return sum;
}

static void drop(Job *job) {
    for (size_t at = 0; at < job->units; at++) {
        molang_program_free(job->programs[at]);
        molang_fused_free(job->fused[at]);
    }
    for (int entity = 0; entity < job->entities; entity++) {
        molang_state_free(job->states[entity]);
    }
    molang_batch_free(job->batch);
    molang_engine_free(job->engine);
    free((void *)job->programs);
    free((void *)job->fused);
}

// Gives the seconds from source text to full speed, but for the setting of inputs.
static double load(Job *job, const char *const *sources) {
    double start = now();
    compile(job, sources);
    const double compiling = now() - start;
    fill(job);
    start = now();
    run(job, false);
    check(molang_engine_finish_compiling(job->engine));
    return compiling + now() - start;
}

static void report(const char *const *sources, size_t count, size_t refused, bool is_batch) {
    double loading = 1e9;
    for (int round = 0; round < 3; round++) {
        Job job = {.is_batch = is_batch, .count = count, .entities = 1};
        const double time = load(&job, sources);
        loading = time < loading ? time : loading;
        drop(&job);
    }
    Job job = {.is_batch = is_batch, .count = count, .entities = ENTITIES};
    load(&job, sources);
    const double checksum = run(&job, true);
    double best = 1e9;
    for (const double end = now() + 2; now() < end;) {
        const double start = now();
        run(&job, false);
        const double time = now() - start;
        best = time < best ? time : best;
    }
    drop(&job);
    printf("{\"name\":\"%s\",\"ns_per_eval\":%.3f,\"load_us_per_expr\":%.3f,\"refused\":%zu,\"checksum\":%.17g}\n",
           is_batch ? "batch" : "call", best * 1e9 / (double)(count * ENTITIES), loading * 1e6 / (double)count, refused,
           checksum);
}

int main(void) {
    enum { MOST = 1 << 20 };
    static const char *sources[MOST];
    size_t count = 0;
    size_t refused = 0;
    MolangEngine *probe = NULL;
    check(molang_engine_new(&(MolangEngineOptions){.all_inputs = true, .interprets = true}, &probe));
    char *source = NULL;
    for (size_t room = 0; count < MOST && getdelim(&source, &room, 0, stdin) > 0;) {
        MolangProgram *program = NULL;
        if (molang_compile(probe, source, NULL, &program, NULL) == MOLANG_STATUS_OK) {
            sources[count++] = strdup(source);
        } else {
            refused++;
        }
        molang_program_free(program);
    }
    free(source);
    molang_engine_free(probe);
    if (count == 0) {
        (void)fputs("no expression compiles\n", stderr);
        return 1;
    }
    report(sources, count, refused, false);
    report(sources, count, refused, true);
    return 0;
}
