// Package tiff reads the pages of a TIFF in turn, with libtiff. FFmpeg reads only the
// first page, and no floating point.
package tiff

/*
#cgo pkg-config: libtiff-4
#include <stdlib.h>
#include "tiff_shim.h"
*/
import "C"

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"unsafe"

	"github.com/kinesix/kinesix/internal/file/npy"
	"github.com/kinesix/kinesix/picture"
)

// mostBytes bounds a page's samples, and each of libtiff's own allocations.
const mostBytes = 12 * picture.MaxPixels

// File is an open TIFF.
type File struct {
	tiff       *C.TIFF
	error      *C.char
	tags       C.kx_tiff_page
	started    bool
	raw, block []byte
}

// Page describes the samples that Read gives.
type Page struct {
	Width, Height int
	// Channels is 1 for grey or 3 for red, green and blue, and one more with alpha.
	Channels    int
	Element     npy.Element
	Orientation picture.Orientation
	Description string
	// Offset is where the samples lie in the file, if they are stored as Read gives them; else 0.
	Offset int64
	// BigEndian is the order of the bytes there. Read gives them as Element says.
	BigEndian bool
}

// Is reports whether a file's first bytes are those of a TIFF or a BigTIFF.
func Is(head []byte) bool {
	return slices.Contains([]string{"II*\x00", "MM\x00*", "II+\x00", "MM\x00+"}, string(head[:min(4, len(head))]))
}

// Open reads a TIFF from a file, which must stay open until Close.
func Open(file *os.File) (*File, error) {
	f := &File{error: (*C.char)(C.calloc(C.KX_TIFF_ERROR, 1))}
	if f.tiff = C.kx_tiff_open(C.int(file.Fd()), f.error, mostBytes); f.tiff == nil {
		defer C.free(unsafe.Pointer(f.error))
		return nil, f.failure()
	}
	return f, nil
}

// Close releases all but the file.
func (f *File) Close() {
	C.TIFFCleanup(f.tiff)
	C.free(unsafe.Pointer(f.error))
}

func (f *File) failure() error {
	return errors.New("the TIFF is cut short or corrupt: " + cmp.Or(strings.TrimPrefix(C.GoString(f.error), ": "), "its data is too short"))
}

// Count is the number of pages, thumbnails included.
func (f *File) Count() int { return int(C.TIFFNumberOfDirectories(f.tiff)) }

// Next goes to the next page that is not a thumbnail or a mask, and ends with io.EOF.
func (f *File) Next() (Page, error) {
	for {
		if *f.error = 0; f.started && C.TIFFLastDirectory(f.tiff) != 0 {
			return Page{}, io.EOF
		} else if f.started && C.TIFFReadDirectory(f.tiff) == 0 {
			return Page{}, f.failure()
		}
		f.started, f.tags = true, C.kx_tiff_describe(f.tiff)
		if f.tags.subfile&(C.FILETYPE_REDUCEDIMAGE|C.FILETYPE_MASK) == 0 {
			return f.page(), nil
		}
	}
}

var orientations = map[C.uint16_t]picture.Orientation{
	2: picture.FlipX, 3: picture.HalfTurn, 4: picture.FlipY, 5: picture.Transpose,
	6: picture.Clockwise, 7: picture.Transpose | picture.HalfTurn, 8: picture.Anticlockwise,
}

func (f *File) page() Page {
	t := &f.tags
	p := Page{
		Width: int(t.width), Height: int(t.height), Channels: 4, Element: npy.Element{Kind: 'u', Size: 1},
		Orientation: orientations[t.orientation], Description: C.GoString(t.description), BigEndian: C.TIFFIsBigEndian(f.tiff) != 0,
	}
	if !f.isPlain() {
		return p
	}
	p.Channels, p.Element.Size = int(t.samples), (int(t.bits)+7)/8
	switch t.format {
	case C.SAMPLEFORMAT_IEEEFP:
		p.Element.Kind = 'f'
	case C.SAMPLEFORMAT_INT:
		p.Element.Kind = 'i'
	}
	if t.compression == C.COMPRESSION_NONE && t.bits%8 == 0 && t.planar == C.PLANARCONFIG_CONTIG && C.TIFFIsTiled(f.tiff) == 0 {
		p.Offset = int64(C.TIFFGetStrileOffset(f.tiff, 0))
	}
	return p
}

// isPlain reports whether the page is numbers for grey or for red, green and blue. libtiff
// turns the other kinds, such as those with a palette, into 8-bit colour.
func (f *File) isPlain() bool {
	t := &f.tags
	switch t.photometric {
	case C.PHOTOMETRIC_MINISBLACK, C.PHOTOMETRIC_RGB:
	case C.PHOTOMETRIC_MINISWHITE: // for motion, it does not matter which end is black
		return t.bits > 8 && f.hasPlainSamples()
	default:
		return false
	}
	return f.hasPlainSamples()
}

func (f *File) hasPlainSamples() bool {
	switch t := &f.tags; t.format {
	case C.SAMPLEFORMAT_IEEEFP:
		return t.bits == 16 || t.bits == 32 || t.bits == 64
	case C.SAMPLEFORMAT_UINT, C.SAMPLEFORMAT_INT, C.SAMPLEFORMAT_VOID:
		return t.bits >= 8 && t.bits <= 16 || t.bits == 32 || t.bits == 64
	}
	return false
}

// Read returns the samples of the page that Next gave last. They last until the next call.
func (f *File) Read(p Page) ([]byte, error) {
	if err := picture.CheckSize(p.Width, p.Height); err != nil {
		return nil, err
	}
	pixel := p.Channels * p.Element.Size
	if p.Channels > 4 || p.Width*p.Height*pixel > mostBytes {
		return nil, errors.New("a page has too many samples for each pixel; save one channel, or red, green and blue")
	}
	f.raw = slices.Grow(f.raw[:0], p.Width*p.Height*pixel)[:p.Width*p.Height*pixel]
	if f.isPlain() {
		return f.raw, f.readBlocks(p)
	}
	// Asking for the file's own orientation leaves the rows as they are stored.
	if C.TIFFReadRGBAImageOriented(f.tiff, f.tags.width, f.tags.height, (*C.uint32_t)(unsafe.Pointer(&f.raw[0])), C.int(f.tags.orientation), 1) == 0 {
		return nil, f.failure()
	}
	return f.raw, nil
}

func (f *File) readBlocks(p Page) error {
	t := &f.tags
	width, height, planes := int(t.block_width), int(t.block_height), 1
	if t.planar == C.PLANARCONFIG_SEPARATE {
		planes = p.Channels
	}
	if err := picture.CheckSize(width, height); err != nil {
		return err
	}
	size, perPixel := p.Element.Size, p.Channels/planes
	stride := (width*perPixel*int(t.bits) + 7) / 8
	f.block = slices.Grow(f.block[:0], stride*height)[:stride*height]
	for plane := range planes {
		for top := 0; top < p.Height; top += height {
			for left := 0; left < p.Width; left += width {
				rows, count := min(height, p.Height-top), min(width, p.Width-left)*perPixel
				read := C.kx_tiff_read_block(f.tiff, C.uint32_t(left), C.uint32_t(top), C.uint16_t(plane), unsafe.Pointer(&f.block[0]), C.tmsize_t(len(f.block)))
				if int(read) < rows*stride {
					return f.failure()
				}
				for y := range rows {
					at := (((top+y)*p.Width+left)*p.Channels + plane) * size
					spread(f.raw[at:], f.block[y*stride:][:stride], count, int(t.bits), planes*size)
				}
			}
		}
	}
	return nil
}

// spread copies count samples of so many bits to places that are step bytes apart.
func spread(dst, row []byte, count, bits, step int) {
	switch size := bits / 8; {
	case bits%8 != 0: // packed, the high bit first
		var window uint32
		for i, held := 0, 0; i < count; i++ {
			for ; held < bits; held += 8 {
				window, row = window<<8|uint32(row[0]), row[1:]
			}
			held -= bits
			sample := window >> held & (1<<bits - 1)
			dst[i*step], dst[i*step+1] = byte(sample), byte(sample>>8)
		}
	case size == step:
		copy(dst, row[:count*size])
	default:
		for i := range count {
			copy(dst[i*step:], row[i*size:][:size])
		}
	}
}
