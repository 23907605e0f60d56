#pragma GCC optimize("no-trapping-math")
#include "internal/libav/vector.h"

// These loops run on every pixel of a stack, and are in C for its vectorising compiler.

// Beyond half a window from either end, values rise ever more slowly. They keep their order, so
// a hot object keeps its texture, but one of a hundred windows does not drown all around it.
// A value that is not a number counts as black.
static inline float scaled(float sample, float low, float gain) {
    float value = (sample - low) * gain;
    value = value - value == 0 ? value : 0;
    float distance = __builtin_fabsf(value - 0.5f);
    // The bits of a float are a logarithm that is straight between powers of two.
    union { float real; int32_t bits; } beyond = {distance};
    float eased = 1 + (beyond.bits - 0x3f800000) * 0x1p-23f;
    return distance > 1 ? 0.5f + __builtin_copysignf(eased, value - 0.5f) : value;
}

static inline uint8_t level(float value) {
    int whole = 255 * value + 0.5f;
    return whole < 0 ? 0 : whole > 255 ? 255 : whole;
}

KX_VECTOR void kx_scale(float *restrict luminance, const float *restrict grey, int count, float low, float gain) {
    for (long i = 0; i < count; i++) luminance[i] = scaled(grey[i], low, gain);
}

KX_VECTOR void kx_expose(float *restrict luminance, uint8_t *restrict bgr, const float *restrict samples, int count,
                      int channels, float low, float gain) {
    if (channels == 1) {
        for (long i = 0; i < count; i++) {
            luminance[i] = scaled(samples[i], low, gain);
            bgr[3 * i] = bgr[3 * i + 1] = bgr[3 * i + 2] = level(luminance[i]);
        }
        return;
    }
    for (long i = 0; i < count; i++) {
        float red = scaled(samples[3 * i], low, gain), green = scaled(samples[3 * i + 1], low, gain),
              blue = scaled(samples[3 * i + 2], low, gain);
        luminance[i] = 0.299f * red + 0.587f * green + 0.114f * blue;
        bgr[3 * i] = level(blue), bgr[3 * i + 1] = level(green), bgr[3 * i + 2] = level(red);
    }
}

KX_VECTOR void kx_to_bgr(uint8_t *restrict bgr, const uint8_t *restrict samples, int count, int channels) {
    if (channels == 1) {
        for (long i = 0; i < count; i++) bgr[3 * i] = bgr[3 * i + 1] = bgr[3 * i + 2] = samples[i];
        return;
    }
    for (long i = 0; i < 3L * count; i += 3) bgr[i] = samples[i + 2], bgr[i + 1] = samples[i + 1], bgr[i + 2] = samples[i];
}
