package sources

import (
	"errors"
	"slices"

	"github.com/kinesix/kinesix/internal/file/walk"
	"github.com/kinesix/kinesix/video"
)

const (
	// A file with one of these extensions is meant to be a video, so it is listed even
	// if it is broken, and fails aloud.
	videoExtensions = `.264 .265 .3g2 .3gp .asf .avi .dav .divx .dv .f4v .flv .gif .h264 .h265 .hevc .ivf
		.m2t .m2ts .m2v .m4v .mjpeg .mjpg .mkv .mov .mp4 .mpeg .mpg .mts .mxf .nut .ogv .qt .rm .rmvb .ts .vob .webm .wmv .y4m`
	imageExtensions = ".bmp .jp2 .jpeg .jpg .pbm .pgm .png .pnm .ppm .tga .tif .tiff .webp"
	stackExtensions = ".btf .npy .tif .tiff"
	// These often lie beside clips by the thousand, and are not worth opening.
	otherExtensions = imageExtensions + " " + stackExtensions + " .csv .json .jsonl .parquet .txt .xml"
)

// videosAmong lists the videos and the unreadable folders. Arrays and TIFFs beside videos
// are often made from them, so stacks count only where there is no video. With neither, arg fails.
func videosAmong(files walk.Files, arg, ifNone string) (entries []Entry) {
	var stacks []string
	for path, err := range files {
		switch {
		case err != nil:
			entries = append(entries, failure(path, err))
		case walk.HasExtension(path, videoExtensions) || !walk.HasExtension(path, otherExtensions) && video.Recognise(path):
			entries = append(entries, file(path))
		case walk.HasExtension(path, stackExtensions):
			stacks = append(stacks, path)
		}
	}
	if !slices.ContainsFunc(entries, func(e Entry) bool { return e.Err == nil }) {
		for _, path := range stacks {
			if video.IsStack(path) {
				entries = append(entries, file(path))
			}
		}
	}
	if len(entries) == 0 {
		return []Entry{failure(arg, errors.New(ifNone))}
	}
	return entries
}
