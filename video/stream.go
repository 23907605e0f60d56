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
)

// OpenStream decodes a clip that can be read only once, such as standard input, as
// it arrives. A format that cannot be read in order is first copied to a temporary
// file. Once ctx ends, so does any wait for input.
func OpenStream(ctx context.Context, input io.Reader) (*Reader, error) {
	silence()
	if file, ok := input.(*os.File); ok && isRegular(file.Stat()) {
		start, _ := file.Seek(0, io.SeekCurrent)
		rest := io.NewSectionReader(file, start, whole(file).Size()-start)
		r := new(Reader)
		if err := r.startDirect(rest); err != nil {
			return nil, err
		}
		return r, nil
	}
	return openStream(ctx, func(to io.Writer) error {
		_, err := io.Copy(to, input)
		return err
	})
}

func copyFile(to io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, file)
	return err
}

// openStream runs produce apart, since a read of a pipe cannot be interrupted.
func openStream(ctx context.Context, produce func(to io.Writer) error) (*Reader, error) {
	from, to := io.Pipe()
	go func() { to.CloseWithError(produce(to)) }()
	stop := context.AfterFunc(ctx, func() { to.CloseWithError(ctx.Err()) })
	r := &Reader{closer: closerFunc(func() error { stop(); return from.Close() })}
	if err := r.startStream(from); err != nil {
		r.closer.Close()
		return nil, patherr.Cause(err)
	}
	return r, nil
}

func (r *Reader) startStream(from io.Reader) error {
	const headSize = 4096
	buffered := bufio.NewReaderSize(from, headSize)
	var input io.Reader = buffered
	if head, _ := buffered.Peek(headSize); needsSeeking(head) {
		file, err := spool(buffered)
		if err != nil {
			return err
		}
		r.closer.Close()
		r.closer, input = file, whole(file)
	}
	return r.startDirect(input)
}

func (r *Reader) startDirect(input io.Reader) error {
	d, err := openDirect(input, "")
	if err != nil {
		return err
	}
	r.route, r.frames, r.rate = d, d.video.Frames, d.video.Rate
	return nil
}

// needsSeeking recognises the files whose end is needed to read or check the rest:
// a GIF, an Ogg, and an AVI or MP4 whose index comes last.
func needsSeeking(head []byte) bool {
	if bytes.HasPrefix(head, []byte("GIF8")) || bytes.HasPrefix(head, []byte("OggS")) || riffLength(head) > 0 {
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

type closerFunc func() error

func (f closerFunc) Close() error { return f() }
