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

// container reads the packets of a clip's video stream, and notices what is missing.
type container struct {
	*libav.Input
	video *libav.Stream
	// damage is the first sign of missing data, or empty.
	damage string

	indexed     int   // how many entries of the index have been passed
	miscounted  bool  // the demuxer has skipped some of them
	end         int64 // the offset just past the last packet of any stream
	lastVideo   int64 // the offset of the last packet of ours
	otherVideo  map[int]int64
	cutShort    bool  // the last packet of any stream was incomplete
	latest      int64 // stamp since the last key frame
	sinceGlitch int   // packets since a transport stream's counter jumped, or 0
}

// packet is a packet of the video stream.
type packet struct {
	libav.Packet
	// afterLoss is set if data is missing from it or just before it.
	afterLoss bool
}

// openContainer opens a clip or, with onePicture, a file that needs no study.
func openContainer(reader io.Reader, name string, onePicture bool) (*container, error) {
	in, err := libav.Probe(reader, name)
	if err != nil {
		return nil, err
	}
	c := &container{Input: in, otherVideo: map[int]int64{}}
	if err := c.findVideo(onePicture); err != nil {
		in.Close()
		return nil, err
	}
	return c, nil
}

func (c *container) findVideo(onePicture bool) error {
	switch {
	case slices.Contains(playlists, c.Format):
		return errors.New("not a video: it is a playlist; name the files themselves")
	case slices.Contains(textArt, c.Format):
		return errors.New("not a video: it is text")
	}
	if err := c.ReadHeader(); err != nil {
		if c.Format == "mov" && c.Sure && c.ReadError() == nil {
			return errors.New("the MP4 index is missing or broken, as when a recording or a copy was not finished")
		}
		return fmt.Errorf("not a readable video: %w", err)
	}
	// Studying costs as much as several frames, and these headers say enough.
	if c.Format != "mov" && c.Format != "matroska" && !onePicture {
		c.Study()
	}
	if c.video = c.Video(); c.video == nil {
		return errors.New("not a video: it has no video stream")
	}
	if max(c.video.Width, c.video.Height) > picture.MaxSide {
		return picture.CheckSize(c.video.Width, c.video.Height)
	}
	return nil
}

// isStill reports whether the format is that of a picture, or of several end to end.
func (c *container) isStill() bool {
	return c.Format == "image2" || strings.HasSuffix(c.Format, "_pipe")
}

// isBare reports whether the file is a codec's bitstream with no container.
func (c *container) isBare() bool { return c.Format == c.video.Codec }

// next returns the next packet, and ends with io.EOF even if the container is damaged.
func (c *container) next() (packet, error) {
	const maxFailures = 1000 // in a row, from a demuxer that is stuck
	lost := false
	for failures := 0; failures < maxFailures; {
		p, err := c.Next()
		switch {
		case c.ReadError() != nil:
			return packet{}, patherr.Cause(c.ReadError())
		case errors.Is(err, io.EOF):
			failures = maxFailures
		case err != nil:
			lost = true
			failures++
		case c.note(p):
			if lost = c.lostBefore(p) || lost || hasHole(c.video.Codec, p.Data); lost {
				c.suspect("part of the file is corrupt or missing")
			}
			return packet{p, lost}, nil
		}
	}
	c.checkEnd(lost)
	return packet{}, io.EOF
}

// note keeps track of a packet of any stream, and reports whether to decode it.
func (c *container) note(p libav.Packet) bool {
	c.cutShort, c.end = p.Corrupt, max(c.end, p.Offset+int64(len(p.Data)))
	if p.Stream == c.video.Index {
		c.lastVideo = max(c.lastVideo, p.Offset)
		return len(p.Data) > 0
	}
	if _, seen := c.otherVideo[p.Stream]; p.IsVideo && !seen {
		c.otherVideo[p.Stream] = p.Offset
	}
	return false
}
