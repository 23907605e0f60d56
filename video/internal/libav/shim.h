// What Go cannot do for itself: take FFmpeg's variadic log callback, expand its
// macros, and bridge its versions.
#ifndef KINESIX_SHIM_H
#define KINESIX_SHIM_H

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libswscale/swscale.h>

enum { KX_AGAIN = AVERROR(EAGAIN), KX_EOF = AVERROR_EOF, KX_IO = AVERROR(EIO), KX_MAX_ERRORS = 64 };

// What a decoder can log. Many webcams' JPEGs are overread or have no end marker, so
// only the two together, as in a JPEG that is cut short, mean that data was lost.
enum { KX_OVERREAD = 1, KX_NO_END = 2, KX_LOST = KX_OVERREAD | KX_NO_END, KX_GAP = 4, KX_ERROR = 8, KX_RESIZED = 16, KX_KEY = 32 };

// kx_log collects what FFmpeg logs about one demuxer, decoder or OpenCV object.
typedef struct kx_log {
    struct kx_log *next;
    int events;                    // of a decoder
    int width, height;             // if set, any other size is a KX_RESIZED
    int since_loss;                // pictures that the decoder has given since a KX_LOST
    int errors;                    // of a demuxer
    int64_t offset[KX_MAX_ERRORS]; // its place in the file at each error, as a ring
    char warnings[512];            // the latest, of any kind
    int threads;                   // for a codec that OpenCV opens; 0 means as few as keep up with a camera
    int untagged;                  // OpenCV's codec does not point back to this log
} kx_log;

kx_log *kx_new_log(int untagged);
void kx_free_log(kx_log *log);
void kx_use_log(kx_log *log);
void kx_log_callback(void *object, int level, const char *format, va_list args);
void kx_before_open(AVCodecContext *context, const AVCodec *codec);
void kx_after_receive(const AVCodecContext *context, const AVFrame *frame);

AVIOContext *kx_new_io(uintptr_t handle, int seekable);
int kx_is_key(const AVFrame *frame);
const int32_t *kx_stream_matrix(const AVStream *stream);
int kx_convert(struct SwsContext **scaler, const AVFrame *frame, uint8_t *bgr, int stride);

#endif
