package libav

/*
#include <stdlib.h>
#include "shim.h"
*/
import "C"

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"unsafe"
)

// NoTimestamp is a missing timestamp.
const NoTimestamp = math.MinInt64

// Input is a container being read.
type Input struct {
	// Format is the demuxer's first name, such as "mov" or "matroska".
	Format string
	// Certain is false when the format is only a guess from the name or a few bytes.
	Certain bool

	source   *byteSource
	kind     *C.AVInputFormat
	name     *C.char
	demuxer  *C.AVFormatContext
	packet   *C.AVPacket
	log      Log
	reported int // how many of the log's errors LoggedError has passed
}

// Probe finds the format of a container. An *io.SectionReader is read at random,
// anything else as a stream. The name's extension only breaks ties.
func Probe(reader io.Reader, name string) (*Input, error) {
	in := &Input{source: newByteSource(reader), name: C.CString(name), packet: C.av_packet_alloc(), log: newLog(0)}
	kind := new(*C.AVInputFormat)
	score := in.log.call(func() C.int { return C.av_probe_input_buffer2(in.source.context, kind, in.name, nil, 0, 0) })
	if score < 0 || in.source.size == 0 {
		defer in.Close()
		if in.source.size == 0 {
			return nil, cmp.Or(in.source.err, errors.New("it is empty"))
		}
		return nil, cmp.Or(in.source.err, errors.New("not a video: its format is unknown"))
	}
	in.kind, in.Certain = *kind, score > C.AVPROBE_SCORE_MAX/4
	in.Format, _, _ = strings.Cut(C.GoString(in.kind.name), ",")
	return in, nil
}

// ReadHeader opens the container. It can open nothing else: no other file that it
// names, and no address.
func (in *Input) ReadHeader() error {
	demuxer := C.avformat_alloc_context()
	demuxer.pb = in.source.context
	none := C.CString("none")
	defer C.free(unsafe.Pointer(none))
	demuxer.protocol_whitelist = C.av_strdup(none)
	if code := in.log.call(func() C.int { return C.avformat_open_input(new(demuxer), in.name, in.kind, nil) }); code < 0 {
		return cmp.Or(in.source.err, failure(code)) // FFmpeg has freed the demuxer
	}
	in.demuxer, in.reported = demuxer, int(in.log.c.errors)
	return nil
}

// FindStreamInfo reads and decodes ahead, to learn what the header does not say.
func (in *Input) FindStreamInfo() {
	in.log.During(func() { C.kx_find_stream_info(in.demuxer, maxPixels) })
}

// Close releases the container, but not its reader.
func (in *Input) Close() {
	C.avformat_close_input(new(in.demuxer))
	C.av_packet_free(new(in.packet))
	in.source.close()
	in.log.Close()
	C.free(unsafe.Pointer(in.name))
}

// From returns the container's bytes from an offset on. A stream has none to give.
func (in *Input) From(offset int64) *bufio.Reader {
	if in.source.seeker == nil {
		return bufio.NewReader(strings.NewReader(""))
	}
	return bufio.NewReader(io.NewSectionReader(in.source.seeker, max(0, offset), in.source.size))
}

// Size is the container's length in bytes; for a stream, the length so far.
func (in *Input) Size() int64 { return in.source.size }

// ReadError is the reader's own error, if it has had one.
func (in *Input) ReadError() error { return in.source.err }

// Discontinuous reports whether the format lets timestamps start afresh, as broadcasts do.
func (in *Input) Discontinuous() bool { return in.kind.flags&C.AVFMT_TS_DISCONT != 0 }

// LoggedError reports whether the demuxer logged an error at or before the given
// offset since the last call.
func (in *Input) LoggedError(offset int64) (logged bool) {
	count := int(in.log.c.errors)
	in.reported = max(in.reported, count-C.KX_MAX_ERRORS)
	for ; in.reported < count && int64(in.log.c.offset[in.reported%C.KX_MAX_ERRORS]) <= offset; in.reported++ {
		logged = true
	}
	return logged
}

// Packet is a piece of one stream. It lasts until the next is read, unless it is a Clone.
type Packet struct {
	Stream  int
	IsVideo bool
	Data    []byte
	Offset  int64 // negative if unknown
	// Timestamp is the PTS or, failing that, the DTS.
	Timestamp int64
	Key       bool
	// Discard marks a picture that is decoded but, by the edit list, not shown.
	Discard bool
	Corrupt bool
	// NewExtradata marks a change of the codec's parameters that the container announces.
	NewExtradata bool
	HasPTS       bool

	packet *C.AVPacket
}

// Clone returns a packet that lasts until it is freed.
func (p Packet) Clone() Packet {
	p.packet = C.av_packet_clone(p.packet)
	p.Data = unsafe.Slice((*byte)(p.packet.data), p.packet.size)
	return p
}

// Free releases a Clone.
func (p Packet) Free() { C.av_packet_free(new(p.packet)) }

// ReadPacket reads a packet of any stream, and ends with io.EOF.
func (in *Input) ReadPacket() (Packet, error) {
	p := in.packet
	C.av_packet_unref(p)
	if code := in.log.call(func() C.int { return C.av_read_frame(in.demuxer, p) }); code < 0 {
		return Packet{}, cmp.Or(signals[code], failure(code))
	}
	return Packet{
		Stream:       int(p.stream_index),
		IsVideo:      isVideo(in.streams()[p.stream_index]),
		Data:         unsafe.Slice((*byte)(p.data), p.size),
		Offset:       int64(p.pos),
		Timestamp:    ptsOrDTS(p.pts, p.dts),
		Key:          p.flags&C.AV_PKT_FLAG_KEY != 0,
		Discard:      p.flags&C.AV_PKT_FLAG_DISCARD != 0,
		Corrupt:      p.flags&C.AV_PKT_FLAG_CORRUPT != 0,
		NewExtradata: C.av_packet_get_side_data(p, C.AV_PKT_DATA_NEW_EXTRADATA, nil) != nil,
		HasPTS:       p.pts != NoTimestamp,
		packet:       p,
	}, nil
}

// SetDTS moves the packet that was read last so that it is decoded at the given timestamp.
func (in *Input) SetDTS(stamp int64) {
	p := in.packet
	if p.pts != NoTimestamp && p.dts != NoTimestamp {
		p.pts += C.int64_t(stamp) - p.dts
	}
	p.dts = C.int64_t(stamp)
}

func ptsOrDTS(pts, dts C.int64_t) int64 {
	if pts != NoTimestamp {
		return int64(pts)
	}
	return int64(dts)
}

func (in *Input) streams() []*C.AVStream {
	return unsafe.Slice(in.demuxer.streams, in.demuxer.nb_streams)
}

func isVideo(stream *C.AVStream) bool {
	const stills = C.AV_DISPOSITION_ATTACHED_PIC | C.AV_DISPOSITION_TIMED_THUMBNAILS
	return stream.codecpar.codec_type == C.AVMEDIA_TYPE_VIDEO && stream.disposition&stills == 0
}

// Stream is a video stream of an Input.
type Stream struct {
	Index int
	Codec string
	// First is set if no stream before it holds pictures, not even cover art.
	First bool
	// TimeBase is the unit of timestamps, in seconds.
	TimeBase float64
	// Rate and Frames are what the container claims or implies, or zero.
	Rate   float64
	Frames int
	// Width and Height are zero if they are not known before decoding.
	Width, Height int
	Interlaced    bool

	stream *C.AVStream
}

// Video returns the stream that a player would show, or nil.
func (in *Input) Video() *Stream {
	streams := in.streams()
	index := slices.IndexFunc(streams, func(s *C.AVStream) bool { return isVideo(s) && s.disposition&C.AV_DISPOSITION_DEFAULT != 0 })
	if index < 0 {
		index = slices.IndexFunc(streams, isVideo)
	}
	if index < 0 {
		return nil
	}
	s := streams[index]
	video := &Stream{
		Index:      index,
		Codec:      C.GoString(C.avcodec_get_name(s.codecpar.codec_id)),
		First:      index == slices.IndexFunc(streams, func(s *C.AVStream) bool { return s.codecpar.codec_type == C.AVMEDIA_TYPE_VIDEO }),
		TimeBase:   ratio(s.time_base),
		Rate:       cmp.Or(ratio(s.avg_frame_rate), ratio(C.av_guess_frame_rate(in.demuxer, s, nil))),
		Frames:     int(max(0, s.nb_frames)),
		Width:      int(s.codecpar.width),
		Interlaced: s.codecpar.field_order > C.AV_FIELD_PROGRESSIVE,
		Height:     int(s.codecpar.height),
		stream:     s,
	}
	if video.Frames == 0 && in.demuxer.duration > 0 {
		video.Frames = int(math.Round(float64(in.demuxer.duration) / C.AV_TIME_BASE * video.Rate))
	}
	return video
}

// IndexEntry returns what the container's index says of the nth packet.
func (s *Stream) IndexEntry(n int) (offset, stamp int64, ok bool) {
	if entry := C.avformat_index_get_entry(s.stream, C.int(n)); entry != nil {
		return int64(entry.pos), int64(entry.timestamp), true
	}
	return 0, 0, false
}

func ratio(r C.AVRational) float64 {
	if r.num <= 0 || r.den <= 0 {
		return 0
	}
	return float64(r.num) / float64(r.den)
}
