#define _GNU_SOURCE
#include <dlfcn.h>

void (*kx_open_hook)(void *context, const void *codec);
void (*kx_receive_hook)(const void *context, const void *frame);

// The dynamic linker finds these functions before FFmpeg's own, to which they pass every call.
int avcodec_open2(void *context, const void *codec, void *options) {
    if (kx_open_hook) kx_open_hook(context, codec);
    int (*open)(void *, const void *, void *) = dlsym(RTLD_NEXT, "avcodec_open2");
    return open(context, codec, options);
}

int avcodec_receive_frame(void *context, void *frame) {
    static _Thread_local int (*receive)(void *, void *);
    if (!receive) receive = dlsym(RTLD_NEXT, "avcodec_receive_frame");
    int code = receive(context, frame);
    if (code == 0 && kx_receive_hook) kx_receive_hook(context, frame);
    return code;
}
