// Package cameratest runs cameras on loopback for tests and benchmarks: real RTSP
// and HTTP servers that can be killed, frozen and restarted.
package cameratest

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/kinesix/kinesix/internal/testkit/cliptest"
)

// Rate is the frames a second of every RTSP camera.
const Rate = 30

// Footage is H.264 to play in a loop: frames, each a list of NAL units.
type Footage [][][]byte

// Texture is ffmpeg's input options for two seconds of a picture that does not change.
func Texture(width, height int) string {
	return fmt.Sprintf("-f lavfi -i color=gray:s=%dx%d:r=%d:d=2,noise=alls=100,scale=%d:%d,setsar=1", width/8, height/8, Rate, width, height)
}

// Drift is Texture moving to the right, once round in its two seconds.
func Drift(width, height int) string {
	return fmt.Sprintf("%s,scroll=h=%g", Texture(width, height), -1.0/(2*Rate))
}

// Film encodes what ffmpeg's input options give, as a camera would.
func Film(tb testing.TB, options string, inputs ...string) (footage Footage) {
	tb.Helper()
	const delimiter = 9
	path := cliptest.Make(tb, "footage.h264", options+" "+cliptest.H264+" -bf 0 -x264-params aud=1", inputs...)
	for unit := range bytes.SplitSeq(cliptest.Read(tb, path), []byte{0, 0, 1}) {
		switch unit = bytes.TrimRight(unit, "\x00"); {
		case len(unit) == 0:
		case unit[0] == delimiter:
			footage = append(footage, nil)
		default:
			footage[len(footage)-1] = append(footage[len(footage)-1], unit)
		}
	}
	return footage
}

// BytesPerSecond is the footage's bit rate.
func (f Footage) BytesPerSecond() int64 {
	return int64(len(slices.Concat(slices.Concat(f...)...)) * Rate / len(f))
}
