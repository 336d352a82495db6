#include "session/remote.h"

#include "base/system.h"
#include "session/arrays.h"
#include "session/program.h"
#include "session/queue.h"

#include <stdlib.h>

static void locate(const struct session *session, struct diag *diag)
{
    program_locate(session, &diag->at);
    program_locate(session, &diag->other);
}

static void take_interim(struct session *session, struct reply *reply)
{
    if (reply->kind == REPLY_OUTPUT) {
        emit(session, "output", json_pack("{so}", "text", json_bytes(reply->bytes, reply->size)));
    } else if (reply->kind == REPLY_NOTE) {
        emit_note(session, "%.*s", (int)reply->size, (const char *)reply->bytes);
    } else if (reply->kind == REPLY_PROGRESS) {
        emit(session, "running",
             json_pack("{sI sI}", "done", (json_int_t)reply->done, "total",
                       (json_int_t)reply->total));
    } else if (reply->kind == REPLY_FINDING) {
        locate(session, &reply->diag);
        VEC_PUSH(&session->further, reply->diag);
    }
}

/* Wait for the answer to the last request. A worker that cannot go on is ended. */
static bool receive(struct session *session, struct response *response, struct diag *err)
{
    struct reply reply;
    enum link_status status;
    double deadline = 0;
    while ((status = link_receive(&session->link, deadline, &reply)) == LINK_REPLIED &&
           reply.kind > REPLY_FAILED) {
        if (reply.kind == REPLY_DEADLINE) {
            deadline = reply.seconds > 0 ? seconds_now() + reply.seconds : 0;
            *err = reply.diag;
        }
        take_interim(session, &reply);
    }
    if (status == LINK_REPLIED && reply.kind == REPLY_DONE) {
        if (response)
            *response = (struct response){json_loads(reply.json, 0, NULL), reply.bytes,
                                          reply.written_size ? reply.written : NULL, reply.size};
        return true;
    }

    if (status == LINK_REPLIED)
        *err = reply.diag;
    else if (status == LINK_INTERRUPTED)
        diag_set(err, DIAG_ERROR, "interrupted");
    else if (status == LINK_LOST)
        link_explain_loss(&session->link, err);
    if (status != LINK_REPLIED || reply.spoiled)
        link_kill(&session->link);
    locate(session, err);
    return false;
}

static void send_request(struct session *session, struct request *request)
{
    struct text message = {0};
    request_write(&message, request);
    link_send(&session->link, message.at, message.length);
    text_free(&message);
}

/* ---- Starting a worker ---- */

/* The answer is left to wait, so that the worker can get ready while the learner reads. */
static bool start(struct session *session, struct diag *err)
{
    session->restored = false;
    if (!link_start(&session->link, session->worker_path, err))
        return false;
    send_request(session, &(struct request){REQUEST_HELLO,
                                            .hello = {PROTOCOL_VERSION, session->device_name}});
    return true;
}

static bool greet(struct session *session, struct diag *err)
{
    struct response hello;
    if (!receive(session, &hello, err))
        return false;
    json_decref(session->device);
    session->device = json_pack("{ss sI}", "kind", get_string(hello.json, "kind"), "index",
                                get_integer(hello.json, "index"));
    json_object_update(session->device, json_object_get(hello.json, "properties"));
    if (streq(session->device_name, "auto")) { /* a later worker must not choose afresh */
        free(session->device_name);
        session->device_name = session_on_gpu(session)
                                   ? xasprintf("gpu:%d", (int)get_integer(hello.json, "index"))
                                   : xstrdup("sim");
        free(session->why_no_gpu);
        session->why_no_gpu =
            session_on_gpu(session) ? NULL : xstrdup(get_string(hello.json, "why"));
    }
    json_decref(hello.json);
    return true;
}

/* Work is replayed one piece at a time, in the order in which it was queued. */
static bool replay(struct session *session, const struct entry *entry, struct diag *err)
{
    struct response response;
    if (!entry->message.length)
        return true;
    link_send(&session->link, entry->message.at, entry->message.length);
    if (request_is_work(entry->kind)) {
        struct request run = queue_run_request(session, UNTIL_DEVICE, 0);
        run.run.check = CHECK_OFF;
        run.run.time_limit = 0; /* it has ended before, perhaps under a longer limit */
        send_request(session, &run);
    }
    if (!receive(session, &response, err))
        return false;
    bool ok = entry->kind != REQUEST_LOAD || get_flag(response.json, "compiled") ||
              fail(err, "the device code does not compile for the %s",
                   get_string(session->device, "name"));
    json_decref(response.json);
    return ok;
}

static bool catch_up(struct session *session, struct diag *err)
{
    bool was_muted = session->muted, ok = greet(session, err);
    journal_trim(&session->journal);
    session->muted = true;
    for (size_t i = 0; ok && i < session->journal.entries.count; i++)
        ok = replay(session, &session->journal.entries.at[i], err);
    session->muted = was_muted;
    if (!ok)
        link_kill(&session->link);
    for (size_t i = 0; i < session->arrays.count; i++)
        session->arrays.at[i]->digest = 0;
    return session->restored = ok;
}

/* Name the arrays that the next worker will not have. From then on, unwritten is what they are. */
static void own_up_to_losses(struct session *session)
{
    for (size_t i = 0; i < session->arrays.count; i++) {
        const struct array_info *info = &session->arrays.at[i]->info;
        if (journal_has_lost(&session->journal, info->id))
            VEC_PUSH(
                &session->aftermath,
                xasprintf("%s was too large to restore, and is now %s", info->name,
                          info->memory >= MEMORY_VARIABLE ? "as it was declared" : "unwritten"));
    }
    session->journal.lost.count = 0;
}

bool remote_ready(struct session *session, struct diag *err)
{
    if (session->link.pid && session->restored)
        return true;
    if ((session->link.pid || start(session, err)) && catch_up(session, err))
        return true;
    if (!interrupted) { /* a replay that failed once would fail again */
        arrays_lose_large(session);
        own_up_to_losses(session);
    }
    return false;
}

void remote_abandon(struct session *session)
{
    struct diag ignored; /* the next call tries again, and reports it */
    link_kill(&session->link);
    if (session->mode.leave)
        session->mode.leave(session);
    queue_drop(session);
    own_up_to_losses(session);
    sig_atomic_t was_interrupted = interrupted;
    interrupted = 0;
    start(session, &ignored);
    interrupted = was_interrupted;
}

bool remote_choose_device(struct session *session, const char *name, struct diag *err)
{
    if (!queue_settle(session, err))
        return false;
    struct link old_link = session->link;
    char *old_name = session->device_name;
    json_t *old_device = json_incref(session->device);
    bool was_restored = session->restored;

    session->link = (struct link){0};
    session->device_name = xstrdup(name);
    if (start(session, err) && catch_up(session, err)) {
        link_kill(&old_link);
        for (size_t i = 0; i < old_link.dying.count; i++)
            VEC_PUSH(&session->link.dying, old_link.dying.at[i]);
        link_close(&old_link, false);
        free(old_name);
        json_decref(old_device);
        own_up_to_losses(session);
        return true;
    }
    link_close(&session->link, false);
    free(session->device_name);
    json_decref(session->device);
    session->link = old_link;
    session->device_name = old_name;
    session->device = old_device;
    session->restored = was_restored;
    return false;
}

/* ---- Calls ---- */

static bool exchange(struct session *session, const struct text *message, struct response *response,
                     struct diag *err)
{
    if (response)
        *response = (struct response){0};
    if (!remote_ready(session, err))
        return false;
    link_send(&session->link, message->at, message->length);
    if (receive(session, response, err))
        return true;
    if (!session->link.pid)
        remote_abandon(session);
    return false;
}

bool remote_call(struct session *session, struct request *request, struct response *response,
                 struct diag *err)
{
    struct text message = {0};
    request_write(&message, request);
    bool ok = exchange(session, &message, response, err);
    text_free(&message);
    return ok;
}

bool remote_change(struct session *session, struct entry entry, struct response *response,
                   struct diag *err)
{
    bool ok = remote_ready(session, err);
    double begun = seconds_now();
    ok = ok && exchange(session, &entry.message, response, err);
    entry.seconds = entry.kind == REQUEST_FILL ? seconds_now() - begun : 0;
    if (ok)
        journal_add(&session->journal, entry);
    else
        entry_free(&entry);
    return ok;
}

void remote_release(struct session *session, uint32_t id)
{
    struct diag ignored; /* a worker that fails here is replaced, which releases it too */
    struct entry entry = entry_for(&(struct request){.kind = REQUEST_RELEASE, .id = id});
    entry_use(&entry, id, EFFECT_RELEASES);
    if (session->link.pid && session->restored)
        exchange(session, &entry.message, NULL, &ignored);
    journal_add(&session->journal, entry);
}
