package video

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kinesix/kinesix/internal/file/patherr"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/video/internal/libav"
)

// Formats that only point to other files or addresses.
var playlists = []string{"hls", "dash", "concat", "imf", "sdp", "webm_dash_manifest", "avisynth", "vapoursynth", "vobsub"}

// Formats in which FFmpeg draws text as a picture.
var textArt = []string{"tty", "bin", "xbin", "adf", "idf"}

// demuxer reads the packets of a clip's video stream, and notices what is missing.
type demuxer struct {
	*libav.Input
	video *libav.Stream
	// damage is the first sign of missing data, or empty.
	damage string

	nextEntry   int           // of the index: the first whose packet has not been read
	skipped     bool          // FFmpeg has skipped packets that the index lists
	end         int64         // the offset just past the last packet of any stream
	lastVideo   int64         // the offset of the video stream's last packet
	otherVideo  map[int]int64 // the offset at which each other video stream begins
	cutShort    bool          // the last packet of any stream was incomplete
	latest      int64         // the highest timestamp since the last key frame
	sinceGlitch int           // packets since a transport stream's continuity counter jumped, or 0
}

// packet is a packet of the video stream.
type packet struct {
	libav.Packet
	// afterLoss is set if data is missing from it or just before it.
	afterLoss bool
}

// openDemuxer opens a clip. With onePicture, it trusts the header and reads no further.
func openDemuxer(reader io.Reader, name string, onePicture bool) (*demuxer, error) {
	in, err := libav.Probe(reader, name)
	if err != nil {
		return nil, err
	}
	d := &demuxer{Input: in, otherVideo: map[int]int64{}}
	if err := d.findVideo(onePicture); err != nil {
		in.Close()
		return nil, err
	}
	return d, nil
}

func (d *demuxer) findVideo(onePicture bool) error {
	switch {
	case slices.Contains(playlists, d.Format):
		return errors.New("not a video: it is a playlist; name the files themselves")
	case slices.Contains(textArt, d.Format):
		return errors.New("not a video: it is text")
	}
	if err := d.ReadHeader(); err != nil {
		if d.Format == "mov" && d.Certain && d.ReadError() == nil {
			return errors.New("the MP4 index is missing or broken, as when a recording or a copy was not finished")
		}
		return fmt.Errorf("not a readable video: %w", err)
	}
	if err := checkStatedSize(d.Video()); err != nil {
		return err
	}
	// Finding stream info decodes several frames. MP4 and Matroska headers make it needless.
	if d.Format != "mov" && d.Format != "matroska" && !onePicture {
		d.FindStreamInfo()
	}
	if d.video = d.Video(); d.video == nil {
		return errors.New("not a video: it has no video stream")
	}
	return checkStatedSize(d.video)
}

// checkStatedSize lets pass a size that is not known yet.
func checkStatedSize(s *libav.Stream) error {
	if s == nil || s.Width == 0 || s.Height == 0 {
		return nil
	}
	return picture.CheckSize(s.Width, s.Height)
}

// isStill reports whether the format is that of a picture, or of several end to end.
func (d *demuxer) isStill() bool {
	return d.Format == "image2" || strings.HasSuffix(d.Format, "_pipe")
}

// isBare reports whether the file is a codec's bitstream with no container.
func (d *demuxer) isBare() bool {
	switch d.Format {
	case "gif", "apng": // these time their frames
		return false
	case "mpegvideo", "m4v", "obu", "mpjpeg":
		return true
	}
	return d.Format == d.video.Codec || d.isStill()
}

// next returns the next packet, and ends with io.EOF even if the container is damaged.
func (d *demuxer) next() (packet, error) {
	const maxFailures = 1000 // in a row, after which FFmpeg is taken to be stuck
	lost := false
	for failures := 0; failures < maxFailures; {
		p, err := d.ReadPacket()
		switch {
		case d.ReadError() != nil:
			return packet{}, patherr.Cause(d.ReadError())
		case errors.Is(err, io.EOF):
			failures = maxFailures
		case err != nil:
			lost = true
			failures++
		case d.track(p):
			hole := hasHole(d.video.Codec, p.Data)
			if lost = d.lostBefore(p) || lost || hole; lost {
				d.markDamaged("part of the file is corrupt or missing")
			}
			p.Corrupt = p.Corrupt || hole
			return packet{p, lost}, nil
		}
	}
	d.checkEnd(lost)
	return packet{}, io.EOF
}

// track records where a packet of any stream lies, and reports whether it is ours to decode.
func (d *demuxer) track(p libav.Packet) bool {
	d.cutShort, d.end = p.Corrupt, max(d.end, p.Offset+int64(len(p.Data)))
	if p.Stream == d.video.Index {
		d.lastVideo = max(d.lastVideo, p.Offset)
		return len(p.Data) > 0
	}
	if _, seen := d.otherVideo[p.Stream]; p.IsVideo && !seen {
		d.otherVideo[p.Stream] = p.Offset
	}
	return false
}
