#define _GNU_SOURCE
#include <dlfcn.h>

void (*kx_open_hook)(void *context);
void (*kx_send_hook)(const void *context, const void *packet);
void (*kx_receive_hook)(const void *context, const void *frame);
void (*kx_scaler_hook)(void *scaler);

// The dynamic linker finds these functions before FFmpeg's own, to which they pass every call.

int avcodec_open2(void *context, const void *codec, void *options) {
    if (kx_open_hook) kx_open_hook(context);
    __typeof__(avcodec_open2) *ffmpeg = dlsym(RTLD_NEXT, "avcodec_open2");
    return ffmpeg(context, codec, options);
}

void *sws_getCachedContext(void *last, int width, int height, int format, int to_width, int to_height, int to_format,
                           int flags, void *filter, void *to_filter, const double *parameters) {
    __typeof__(sws_getCachedContext) *ffmpeg = dlsym(RTLD_NEXT, "sws_getCachedContext");
    void *scaler = ffmpeg(last, width, height, format, to_width, to_height, to_format, flags, filter, to_filter, parameters);
    if (kx_scaler_hook) kx_scaler_hook(scaler);
    return scaler;
}

int avcodec_send_packet(void *context, const void *packet) {
    static _Thread_local int (*send)(void *, const void *);
    if (!send) send = dlsym(RTLD_NEXT, "avcodec_send_packet");
    if (kx_send_hook) kx_send_hook(context, packet);
    return send(context, packet);
}

int avcodec_receive_frame(void *context, void *frame) {
    static _Thread_local int (*receive)(void *, void *);
    if (!receive) receive = dlsym(RTLD_NEXT, "avcodec_receive_frame");
    int code = receive(context, frame);
    if (code == 0 && kx_receive_hook) kx_receive_hook(context, frame);
    return code;
}
