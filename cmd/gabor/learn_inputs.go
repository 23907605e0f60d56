package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/kinesix/kinesix/internal/file/walk"
)

// gather reads the files into an album, and names on standard error those that it skips.
func (c *learnCommand) gather(ctx context.Context, files []string) (a *album, skipped int) {
	a = newAlbum(c.Memory<<20, c.Seed)
	for _, path := range files {
		err := c.addFile(ctx, a, path)
		if ctx.Err() != nil {
			break
		}
		if err != nil {
			fmt.Fprintf(os.Stderr, "%q: %v\n", path, err)
			skipped++
		}
	}
	return a, skipped
}

// addFile passes over a video's blank frames, unless it has no others.
func (c *learnCommand) addFile(ctx context.Context, a *album, path string) error {
	before, refusal := a.offered, errors.New("it has no frames")
	for m, err := range c.Pictures.pictures(ctx, path, c.Every) {
		switch {
		case err != nil && a.offered > before:
			return fmt.Errorf("used in part: %w", err)
		case err != nil:
			return fmt.Errorf("skipped: %w", err)
		}
		if refusal = m.Check(c.Size); refusal != nil {
			continue
		}
		if c.Blur {
			m = m.Blurred()
		}
		a.add(m)
	}
	if a.offered == before {
		return fmt.Errorf("skipped: %w", refusal)
	}
	return nil
}

// expand replaces each folder by the pictures and videos in and below it. What cannot
// be listed stays, to be named when it is opened.
func expand(args []string) (files []string) {
	const extensions = ".iml .imc .png .jpg .jpeg .tif .tiff .bmp .webp .mp4 .m4v .mov .mkv .webm .avi .mpg .ts"
	for _, arg := range args {
		before := len(files)
		if walk.IsFolder(arg) {
			for path, err := range walk.Folder(arg) {
				if err != nil || walk.HasExtension(path, extensions) {
					files = append(files, path)
				}
			}
		}
		if len(files) == before {
			files = append(files, arg)
		}
	}
	return files
}
