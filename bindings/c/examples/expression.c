// Compiles an expression with an input and a callback, and shows what a faulty one gives.

#include <stdio.h>

#include "molang.h"

static bool is_baby(void *user, const MolangCall *call, MolangValue *result) {
    (void)call;
    result->number = *(const bool *)user ? 1.0F : 0.0F;
    return true;
}

int main(void) {
    bool baby = true;
    const MolangQuery queries[] = {{.name = "anim_time"}, {.name = "is_baby", .callback = is_baby, .user = &baby}};
    const MolangEngineOptions options = {.queries = queries, .query_count = 2};
    MolangEngine *engine = NULL;
    MolangProgram *leg = NULL;
    MolangState *state = NULL;
    uint32_t time = 0;
    float angle = 0;

    // `MOLANG_STATUS_OK` is 0, so the first failure ends the chain.
    const bool failed =
        molang_engine_new(&options, &engine) ||
        molang_compile(engine, "math.cos(q.anim_time * 90) * (q.is_baby ? 40 : 80)", NULL, &leg, NULL) ||
        molang_engine_slot(engine, "q.anim_time", &time) || molang_state_new(engine, 1, &state) ||
        molang_state_set_number(state, time, 2) || molang_eval(leg, state, &angle);
    if (failed) {
        puts(molang_last_error());
    } else {
        printf("%g\n", angle);
    }

    MolangProgram *faulty = NULL;
    MolangList *diagnostics = NULL;
    MolangItem first;
    if (molang_compile(engine, "1 + * 2", NULL, &faulty, &diagnostics) && !molang_list_get(diagnostics, 0, &first)) {
        printf("%.*s at byte %zu\n", (int)first.detail.len, first.detail.data, first.start);
    }

    molang_list_free(diagnostics);
    molang_program_free(faulty);
    molang_state_free(state);
    molang_program_free(leg);
    molang_engine_free(engine);
    return failed ? 1 : 0;
}
