/* Cutting a stream of bytes into messages, each of which starts with its length. */
#ifndef GRIDSH_WIRE_INBOX_H
#define GRIDSH_WIRE_INBOX_H

#include "base/text.h"

enum { MAX_MESSAGE = 256 << 20 };

struct inbox {
    int fd;
    struct text bytes;
    size_t taken;
};

/* The next message, if the whole of it has come. It lasts until the next inbox_fill. */
bool inbox_take(struct inbox *inbox, const char **message, size_t *size);
/* Read once. False when the stream has ended, or announces a message beyond all reason. */
bool inbox_fill(struct inbox *inbox);

#endif
