/* A lesson: Markdown cut into steps, and the steps into prose and things to run. */
#ifndef GRIDSH_LESSON_LESSON_H
#define GRIDSH_LESSON_LESSON_H

#include "session/session.h"

enum passage_kind { PASSAGE_PROSE, PASSAGE_SHOWN, PASSAGE_RUN, PASSAGE_TRY };
enum audience { FOR_ALL, FOR_GPU, FOR_SIM };

struct passage {
    enum passage_kind kind;
    enum audience audience;
    unsigned step; /* from 1 */
    uint32_t line;
    struct text text;
};

struct lesson {
    char *path;
    VEC(struct passage) passages;
    unsigned steps;
};

bool lesson_read(struct lesson *lesson, const char *path, struct diag *err);
void lesson_free(struct lesson *lesson);

/* Show STEP and run its code. *SUGGESTION is its line to try, or NULL; it belongs to the lesson. */
bool lesson_play(struct session *session, const struct lesson *lesson, unsigned step,
                 const char **suggestion, struct diag *err);

#endif
