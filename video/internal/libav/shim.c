#include "shim.h"

#include "_cgo_export.h"

static _Thread_local int wanted_threads;

void kx_want_threads(int threads) { wanted_threads = threads; }

int kx_wanted_threads(void) { return wanted_threads; }

static int read_bytes(void *handle, uint8_t *buffer, int size) { return kxRead((uintptr_t)handle, buffer, size); }

static int64_t seek_bytes(void *handle, int64_t offset, int whence) { return kxSeek((uintptr_t)handle, offset, whence); }

AVIOContext *kx_new_io(uintptr_t handle, int seekable) {
    const int size = 1 << 16;
    return avio_alloc_context(av_malloc(size), size, 0, (void *)handle, read_bytes, NULL, seekable ? seek_bytes : NULL);
}

int kx_is_key(const AVFrame *frame) {
#ifdef AV_FRAME_FLAG_KEY
    return frame->flags & AV_FRAME_FLAG_KEY;
#else
    return frame->key_frame;
#endif
}

const int32_t *kx_stream_matrix(const AVStream *stream) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
    const AVCodecParameters *codec = stream->codecpar;
    const AVPacketSideData *side =
        av_packet_side_data_get(codec->coded_side_data, codec->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
    return side ? (const int32_t *)side->data : NULL;
#else
    return (const int32_t *)av_stream_get_side_data(stream, AV_PKT_DATA_DISPLAYMATRIX, NULL);
#endif
}

// The settings are OpenCV's, so that both routes give the same bytes.
struct SwsContext *kx_scaler(struct SwsContext *last, const AVFrame *frame) {
    return sws_getCachedContext(last, frame->width, frame->height, frame->format, frame->width, frame->height,
                                AV_PIX_FMT_BGR24, SWS_BICUBIC, NULL, NULL, NULL);
}

int kx_convert(struct SwsContext *scaler, const AVFrame *frame, uint8_t *bgr, int stride) {
    uint8_t *planes[4] = {bgr};
    int strides[4] = {stride};
    return sws_scale(scaler, (const uint8_t *const *)frame->data, frame->linesize, 0, frame->height, planes, strides);
}
