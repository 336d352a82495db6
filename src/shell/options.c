#include "shell/options.h"

#include <getopt.h>

static const char usage[] =
    "Usage: gridsh [OPTION]... [FILE]...\n"
    "Learn CUDA by trying it, on a GPU or on a simulator. Runs the script FILEs; with\n"
    "none, reads standard input, which on a terminal gives a prompt.\n"
    "\n"
    "  -d, --device D      auto (the best GPU, else the simulator), gpu, gpu:N, sim,\n"
    "                      or sim:MODEL, where MODEL is H100, A100, RTX4090 or T4\n"
    "  -c, --command TEXT  run TEXT as a script\n"
    "  -i, --interactive   prompt after the scripts\n"
    "  -k, --keep-going    go on after a statement fails\n"
    "      --resume        go on from the last interactive run\n"
    "      --json          write only JSON Lines to standard output\n"
    "      --echo          show each statement before it runs\n"
    "      --color WHEN    auto, always or never; NO_COLOR is honoured\n"
    "      --ascii         draw with ASCII characters only\n"
    "  -h, --help          show this, and end\n"
    "      --version       show the version, and end\n"
    "\n"
    "Exit status: 0 if all went well; 1 if a statement failed or a check found a\n"
    "mistake; 2 for wrong usage, or a file or device that is not there.\n";

enum { LONG_RESUME = 256, LONG_JSON, LONG_ECHO, LONG_COLOR, LONG_ASCII, LONG_VERSION, OPERAND = 1 };

static const struct option long_options[] = {
    {"device", required_argument, NULL, 'd'},
    {"command", required_argument, NULL, 'c'},
    {"interactive", no_argument, NULL, 'i'},
    {"keep-going", no_argument, NULL, 'k'},
    {"resume", no_argument, NULL, LONG_RESUME},
    {"json", no_argument, NULL, LONG_JSON},
    {"echo", no_argument, NULL, LONG_ECHO},
    {"color", required_argument, NULL, LONG_COLOR},
    {"colour", required_argument, NULL, LONG_COLOR},
    {"ascii", no_argument, NULL, LONG_ASCII},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, LONG_VERSION},
    {NULL, 0, NULL, 0},
};

static bool read_color(const char *word, enum color_choice *color)
{
    static const char *const words[] = {"auto", "always", "never"};
    for (*color = 0; *color < COUNT(words); ++*color)
        if (streq(word, words[*color]))
            return true;
    fprintf(stderr, "gridsh: --color takes auto, always or never, not '%s'\n", word);
    return false;
}

/* False if the option is wrong, which has then been reported. */
static bool take(struct options *options, int option, const char *argument)
{
    options->interactive |= option == 'i';
    options->keep_going |= option == 'k';
    options->resume |= option == LONG_RESUME;
    options->json |= option == LONG_JSON;
    options->echo |= option == LONG_ECHO;
    options->ascii |= option == LONG_ASCII;
    if (option == 'd')
        options->device = argument;
    else if (option == 'c')
        VEC_PUSH(&options->inputs, (struct input){.text = argument});
    else if (option == OPERAND)
        VEC_PUSH(&options->inputs, (struct input){.path = argument});
    return option == LONG_COLOR ? read_color(argument, &options->color) : option != '?';
}

bool options_read(struct options *options, int argc, char **argv, enum status *status)
{
    *options = (struct options){.device = "auto"};
    *status = STATUS_OK;
    argv[0] = "gridsh"; /* for getopt's messages */
    for (int option; (option = getopt_long(argc, argv, "-d:c:ikh", long_options, NULL)) != -1;) {
        if (option == 'h' || option == LONG_VERSION) {
            fputs(option == 'h' ? usage : "gridsh " PACKAGE_VERSION "\n", stdout);
            return false;
        }
        if (!take(options, option, optarg)) {
            fputs("Try 'gridsh --help'.\n", stderr);
            *status = STATUS_USAGE;
            return false;
        }
    }
    for (int i = optind; i < argc; i++)
        take(options, OPERAND, argv[i]);
    return true;
}
