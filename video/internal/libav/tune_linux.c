#define _GNU_SOURCE
#include <dlfcn.h>
#include <libavutil/opt.h>

#include "shim.h"

typedef int open_function(AVCodecContext *, const AVCodec *, AVDictionary **);

// OpenCV 4.6 has no setting for a codec's threads or an encoder's effort. It starts one
// thread for each CPU of the host, whatever else runs, and each holds back a frame: two
// seconds of a camera on a large server. The dynamic linker finds this function before
// FFmpeg's own, to which it passes every call. It changes only what we ask OpenCV to open.
int avcodec_open2(AVCodecContext *context, const AVCodec *codec, AVDictionary **options) {
    if (kx_is_connecting()) {
        const int full_hd = 1920 * 1088; // what one thread decodes with ease
        int needed = 1 + (int)(((int64_t)context->width * context->height - 1) / full_hd);
        context->thread_count = FFMIN(context->thread_count, needed);
    } else if (kx_wanted_threads() && codec && av_codec_is_encoder(codec)) {
        context->thread_count = kx_wanted_threads();
        av_opt_set(context, "preset", "superfast", AV_OPT_SEARCH_CHILDREN);
    } else if (kx_wanted_threads() && context->thread_count != 1) { // 1 is FFmpeg probing a stream
        context->thread_count = kx_wanted_threads();
    }
    open_function *open = (open_function *)dlsym(RTLD_NEXT, "avcodec_open2");
    return open(context, codec, options);
}
