#include <pthread.h>
#include <string.h>

#include "shim.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kx_log *logs;                  // all that are open
static _Thread_local kx_log *current; // of the call that this thread is making for us

kx_log *kx_new_log(int untagged) {
    kx_log *log = av_mallocz(sizeof *log);
    pthread_mutex_lock(&lock);
    log->untagged = untagged, log->next = logs, logs = log;
    pthread_mutex_unlock(&lock);
    return log;
}

void kx_free_log(kx_log *log) {
    pthread_mutex_lock(&lock);
    kx_log **link = &logs;
    while (*link != log) link = &(*link)->next;
    *link = log->next;
    pthread_mutex_unlock(&lock);
    av_free(log);
}

void kx_use_log(kx_log *log) { current = log; }

// Decoders also log errors about metadata, in healthy files. These are the reports
// of picture data that is missing or wrong; HEVC and JPEG give no other sign.
static const struct { const char *text; int event; } reports[] = {
    {"concealing", KX_LOST},            {"Could not find ref", KX_LOST}, {"cu_qp_delta", KX_LOST},
    {"CABAC_MAX_BIN", KX_LOST},         {"no frame!", KX_LOST},          {"error y=", KX_LOST},
    {"Invalid NAL unit size", KX_LOST}, {"error count", KX_LOST},        {"overread", KX_OVERREAD},
    {"EOI missing", KX_NO_END},         {"CRC mismatch", KX_LOST},       {"max pixel count", KX_TOO_LARGE},
};

// events_of is the member of the log's events that a codec points to, or NULL.
static int *events_of(kx_log *log, const AVCodecContext *codec) {
    return (uintptr_t)codec->opaque - (uintptr_t)log->events < sizeof log->events ? codec->opaque : NULL;
}

static void log_decoder(kx_log *log, const AVCodecContext *codec, int level, const char *format) {
    if (codec->codec_type != AVMEDIA_TYPE_VIDEO) return;
    int events = level <= AV_LOG_ERROR ? KX_ERROR : 0;
    for (size_t i = 0; level <= AV_LOG_INFO && i < FF_ARRAY_ELEMS(reports); i++) {
        if (strstr(format, reports[i].text)) events |= reports[i].event | KX_ERROR;
    }
    if ((events & KX_LOST) == KX_LOST) __atomic_store_n(&log->since_loss, 0, __ATOMIC_RELAXED);
    if (!strcmp(format, "Frame num gap %d %d\n")) events |= KX_GAP;
    if (log->width && codec->width && (codec->width != log->width || codec->height != log->height)) events |= KX_RESIZED;
    __atomic_or_fetch(events_of(log, codec) ?: log->events, events, __ATOMIC_RELAXED);
}

static void log_call(kx_log *log, const AVFormatContext *demuxer, int level, const char *format, va_list args) {
    char line[sizeof log->warnings / 2];
    int counter = !strcmp(format, "Continuity check failed for pid %d expected %d got %d\n");
    if (level > AV_LOG_WARNING && !counter) return;
    if (!strcmp(format, "RTP: missed %d packets\n")) {
        __atomic_store_n(&log->since_loss, -1, __ATOMIC_RELAXED); // the parser holds one more picture
        __atomic_or_fetch(log->events, KX_LOST, __ATOMIC_RELAXED);
    }
    vsnprintf(line, sizeof line, format, args);
    if (strlen(log->warnings) >= sizeof line) log->warnings[0] = 0;
    strcat(log->warnings, line);
    // A transport stream's counter jumps where packets were lost. It also goes back to
    // zero where another file was joined on, which is no error.
    if (demuxer && demuxer->pb && (level <= AV_LOG_ERROR || (counter && !strstr(line, "got 0\n")))) {
        log->offset[log->errors++ % KX_MAX_ERRORS] = avio_tell(demuxer->pb);
    }
}

// A message is ours if it comes during one of our calls, or from a thread of a codec
// whose opaque points into one of our logs. Any other opaque is only compared, never followed.
void kx_log_callback(void *object, int level, const char *format, va_list args) {
    const AVClass *class = object ? *(const AVClass **)object : NULL;
    void *owner = class && class->parent_log_context_offset ? *(void **)((char *)object + class->parent_log_context_offset) : NULL;
    if (!owner) owner = object;
    const AVCodecContext *codec = owner && *(const AVClass **)owner == avcodec_get_class() ? owner : NULL;
    int ours = current != NULL;
    if (ours) {
        if (codec) log_decoder(current, codec, level, format);
        log_call(current, class == avformat_get_class() ? object : NULL, level, format, args);
    } else if (codec) {
        pthread_mutex_lock(&lock);
        for (kx_log *log = logs; log; log = log->next) {
            ours |= events_of(log, codec) != NULL;
            if (events_of(log, codec) || (!codec->opaque && log->untagged)) log_decoder(log, codec, level, format);
        }
        pthread_mutex_unlock(&lock);
    }
    if (!ours) av_log_default_callback(object, level, format, args);
}

// kx_before_open sets up a codec that is about to be opened for us, and no other.
void kx_before_open(AVCodecContext *context) {
    if (!current) return;
    context->max_pixels = current->max_pixels;
    if (!current->untagged) return;
    const int full_hd = 1920 * 1088; // what one thread decodes with ease
    if (!current->threads) {
        context->thread_count = FFMIN(context->thread_count, 1 + ((int64_t)context->width * context->height - 1) / full_hd);
    } else if (context->thread_count != 1) { // 1 is FFmpeg probing a stream
        context->thread_count = current->threads;
    }
    context->opaque = current->events;
    current->codec = context;
}

// kx_after_scaler tells a scaler that OpenCV has made for one of our captures about its colours.
void kx_after_scaler(struct SwsContext *scaler) {
    if (scaler && current && current->codec) kx_set_colours(scaler, current->codec->colorspace, current->codec->color_range);
}

// kx_before_send notes a packet that is missing among H.264's B-frames, where the decoder often
// takes the next for it and says nothing. Only times that were even can show that.
void kx_before_send(const AVCodecContext *context, const AVPacket *packet) {
    if (!current || context->opaque != current->events || context->codec_id != AV_CODEC_ID_H264) return;
    if (!context->has_b_frames || !packet || packet->dts == AV_NOPTS_VALUE) return;
    const int enough = 3;
    double step = (double)packet->dts - current->dts, usual = current->step;
    int key = packet->flags & AV_PKT_FLAG_KEY;
    if (!key && current->even_steps >= enough && step > 1.5 * usual) {
        __atomic_store_n(&current->since_loss, 0, __ATOMIC_RELAXED);
        __atomic_or_fetch(current->events, KX_SKIPPED, __ATOMIC_RELAXED);
    }
    current->even_steps = !key && step > 0.9 * usual && step < 1.1 * usual ? FFMIN(current->even_steps + 1, enough) : 0;
    current->dts = packet->dts, current->step = step;
}

// kx_after_receive notes a key frame, which OpenCV does not show. A loss is logged before the
// pictures that the decoder still holds come out, and a key frame among those mends nothing.
void kx_after_receive(const AVCodecContext *context, const AVFrame *frame) {
    if (!current || context->opaque != current->events) return;
    int held = context->has_b_frames + (context->active_thread_type & FF_THREAD_FRAME ? context->thread_count - 1 : 0);
    if (__atomic_load_n(&current->since_loss, __ATOMIC_RELAXED) < held) {
        __atomic_add_fetch(&current->since_loss, 1, __ATOMIC_RELAXED);
    } else if (kx_is_key(frame) || frame->pict_type == AV_PICTURE_TYPE_I) {
        __atomic_or_fetch(current->events, KX_KEY, __ATOMIC_RELAXED);
    }
}
