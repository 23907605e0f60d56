package video

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"os"

	"github.com/kinesix/kinesix/internal/file/patherr"
	"github.com/kinesix/kinesix/video/internal/tiff"
)

// OpenStream decodes a clip that can be read only once, such as standard input, as
// it arrives. A format that cannot be read in order is first copied to a temporary
// file. Once ctx ends, so does any wait for input.
func OpenStream(ctx context.Context, input io.Reader, options ...Option) (*Reader, error) {
	if file, ok := input.(*os.File); ok && isRegular(file.Stat()) {
		start, _ := file.Seek(0, io.SeekCurrent)
		r := &Reader{settings: newSettings(options), closer: closeNothing}
		if start == 0 {
			return r.startFile(file, "")
		}
		return r.start(io.NewSectionReader(file, start, whole(file).Size()-start), "")
	}
	return openStream(ctx, func() (io.ReadCloser, error) { return io.NopCloser(input), nil }, options)
}

// openStream opens and reads the input in a goroutine, since neither can be interrupted.
func openStream(ctx context.Context, open func() (io.ReadCloser, error), options []Option) (*Reader, error) {
	from, to := io.Pipe()
	go func() {
		input, err := open()
		if err == nil {
			defer input.Close()
			_, err = io.Copy(to, input)
		}
		to.CloseWithError(err)
	}()
	stop := context.AfterFunc(ctx, func() { to.CloseWithError(ctx.Err()) })
	r := &Reader{settings: newSettings(options), closer: func() error { stop(); return from.Close() }}
	buffered := bufio.NewReader(from)
	if head, _ := buffered.Peek(buffered.Size()); isArray(head) && !bytes.Contains(head, []byte("'fortran_order': True")) {
		return r.startStack(openArray(buffered))
	} else if !isArray(head) && !needsSeeking(head) {
		return r.start(buffered, "")
	}
	file, err := spool(buffered)
	if _ = r.closer(); err != nil { // closing a pipe cannot fail
		return nil, err
	}
	r.closer = file.Close
	return r.startFile(file, "")
}

// needsSeeking recognises the files whose end is needed to read or check the rest:
// a GIF, an Ogg, a TIFF, and an AVI or MP4 whose index comes last.
func needsSeeking(head []byte) bool {
	if bytes.HasPrefix(head, []byte("GIF8")) || bytes.HasPrefix(head, []byte("OggS")) || tiff.Is(head) || riffLength(head) > 0 {
		return true
	}
	for isMP4 := false; ; isMP4 = true {
		if len(head) < 8 {
			return isMP4
		}
		switch string(head[4:8]) {
		case "moov":
			return false
		case "ftyp", "free", "skip", "wide":
			head = head[min(len(head), max(8, int(binary.BigEndian.Uint32(head)))):]
		default:
			return isMP4 || string(head[4:8]) == "mdat"
		}
	}
}

// spool copies input to a file with no name, which cannot be left behind.
func spool(input io.Reader) (*os.File, error) {
	file, err := os.CreateTemp("", "kinesix-")
	if err == nil {
		os.Remove(file.Name())
		if _, err = io.Copy(file, input); err == nil {
			return file, nil
		}
		file.Close()
	}
	return nil, fmt.Errorf("copying it to %s, since its format cannot be read in order: %w", os.TempDir(), patherr.Cause(err))
}
