// What Go cannot do for itself: take FFmpeg's variadic log callback, expand its
// macros, and bridge its versions.
#ifndef KINESIX_SHIM_H
#define KINESIX_SHIM_H

#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libswscale/swscale.h>

enum {
    KX_AGAIN = AVERROR(EAGAIN),
    KX_EOF = AVERROR_EOF,
    KX_IO = AVERROR(EIO),
    KX_MAX_COMPLAINTS = 64,
    KX_LINE = 512,
};

// Many webcams' JPEGs draw one of these complaints. One that is cut short draws both.
enum { KX_OVERREAD = 1, KX_NO_END = 2, KX_LOST = KX_OVERREAD | KX_NO_END };
// H.264 numbers its reference pictures, and one was skipped.
enum { KX_GAP = 4 };

// kx_listener is the opaque of our own demuxers and decoders. It collects what the
// log says about each.
typedef struct {
    int signs; // of loss, from a decoder
    int count; // of a demuxer's errors
    int64_t offset[KX_MAX_COMPLAINTS]; // where it was at each, as a ring
} kx_listener;

void kx_capture_log(void);
int kx_foreign_errors(void);
int kx_foreign_losses(void);
void kx_watch_decoder(int width, int height);
int kx_decoder_resized(void);
void kx_begin_connecting(void);
int kx_is_connecting(void);
void kx_end_connecting(char *text);
void kx_want_threads(int threads);
int kx_wanted_threads(void);

// These are FFmpeg's calls, with what they log marked as our own.
int kx_open_input(AVFormatContext **format, const char *name, const AVInputFormat *kind);
int kx_find_stream_info(AVFormatContext *format);
int kx_read_frame(AVFormatContext *format, AVPacket *packet);

AVIOContext *kx_new_io(uintptr_t handle, int seekable);
int kx_is_key(const AVFrame *frame);
const int32_t *kx_stream_matrix(const AVStream *stream);
struct SwsContext *kx_scaler(struct SwsContext *last, const AVFrame *frame);
int kx_convert(struct SwsContext *scaler, const AVFrame *frame, uint8_t *bgr, int stride);

#endif
