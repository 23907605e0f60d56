#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "shim.h"

static _Thread_local int in_own_call;
static atomic_int foreign_errors, foreign_losses;
static atomic_int watched_width, watched_height, resized;

static atomic_int connecting;
static pthread_mutex_t warnings_lock = PTHREAD_MUTEX_INITIALIZER;
static char warnings[KX_LINE];

// Decoders also log errors about metadata, in healthy files. These are the reports
// of picture data that is missing or wrong; HEVC and JPEG give no other sign.
static const char *const lost_picture[] = {
    "concealing", "Could not find ref", "cu_qp_delta", "CABAC_MAX_BIN", "Invalid NAL unit size",
    "no frame!",  "error y=",           "error count",
};

static int signs_of_loss(const char *format) {
    for (size_t i = 0; i < sizeof lost_picture / sizeof *lost_picture; i++) {
        if (strstr(format, lost_picture[i])) return KX_LOST;
    }
    if (strstr(format, "overread")) return KX_OVERREAD;
    return strstr(format, "EOI missing") ? KX_NO_END : 0;
}

static void hear_decoder(const AVCodecContext *codec, int level, const char *format) {
    if (codec->codec_type != AVMEDIA_TYPE_VIDEO) return;
    if (watched_width && codec->width && (codec->width != watched_width || codec->height != watched_height)) {
        resized = 1;
    }
    int signs = level <= AV_LOG_INFO ? signs_of_loss(format) : 0;
    int gap = strcmp(format, "Frame num gap %d %d\n") ? 0 : KX_GAP;
    kx_listener *listener = codec->opaque;
    if (listener) {
        __atomic_or_fetch(&listener->signs, signs | gap, __ATOMIC_RELAXED);
    } else if (!in_own_call && (signs || level <= AV_LOG_ERROR)) {
        foreign_errors++;
        foreign_losses += signs == KX_LOST;
    }
}

// A transport stream's counter jumps where packets were lost, and at the start of a
// file that was joined on. There it goes back to zero.
static int counter_jumped(const char *format, va_list args) {
    if (strcmp(format, "Continuity check failed for pid %d expected %d got %d\n")) return 0;
    va_list copy;
    va_copy(copy, args);
    int got = 0;
    for (int i = 0; i < 3; i++) got = va_arg(copy, int);
    va_end(copy);
    return got != 0;
}

static void hear_demuxer(const AVFormatContext *demuxer, int level, const char *format, va_list args) {
    kx_listener *listener = demuxer->opaque;
    if (in_own_call && listener && demuxer->pb && (level <= AV_LOG_ERROR || counter_jumped(format, args))) {
        listener->offset[listener->count++ % KX_MAX_COMPLAINTS] = avio_tell(demuxer->pb);
    }
}

static void keep_warning(const char *format, va_list args) {
    pthread_mutex_lock(&warnings_lock);
    size_t used = strlen(warnings);
    if (used > sizeof warnings / 2) used = 0;
    vsnprintf(warnings + used, sizeof warnings - used, format, args);
    pthread_mutex_unlock(&warnings_lock);
}

static void hear(void *object, int level, const char *format, va_list args) {
    const AVClass *class = object ? *(const AVClass **)object : NULL;
    if (class == avcodec_get_class()) hear_decoder(object, level, format);
    if (class == avformat_get_class()) hear_demuxer(object, level, format, args);
    if (connecting && level <= AV_LOG_WARNING) keep_warning(format, args);
}

void kx_capture_log(void) { av_log_set_callback(hear); }

int kx_foreign_errors(void) { return foreign_errors; }

int kx_foreign_losses(void) { return foreign_losses; }

void kx_watch_decoder(int width, int height) {
    watched_width = 0;
    watched_height = height;
    resized = 0;
    watched_width = width;
}

int kx_decoder_resized(void) { return resized; }

void kx_begin_connecting(void) { connecting = 1; }

int kx_is_connecting(void) { return connecting; }

void kx_end_connecting(char *text) {
    pthread_mutex_lock(&warnings_lock);
    connecting = 0;
    memcpy(text, warnings, sizeof warnings);
    warnings[0] = 0;
    pthread_mutex_unlock(&warnings_lock);
}

#define OWN(call)        \
    in_own_call = 1;     \
    int result = (call); \
    in_own_call = 0;     \
    return result

int kx_open_input(AVFormatContext **format, const char *name, const AVInputFormat *kind) {
    OWN(avformat_open_input(format, name, kind, NULL));
}

int kx_find_stream_info(AVFormatContext *format) { OWN(avformat_find_stream_info(format, NULL)); }

int kx_read_frame(AVFormatContext *format, AVPacket *packet) { OWN(av_read_frame(format, packet)); }
