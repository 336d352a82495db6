#include "wire/inbox.h"

#include <errno.h>
#include <unistd.h>

/* The length of the next message, or 0 if even that has not come. */
static uint32_t announced(const struct inbox *inbox)
{
    uint32_t size = 0;
    if (inbox->bytes.length - inbox->taken >= sizeof size)
        memcpy(&size, inbox->bytes.at + inbox->taken, sizeof size);
    return size;
}

bool inbox_take(struct inbox *inbox, const char **message, size_t *size)
{
    *size = announced(inbox);
    if (inbox->bytes.length - inbox->taken < sizeof(uint32_t) + *size)
        return false;
    *message = inbox->bytes.at + inbox->taken + sizeof(uint32_t);
    inbox->taken += sizeof(uint32_t) + *size;
    return true;
}

bool inbox_fill(struct inbox *inbox)
{
    enum { AT_ONCE = 1 << 18 };
    if (announced(inbox) > MAX_MESSAGE)
        return false;
    size_t kept = inbox->bytes.length - inbox->taken;
    if (inbox->taken)
        memmove(inbox->bytes.at, inbox->bytes.at + inbox->taken, kept);
    text_truncate(&inbox->bytes, kept);
    inbox->taken = 0;

    ssize_t got = read(inbox->fd, text_extend(&inbox->bytes, AT_ONCE), AT_ONCE);
    text_truncate(&inbox->bytes, kept + MAX(got, 0));
    return got > 0 || (got < 0 && (errno == EINTR || errno == EAGAIN));
}
