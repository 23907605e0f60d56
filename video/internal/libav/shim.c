#include "shim.h"

#include "_cgo_export.h"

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

// Finding stream info decodes pictures, so it needs the limit too.
void kx_find_stream_info(AVFormatContext *demuxer, int64_t max_pixels) {
    unsigned count = demuxer->nb_streams;
    AVDictionary **options = av_calloc(count + 1, sizeof *options);
    for (unsigned i = 0; i < count; i++) av_dict_set_int(&options[i], "max_pixels", max_pixels, 0);
    avformat_find_stream_info(demuxer, options);
    for (unsigned i = 0; i < count; i++) av_dict_free(&options[i]);
    av_free(options);
}
