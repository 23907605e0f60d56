// Command neighbour reads a clip with package video, and meanwhile uses FFmpeg itself.
package main

/*
#cgo pkg-config: libavcodec libavutil
#include <libavcodec/avcodec.h>

// Following this opaque would crash.
static void decode_rubbish(void) {
    AVCodecContext *c = avcodec_alloc_context3(avcodec_find_decoder(AV_CODEC_ID_H264));
    c->opaque = (void *)8;
    avcodec_open2(c, c->codec, NULL);
    avcodec_send_packet(c, &(AVPacket){.data = (uint8_t[99]){1, 2, 3}, .size = 9});
}
*/
import "C"

import (
	"context"
	"fmt"
	"os"

	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/video"
)

func main() {
	r, err := video.Open(context.Background(), os.Args[1])
	frames := -1
	for ; err == nil; frames++ {
		C.decode_rubbish()
		err = r.Read(context.Background(), new(picture.Frame))
	}
	fmt.Println(frames, err)
}
