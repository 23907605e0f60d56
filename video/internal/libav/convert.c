#include "shim.h"

// Unless it is told otherwise, swscale takes all YUV for BT.601 of limited range.
void kx_set_colours(struct SwsContext *scaler, int matrix, int range) {
    int *from, *to, full_in, full_out, brightness, contrast, saturation;
    if (matrix == AVCOL_SPC_RGB) return;
    if (sws_getColorspaceDetails(scaler, &from, &full_in, &to, &full_out, &brightness, &contrast, &saturation) < 0) return;
    const int *coefficients = sws_getCoefficients(matrix == AVCOL_SPC_UNSPECIFIED ? SWS_CS_DEFAULT : matrix);
    sws_setColorspaceDetails(scaler, coefficients, full_in || range == AVCOL_RANGE_JPEG, to, full_out, brightness,
                             contrast, saturation);
}

int kx_convert(struct SwsContext *scaler, const AVFrame *frame, uint8_t *bgr, int stride) {
    return sws_scale(scaler, (const uint8_t *const *)frame->data, frame->linesize, 0, frame->height,
                     (uint8_t *[4]){bgr}, (int[4]){stride});
}

void kx_samples(const AVFrame *frame, int channels, float *restrict samples) {
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(frame->format);
    const int width = frame->width, is_float = format->flags & AV_PIX_FMT_FLAG_FLOAT;
    union { uint32_t whole; float real; } line[width];
    for (int y = 0; y < frame->height; y++, samples += channels * width) {
        // Most deep video is plain words, which need no unpacking.
        if (channels == 1 && format->comp[0].step == 2 && !(format->flags & AV_PIX_FMT_FLAG_BE)) {
            const uint16_t *words = (const uint16_t *)(frame->data[0] + (ptrdiff_t)y * frame->linesize[0]);
            for (int x = 0, shift = format->comp[0].shift; x < width; x++) samples[x] = words[x] >> shift;
            continue;
        }
        for (int c = 0; c < channels; c++) {
            av_read_image_line2(line, (const uint8_t **)frame->data, frame->linesize, format, 0, y, c, width, 0, sizeof *line);
            for (int x = 0; x < width; x++) samples[channels * x + c] = is_float ? line[x].real : line[x].whole;
        }
    }
}
