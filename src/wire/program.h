/* The requests that build and run a whole program.
 *
 * Once a program has started, the shell keeps visiting it. Each visit brings its input and takes
 * away its output and reports, so neither side can be flooded, and none lasts long. */
#ifndef GRIDSH_WIRE_PROGRAM_H
#define GRIDSH_WIRE_PROGRAM_H

#include "cuda/properties.h"
#include "wire/protocol.h"

/* The worker's copies of the sources keep their paths, under a folder of this name. */
#define MIRROR_FOLDER "/gridsh-mirror"

#define PROGRAM_SOURCE_FIELDS(X)                                       \
    X(ONE, string, path) /* absolute, and with no "." or ".." in it */ \
    X(ONE, string, name) /* as the learner would write it */           \
    X(ONE, string, text)                                               \
    X(ONE, bool, is_unit)     /* it was named, to be compiled */       \
    X(ONE, bool, is_included) /* by one of the others */
DECLARE_RECORD(program_source, PROGRAM_SOURCE_FIELDS);

enum option_role {
    OPTION_PLAIN,     /* for compiling and linking alike */
    OPTION_COMPILING, /* for compiling alone */
    OPTION_LINKING,
    OPTION_FOLDER,    /* to look for headers in */
    OPTION_HEADER,    /* to be included first */
    OPTION_LIBRARIES, /* a folder to look for them in */
    OPTION_ON_GPU,    /* about code for a GPU: the simulator has needs of its own */
    OPTION_IGNORED,   /* where the result goes, and for which GPU: gridsh sees to these */
    OPTION_REFUSED,   /* it would make something other than a program */
    OPTION_ROLE_COUNT
};

#define PROGRAM_OPTION_FIELDS(X)                                                               \
    X(ONE, CHOICE(option_role, OPTION_ROLE_COUNT), role)                                       \
    X(ONE, string, name)  /* empty for an object file or a library, whose path is the value */ \
    X(ONE, string, value) /* empty if it takes none */
DECLARE_RECORD(program_option, PROGRAM_OPTION_FIELDS);

#define PROGRAM_BUILD_FIELDS(X)                                                              \
    X(ONE, string, folder) /* the shell's current one */                                     \
    X(LIST, STRUCT(program_source), sources)                                                 \
    X(LIST, STRUCT(program_option), options)                                                 \
    X(ONE, double, seconds) /* of processor time for each of nvcc's steps; 0 for no limit */ \
    X(ONE, bool, on_simulator)                                                               \
    X(ONE, bool, checked) /* make the -G build too; and for a GPU, link the recorder */
DECLARE_RECORD(program_build, PROGRAM_BUILD_FIELDS);

/* TODAY says what has taken its place. */
#define RETIRED_NAME_FIELDS(X) X(ONE, string, name) X(ONE, string, today) X(ONE, STRUCT(place), at)
DECLARE_RECORD(retired_name, RETIRED_NAME_FIELDS);

#define RETIRED_NAMES_FIELDS(X) X(LIST, STRUCT(retired_name), names)
DECLARE_RECORD(retired_names, RETIRED_NAMES_FIELDS);

/* DEVICE is what it was built for. */
#define BUILD_ANSWER_FIELDS(X)             \
    X(ONE, bool, built)                    \
    X(ONE, bool, cached)                   \
    X(ONE, string, log)                    \
    X(ONE, STRUCT(retired_names), retired) \
    X(ONE, STRUCT(device_properties), device)
DECLARE_RECORD(build_answer, BUILD_ANSWER_FIELDS);

/* What one of a program's standard streams is joined to. */
enum channel {
    CHANNEL_SHARED,   /* a descriptor of the shell's, which the worker asks for: see program_lend */
    CHANNEL_PIPE,     /* the visits */
    CHANNEL_TERMINAL, /* the same, through what the program takes for a terminal */
    CHANNEL_COUNT
};

enum { STANDARD_STREAMS = 3 };

#define PROGRAM_START_FIELDS(X)                                                          \
    X(LIST, string, arguments)                        /* from argv[0] on */              \
    X(LIST, CHOICE(channel, CHANNEL_COUNT), channels) /* one for each standard stream */ \
    X(ONE, int, group) /* the process group to join, so as to read the terminal; or 0 */ \
    X(ONE, STRUCT(run_request), run)                                                     \
    X(ONE, bool, traced)   /* on a GPU, gather figures */                                \
    X(ONE, bool, timed)    /* and there, never hold it up for the sake of the checks */  \
    X(ONE, bool, profiled) /* on the simulator, count what each kernel does */           \
    X(ONE, bool, confined) /* run it in an empty folder of its own, and keep it there */
DECLARE_RECORD(program_start, PROGRAM_START_FIELDS);

/* Its answer is in wire/program_report.h. */
#define PROGRAM_VISIT_FIELDS(X)               \
    X(ONE, bytes, input)                      \
    X(ONE, bool, input_ends) /* after this */ \
    X(ONE, uint32_t, signal) /* to send to the program, or 0 */
DECLARE_RECORD(program_visit, PROGRAM_VISIT_FIELDS);

/* Pass this process's standard streams over a local SOCKET, and take them at the other end. */
bool program_lend(int socket);
bool program_borrow(int socket, int streams[STANDARD_STREAMS]);

#endif
