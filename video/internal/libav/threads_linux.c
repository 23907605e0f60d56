#define _GNU_SOURCE
#include <dlfcn.h>

#include "shim.h"

typedef int open_function(AVCodecContext *, const AVCodec *, AVDictionary **);

// OpenCV 4.6 gives a decoder one thread for each CPU of the host, with no way to ask
// for fewer, and each thread holds back one frame: two seconds on a large server. The
// dynamic linker finds this function before FFmpeg's own, to which it passes every call.
int avcodec_open2(AVCodecContext *context, const AVCodec *codec, AVDictionary **options) {
    if (kx_is_connecting()) {
        const int full_hd = 1920 * 1088; // what one thread decodes with ease
        int needed = 1 + (int)(((int64_t)context->width * context->height - 1) / full_hd);
        context->thread_count = FFMIN(context->thread_count, needed);
    }
    open_function *open = (open_function *)dlsym(RTLD_NEXT, "avcodec_open2");
    return open(context, codec, options);
}
