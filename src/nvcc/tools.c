#include "nvcc/tools.h"

#include "base/file.h"
#include "base/system.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* ---- Finding ---- */

/* NAME in the first of FOLDERS, which colons separate, that has it. */
static char *search(const char *folders, const char *name)
{
    for (size_t length; folders && *folders; folders += length + (folders[length] == ':')) {
        length = strcspn(folders, ":");
        char *path = xasprintf("%.*s/%s", (int)length, folders, name);
        if (*folders == '/' && access(path, X_OK) == 0)
            return path;
        free(path);
    }
    return NULL;
}

/* The number that follows LABEL in what PROGRAM says to OPTION; 0 if there is none. */
static long major_version(char *program, char *option, const char *label)
{
    struct text said = {0};
    run_tool((char *[]){program, option, NULL}, "/", "/tmp", 0, &said);
    const char *found = strstr(text_string(&said), label);
    long major = found ? strtol(found + strlen(label), NULL, 10) : 0;
    text_free(&said);
    return major;
}

char *find_nvcc(struct diag *err)
{
    char *path = search(CUDA_ROOT "/bin", "nvcc");
    if (path)
        return path;
    /* The runtime's structures change with the major version. */
    long wanted = strtol(CUDA_VERSION_TEXT, NULL, 10);
    if ((path = search(getenv("PATH"), "nvcc")) &&
        major_version(path, "--version", "release ") == wanted)
        return path;
    if (path)
        diag_set(err, DIAG_ERROR, "%s is not of CUDA %ld, which gridsh was built with", path,
                 wanted);
    else
        diag_set(err, DIAG_ERROR, "a whole program needs nvcc, which is not in %s/bin or on PATH",
                 CUDA_ROOT);
    if (strstr(CUDA_ROOT, "/gridsh/toolkits/"))
        diag_set_hint(err, "Delete " CUDA_ROOT ", and `scripts/run` fetches the toolkit again, "
                           "with nvcc. `load` takes a program's kernels without it.");
    else
        diag_set_hint(err, "Install it with `micromamba install -c conda-forge "
                           "cuda-nvcc=" CUDA_VERSION_TEXT "`, or from NVIDIA's CUDA toolkit, and "
                           "put it on PATH. `load` takes a program's kernels without it.");
    free(path);
    return NULL;
}

/* The g++ on PATH; or, if that is newer than nvcc accepts, the newest g++-N there that is not. */
static char *find_gcc(void)
{
    char *usual = search(getenv("PATH"), "g++"), *older = NULL, name[16];
    if (usual && major_version(usual, "-dumpversion", "") <= CUDA_NEWEST_GCC)
        return usual;
    for (int version = CUDA_NEWEST_GCC; !older && version > 0; version--) {
        SET_STRING(name, "g++-%d", version);
        older = search(getenv("PATH"), name);
    }
    if (older)
        free(usual);
    return older ? older : usual;
}

char *find_host_compiler(struct diag *err)
{
    const char *chosen = getenv("NVCC_CCBIN");
    if (chosen && *chosen)
        return xstrdup(chosen);
    char *path = find_gcc();
    if (path || (path = search(getenv("PATH"), "clang++")))
        return path;
    diag_set(err, DIAG_ERROR,
             "a whole program needs a C++ compiler, and there is no g++ or clang++ on PATH");
    diag_set_hint(err, "On Debian and Ubuntu, `sudo apt install g++` provides one.");
    return NULL;
}

char *find_beside_worker(const char *name)
{
    char *self = own_path(), *folder = path_folder(self ? self : ".");
    char *path = path_resolve(folder, name);
    free(self);
    free(folder);
    if (file_exists(path))
        return path;
    free(path);
    return NULL;
}

/* ---- Running ---- */

bool run_tool(char *const *argv, const char *folder, const char *scratch, double seconds,
              struct text *log)
{
    enum { LONGEST_LOG = 8 << 20 };
    /* Messages must be in English, and with plain quotes, to be understood. */
    char *variables[] = {xasprintf("TMPDIR=%s", scratch), "LC_ALL=C", NULL};
    struct child_spec spec = {argv,
                              {CHILD_NULL, CHILD_CAPTURE, CHILD_CAPTURE},
                              .variables = variables,
                              .folder = folder,
                              .cpu_seconds = seconds};
    int status = child_run(spec, log, LONGEST_LOG);
    if (status < 0)
        text_addf(log, "%s: error: %s\n", argv[0], strerror(errno));
    else if (WIFSIGNALED(status))
        text_addf(log, "error: a compiler was ended by a signal (%s)\n",
                  strsignal(WTERMSIG(status)));
    free(variables[0]);
    return status == 0;
}

/* ---- Rules for make ---- */

/* nvcc leaves # and $ as they are, though make would not accept that. */
static bool is_escape(const char *c, enum rule_author author)
{
    return starts_with(c, "\\ ") || starts_with(c, "\\\n") ||
           (author == RULE_BY_HOST_COMPILER && (starts_with(c, "\\#") || starts_with(c, "$$")));
}

bool list_inputs(const char *rule, enum rule_author author, struct text *paths)
{
    struct diag ignored;
    struct text text = {0};
    bool found = file_read(rule, &text, &ignored);
    for (const char *c = text_string(&text); *c; c++) {
        if (is_escape(c, author))
            text_append(paths, ++c, 1);
        else
            text_append(paths, *c == ' ' ? "\n" : c, 1);
    }
    text_free(&text);
    return found;
}
