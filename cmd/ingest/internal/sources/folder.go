package sources

import (
	"errors"

	"github.com/kinesix/kinesix/internal/file/walk"
	"github.com/kinesix/kinesix/video"
)

const (
	// A file with one of these extensions is meant to be a video, so it is listed even
	// if it is broken, and fails aloud.
	videoExtensions = `.264 .265 .3g2 .3gp .asf .avi .dav .divx .dv .f4v .flv .gif .h264 .h265 .hevc .ivf
		.m2t .m2ts .m2v .m4v .mjpeg .mjpg .mkv .mov .mp4 .mpeg .mpg .mts .mxf .nut .ogv .qt .rm .rmvb .ts .vob .webm .wmv .y4m`
	imageExtensions = ".bmp .jp2 .jpeg .jpg .pbm .pgm .png .pnm .ppm .tga .tif .tiff .webp"
	// These often lie beside clips by the thousand, and are not worth opening.
	otherExtensions = imageExtensions + " .csv .json .jsonl .npy .parquet .txt .xml"
)

// videosAmong lists the videos and the unreadable folders. If there are none, arg fails.
func videosAmong(files walk.Files, arg, ifNone string) (entries []Entry) {
	for path, err := range files {
		switch {
		case err != nil:
			entries = append(entries, failure(path, err))
		case walk.HasExtension(path, videoExtensions) || !walk.HasExtension(path, otherExtensions) && video.Recognise(path):
			entries = append(entries, file(path))
		}
	}
	if len(entries) == 0 {
		return []Entry{failure(arg, errors.New(ifNone))}
	}
	return entries
}
