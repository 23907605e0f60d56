#define _GNU_SOURCE
#include <dlfcn.h>

void (*kx_hook)(void *context, const void *codec);

// The dynamic linker finds this function before FFmpeg's own, to which it passes every call.
int avcodec_open2(void *context, const void *codec, void *options) {
    if (kx_hook) kx_hook(context, codec);
    int (*open)(void *, const void *, void *) = dlsym(RTLD_NEXT, "avcodec_open2");
    return open(context, codec, options);
}
