package libav

// #include "shim.h"
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"unsafe"
)

// ErrAgain means that a decoder needs another packet.
var ErrAgain = errors.New("the decoder needs more data")

// signals are the codes that are no failure.
var signals = map[C.int]error{C.KX_AGAIN: ErrAgain, C.KX_EOF: io.EOF}

// Decoder decodes one stream of an Input.
type Decoder struct {
	Log
	input  *Input
	stream *C.AVStream
	codec  *C.AVCodecContext
	sent   int
	pts    [C.KX_PACKETS]C.int64_t // of the latest packets, as a ring
}

// NewDecoder starts decoding with the given number of threads; 0 is one for each core.
func (in *Input) NewDecoder(stream *Stream, threads int) (*Decoder, error) {
	kind := C.avcodec_find_decoder(stream.stream.codecpar.codec_id)
	if kind == nil {
		return nil, fmt.Errorf("FFmpeg has no decoder for its codec (%s)", stream.Codec)
	}
	d := &Decoder{input: in, stream: stream.stream, codec: C.avcodec_alloc_context3(kind), Log: newLog(0)}
	C.avcodec_parameters_to_context(d.codec, d.stream.codecpar)
	d.codec.thread_count, d.codec.pkt_timebase = C.int(threads), d.stream.time_base
	d.codec.opaque, d.codec.max_pixels = unsafe.Pointer(&d.c.events[0]), maxPixels
	if code := d.call(func() C.int { return C.avcodec_open2(d.codec, kind, nil) }); code < 0 {
		d.Close()
		return nil, fmt.Errorf("its %s stream cannot be decoded: %w", stream.Codec, failure(code))
	}
	return d, nil
}

// Close releases the decoder. Its frames must have been freed.
func (d *Decoder) Close() {
	C.avcodec_free_context(new(d.codec))
	d.Log.Close()
}

// SendPacket uses up a packet, and reports false if it or, with threads, the one Delay
// packets before it was bad. Packets are numbered from 0 as they are sent.
func (d *Decoder) SendPacket(p Packet) bool {
	// The thread that gets the packet gets this opaque too, and the frame gets this PTS.
	// So events and frames both say which packet they come from, on any number of threads.
	slot := d.sent % C.KX_PACKETS
	d.codec.opaque, d.pts[slot], p.packet.pts = unsafe.Pointer(&d.c.events[slot]), p.packet.pts, C.int64_t(d.sent)
	d.sent++
	return d.call(func() C.int { return C.avcodec_send_packet(d.codec, p.packet) }) >= 0
}

// Delay is how many packets later than on one thread the decoder gives a frame or an error.
func (d *Decoder) Delay() int {
	if d.codec.active_thread_type&C.FF_THREAD_FRAME == 0 {
		return 0
	}
	return int(d.codec.thread_count) - 1
}

// Flush makes a drained decoder ready for another key frame.
func (d *Decoder) Flush() { d.During(func() { C.avcodec_flush_buffers(d.codec) }) }

// Drain says that no more packets will come.
func (d *Decoder) Drain() { d.During(func() { C.avcodec_send_packet(d.codec, nil) }) }

// Rate is the number of frames a second that the bitstream states, or zero.
func (d *Decoder) Rate() float64 { return ratio(d.codec.framerate) }

// CrashesOpenCV reports whether OpenCV, as patched to build on FFmpeg 8, would follow
// a null pointer: it takes any side data of a stream for a display matrix. Some side
// data appears only once a picture has been decoded.
func (d *Decoder) CrashesOpenCV() bool {
	const ffmpeg8 = 62
	return C.LIBAVCODEC_VERSION_MAJOR >= ffmpeg8 && d.codec.nb_coded_side_data > 0 && C.kx_stream_matrix(d.stream) == nil
}

// Frame is a decoded picture in the codec's own pixel format.
type Frame struct {
	Width, Height int
	Timestamp     int64
	// Packet is the number of the packet that held it.
	Packet int
	Key    bool
	// Concealed marks a picture with parts that the decoder made up.
	Concealed bool
	// PixelAspect is zero if unknown.
	PixelAspect float64
	// Matrix is the top left of the display matrix, by rows, or zero: a stored point
	// (p, q) is shown at (Matrix[0] p + Matrix[2] q, Matrix[1] p + Matrix[3] q).
	Matrix [4]float64

	frame *C.AVFrame
	log   Log
}

// ReceiveFrame returns the next picture, ErrAgain, io.EOF, or why a packet was bad.
func (d *Decoder) ReceiveFrame() (Frame, error) {
	frame := C.av_frame_alloc()
	if code := d.call(func() C.int { return C.avcodec_receive_frame(d.codec, frame) }); code < 0 {
		C.av_frame_free(new(frame))
		return Frame{}, cmp.Or(signals[code], failure(code))
	}
	packet := int(frame.pts)
	if packet < 0 || packet >= d.sent { // the decoder has made up a frame
		packet = max(d.sent-1, 0)
	}
	return Frame{
		Packet:      packet,
		Width:       int(frame.width),
		Height:      int(frame.height),
		Timestamp:   ptsOrDTS(d.pts[packet%C.KX_PACKETS], frame.pkt_dts),
		Key:         C.kx_is_key(frame) != 0,
		Concealed:   frame.decode_error_flags != 0 || frame.flags&C.AV_FRAME_FLAG_CORRUPT != 0,
		PixelAspect: ratio(C.av_guess_sample_aspect_ratio(d.input.demuxer, d.stream, frame)),
		Matrix:      corner(cmp.Or(frameMatrix(frame), C.kx_stream_matrix(d.stream))),
		frame:       frame,
		log:         d.Log,
	}, nil
}

// Free releases the picture.
func (f Frame) Free() { C.av_frame_free(new(f.frame)) }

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
