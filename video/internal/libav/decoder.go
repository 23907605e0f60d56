package libav

// #include "shim.h"
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"unsafe"
)

// ErrAgain means that a decoder needs another packet.
var ErrAgain = errors.New("the decoder needs more data")

// Decoder decodes one stream of an Input.
type Decoder struct {
	input    *Input
	stream   *C.AVStream
	codec    *C.AVCodecContext
	listener *C.kx_listener
	spare    []*C.AVFrame
}

// NewDecoder starts decoding with the given number of threads; 0 is one for each core.
func (in *Input) NewDecoder(stream *Stream, threads int) (*Decoder, error) {
	kind := C.avcodec_find_decoder(stream.stream.codecpar.codec_id)
	if kind == nil {
		return nil, fmt.Errorf("FFmpeg has no decoder for its codec (%s)", stream.Codec)
	}
	d := &Decoder{input: in, stream: stream.stream, codec: C.avcodec_alloc_context3(kind), listener: newListener()}
	C.avcodec_parameters_to_context(d.codec, d.stream.codecpar)
	d.codec.opaque, d.codec.thread_count, d.codec.pkt_timebase = unsafe.Pointer(d.listener), C.int(threads), d.stream.time_base
	if code := C.avcodec_open2(d.codec, kind, nil); code < 0 {
		d.Close()
		return nil, fmt.Errorf("its %s stream cannot be decoded: %w", stream.Codec, failure(code))
	}
	return d, nil
}

// Close releases the decoder. Its pictures must have been recycled.
func (d *Decoder) Close() {
	for _, frame := range d.spare {
		C.av_frame_free(new(frame))
	}
	C.avcodec_free_context(new(d.codec))
	C.av_free(unsafe.Pointer(d.listener))
}

// Send decodes the packet that the input read last, and reports whether it could.
func (d *Decoder) Send() bool { return C.avcodec_send_packet(d.codec, d.input.packet) >= 0 }

// Finish says that no more packets will come.
func (d *Decoder) Finish() { C.avcodec_send_packet(d.codec, nil) }

// Logged reports what the decoder has logged since the last call: that picture data
// was missing or wrong, and that the pictures' own numbers skipped.
func (d *Decoder) Logged() (loss, gap bool) {
	signs := atomic.SwapInt32((*int32)(&d.listener.signs), 0)
	return signs&C.KX_LOST == C.KX_LOST, signs&C.KX_GAP != 0
}

// Rate is the number of frames a second that the bitstream states, or zero.
func (d *Decoder) Rate() float64 { return ratio(d.codec.framerate) }

// CrashesOpenCV reports whether OpenCV, as patched to build on FFmpeg 8, would follow
// a null pointer: it takes any side data of a stream for a display matrix. Some side
// data appears only once a picture has been decoded.
func (d *Decoder) CrashesOpenCV() bool {
	const ffmpeg8 = 62
	return C.LIBAVCODEC_VERSION_MAJOR >= ffmpeg8 && d.codec.nb_coded_side_data > 0 && C.kx_stream_matrix(d.stream) == nil
}

// Picture is a decoded frame in the codec's own pixel format.
type Picture struct {
	Width, Height int
	Stamp         int64
	Key           bool
	// Concealed marks a picture with parts that the decoder made up.
	Concealed bool
	// PixelAspect is zero if unknown.
	PixelAspect float64
	// Matrix is the top left of the display matrix, by rows, or zero: a stored point
	// (p, q) is shown at (Matrix[0] p + Matrix[2] q, Matrix[1] p + Matrix[3] q).
	Matrix [4]float64

	frame *C.AVFrame
}

// Receive returns the next picture, ErrAgain, io.EOF, or why a packet was bad.
func (d *Decoder) Receive() (Picture, error) {
	if len(d.spare) == 0 {
		d.spare = append(d.spare, C.av_frame_alloc())
	}
	frame := d.spare[len(d.spare)-1]
	switch code := C.avcodec_receive_frame(d.codec, frame); {
	case code == C.KX_AGAIN:
		return Picture{}, ErrAgain
	case code == C.KX_EOF:
		return Picture{}, io.EOF
	case code < 0:
		return Picture{}, failure(code)
	}
	d.spare = d.spare[:len(d.spare)-1]
	return Picture{
		Width:       int(frame.width),
		Height:      int(frame.height),
		Stamp:       eitherStamp(frame.pts, frame.pkt_dts),
		Key:         C.kx_is_key(frame) != 0,
		Concealed:   frame.decode_error_flags != 0 || frame.flags&C.AV_FRAME_FLAG_CORRUPT != 0,
		PixelAspect: ratio(C.av_guess_sample_aspect_ratio(d.input.demuxer, d.stream, frame)),
		Matrix:      corner(cmp.Or(frameMatrix(frame), C.kx_stream_matrix(d.stream))),
		frame:       frame,
	}, nil
}

// Recycle takes back a picture.
func (d *Decoder) Recycle(p Picture) {
	C.av_frame_unref(p.frame)
	d.spare = append(d.spare, p.frame)
}

func frameMatrix(frame *C.AVFrame) *C.int32_t {
	if side := C.av_frame_get_side_data(frame, C.AV_FRAME_DATA_DISPLAYMATRIX); side != nil {
		return (*C.int32_t)(unsafe.Pointer(side.data))
	}
	return nil
}

func corner(matrix *C.int32_t) [4]float64 {
	if matrix == nil {
		return [4]float64{}
	}
	m := unsafe.Slice(matrix, 9)
	return [4]float64{float64(m[0]), float64(m[1]), float64(m[3]), float64(m[4])}
}
