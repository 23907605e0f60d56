// What Go cannot do for itself: take FFmpeg's variadic log callback, expand its
// macros, and bridge its versions.
#ifndef KINESIX_SHIM_H
#define KINESIX_SHIM_H

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/pixdesc.h>
#include <libswscale/swscale.h>

enum { KX_AGAIN = AVERROR(EAGAIN), KX_EOF = AVERROR_EOF, KX_IO = AVERROR(EIO), KX_MAX_ERRORS = 64, KX_PACKETS = 256 };

// What a decoder can log. Many webcams' JPEGs are overread or have no end marker, so
// only the two together, as in a JPEG that is cut short, mean that data was lost.
enum { KX_OVERREAD = 1, KX_NO_END = 2, KX_LOST = KX_OVERREAD | KX_NO_END };
enum { KX_GAP = 4, KX_ERROR = 8, KX_RESIZED = 16, KX_KEY = 32, KX_TOO_LARGE = 64, KX_SKIPPED = 128 };

// kx_log collects what FFmpeg logs about one demuxer, decoder or OpenCV object.
typedef struct kx_log {
    struct kx_log *next;
    int events[KX_PACKETS];        // of a decoder, whose opaque points to one: ours use a ring, OpenCV's the first
    int width, height;             // if set, any other size is a KX_RESIZED
    int since_loss;                // pictures that the decoder has given since a KX_LOST
    int64_t dts;                   // of the last packet that OpenCV's decoder got
    double step;                   // since the one before
    int even_steps;                // how many in a row were alike, since a key frame
    int errors;                    // of a demuxer
    int64_t offset[KX_MAX_ERRORS]; // its place in the file at each error, as a ring
    char warnings[512];            // the latest, of any kind
    int threads;                   // for a codec that OpenCV opens; 0 means as few as keep up with a camera
    int untagged;                  // OpenCV's codec does not point back to this log
    int64_t max_pixels;            // for any decoder that is opened under this log
    const AVCodecContext *codec;   // OpenCV's decoder, once it is tagged
} kx_log;

kx_log *kx_new_log(int untagged);
void kx_free_log(kx_log *log);
void kx_use_log(kx_log *log);
void kx_log_callback(void *object, int level, const char *format, va_list args);
void kx_before_open(AVCodecContext *context);
void kx_before_send(const AVCodecContext *context, const AVPacket *packet);
void kx_after_receive(const AVCodecContext *context, const AVFrame *frame);
void kx_after_scaler(struct SwsContext *scaler);

AVIOContext *kx_new_io(uintptr_t handle, int seekable);
int kx_is_key(const AVFrame *frame);
const int32_t *kx_stream_matrix(const AVStream *stream);
void kx_find_stream_info(AVFormatContext *demuxer, int64_t max_pixels);

void kx_set_colours(struct SwsContext *scaler, int matrix, int range);
void kx_samples(const AVFrame *frame, int channels, float *samples);
int kx_convert(struct SwsContext *scaler, const AVFrame *frame, uint8_t *bgr, int stride);

typedef struct {
    AVFormatContext *muxer;
    AVCodecContext *codec;
    AVFrame *frame;
    AVPacket *packet;
    int64_t frames;
} kx_encoder;

int kx_encoder_open(kx_encoder *e, const char *url, int width, int height, double rate, int threads, int draft);
int kx_encoder_write(kx_encoder *e, const uint8_t *rgba, int stride);
int kx_encoder_finish(kx_encoder *e);
void kx_encoder_free(kx_encoder *e);

#endif
