#include <libavutil/opt.h>

#include "shim.h"
#include "vector.h"

int kx_encoder_open(kx_encoder *e, const char *url, int width, int height, double rate, int threads, int draft) {
    const AVCodec *kind = avcodec_find_encoder(AV_CODEC_ID_H264);
    if (!kind) return AVERROR_ENCODER_NOT_FOUND;
    int code = avformat_alloc_output_context2(&e->muxer, NULL, "mp4", url);
    if (code < 0) return code;
    AVCodecContext *c = e->codec = avcodec_alloc_context3(kind);
    e->frame = av_frame_alloc(), e->packet = av_packet_alloc();
    e->frame->width = c->width = width, e->frame->height = c->height = height;
    e->frame->format = c->pix_fmt = AV_PIX_FMT_YUV420P;
    c->colorspace = AVCOL_SPC_SMPTE170M; // a player would guess BT.709 for a large picture
    c->framerate = av_d2q(rate, 1 << 20), c->time_base = av_inv_q(c->framerate);
    c->thread_count = threads, c->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    av_opt_set(c, "preset", draft ? "ultrafast" : "superfast", AV_OPT_SEARCH_CHILDREN);
    if (draft) av_opt_set(c, "crf", "28", AV_OPT_SEARCH_CHILDREN);
    AVStream *stream = avformat_new_stream(e->muxer, NULL);
    if (!stream) return AVERROR(ENOMEM);
    stream->time_base = c->time_base;
    if ((code = avcodec_open2(c, kind, NULL)) < 0 || (code = av_frame_get_buffer(e->frame, 0)) < 0 ||
        (code = avcodec_parameters_from_context(stream->codecpar, c)) < 0 ||
        (code = avio_open(&e->muxer->pb, url, AVIO_FLAG_WRITE)) < 0) {
        return code;
    }
    return avformat_write_header(e->muxer, NULL);
}

static int encode(kx_encoder *e, const AVFrame *frame) {
    int code = avcodec_send_frame(e->codec, frame);
    while (code >= 0 && (code = avcodec_receive_packet(e->codec, e->packet)) >= 0) {
        e->packet->duration = 1; // else the last frame would fall outside the clip
        av_packet_rescale_ts(e->packet, e->codec->time_base, e->muxer->streams[0]->time_base);
        code = av_interleaved_write_frame(e->muxer, e->packet);
    }
    return code == KX_AGAIN || code == KX_EOF ? 0 : code;
}

// swscale has no quick way from RGBA, and would cost half as much as the encoding. This is BT.601.
KX_VECTOR static void to_luma(uint8_t *restrict luma, const uint8_t *rgba, int count) {
    for (long x = 0; x < count; x++) {
        luma[x] = (uint16_t)(66 * rgba[4 * x] + 129 * rgba[4 * x + 1] + 25 * rgba[4 * x + 2] + (16 << 8) + 128) >> 8;
    }
}

KX_VECTOR static void to_chroma(uint8_t *restrict u, uint8_t *restrict v, const uint8_t *upper, const uint8_t *lower, int count) {
#define MEAN(c) ((upper[8 * x + c] + upper[8 * x + 4 + c] + lower[8 * x + c] + lower[8 * x + 4 + c] + 2) >> 2)
    for (long x = 0; x < count; x++) {
        u[x] = (uint16_t)(112 * MEAN(2) - 38 * MEAN(0) - 74 * MEAN(1) + (128 << 8) + 128) >> 8;
        v[x] = (uint16_t)(112 * MEAN(0) - 94 * MEAN(1) - 18 * MEAN(2) + (128 << 8) + 128) >> 8;
    }
}

int kx_encoder_write(kx_encoder *e, const uint8_t *rgba, int stride) {
    int code = av_frame_make_writable(e->frame);
    if (code < 0) return code;
    AVFrame *f = e->frame;
    for (ptrdiff_t y = 0; y < f->height; y += 2) {
        const uint8_t *upper = rgba + y * stride, *lower = upper + stride;
        to_luma(f->data[0] + y * f->linesize[0], upper, f->width);
        to_luma(f->data[0] + (y + 1) * f->linesize[0], lower, f->width);
        to_chroma(f->data[1] + y / 2 * f->linesize[1], f->data[2] + y / 2 * f->linesize[2], upper, lower, f->width / 2);
    }
    e->frame->pts = e->frames++;
    return encode(e, e->frame);
}

int kx_encoder_finish(kx_encoder *e) {
    int code = encode(e, NULL);
    if (code >= 0) code = av_write_trailer(e->muxer);
    return code < 0 ? code : avio_closep(&e->muxer->pb);
}

void kx_encoder_free(kx_encoder *e) {
    if (e->muxer) avio_closep(&e->muxer->pb);
    avformat_free_context(e->muxer);
    avcodec_free_context(&e->codec);
    av_frame_free(&e->frame);
    av_packet_free(&e->packet);
    av_free(e);
}
