package video

import (
	"context"
	"errors"
	"io"
	"os"
	"regexp"
	"strconv"

	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/video/internal/tiff"
)

var errHyperstack = errors.New("its pages go through channels or slices as well as time; save one of them as a stack of its own")

// tiffStack is the pages of a TIFF.
type tiffStack struct {
	file  *os.File
	tiff  *tiff.File
	page  tiff.Page
	pages int
	given int
	ended bool

	// ImageJ describes only the first page of a stack above 4 GB. The others follow its samples.
	undescribed bool
	raw         []byte
}

func openTIFF(file *os.File) (stack, error) {
	opened, err := tiff.Open(file)
	if err != nil {
		return nil, err
	}
	s := &tiffStack{file: file, tiff: opened, pages: opened.Count()}
	if s.page, err = opened.Next(); errors.Is(err, io.EOF) {
		err = errors.New("the TIFF holds only thumbnails")
	}
	// ImageJ and OME-TIFF state their axes. Slices alone are often time under another name.
	stated := func(name string) int { return statedCount(s.page.Description, name) }
	if stated("channels|SizeC") > s.page.Channels || stated("slices|SizeZ") > 1 && stated("frames|SizeT") > 1 {
		err = errHyperstack
	}
	if err != nil {
		opened.Close()
		return nil, err
	}
	if images := stated("images"); s.pages == 1 && images > 1 && s.page.Offset > 0 {
		s.pages, s.undescribed = images, true
	}
	return s, nil
}

func statedCount(description, names string) int {
	if description == "" {
		return 0
	}
	found := regexp.MustCompile(`\s(?:` + names + `)="?(\d{1,9})`).FindStringSubmatch(description)
	if found == nil {
		return 0
	}
	count, _ := strconv.Atoi(found[1]) // it is all digits
	return count
}

func (s *tiffStack) next(_ context.Context, r *renderer, into *picture.Frame) (err error) {
	if s.ended || s.undescribed && s.given == s.pages {
		return io.EOF
	}
	if s.given++; s.given > 1 && !s.undescribed {
		s.page, err = s.tiff.Next()
	}
	if s.ended = err != nil; s.ended || into == nil {
		return err
	}
	p := rawPicture{s.page.Width, s.page.Height, s.page.Channels, s.page.Element}
	if s.undescribed && s.raw != nil {
		p.element.BigEndian = s.page.BigEndian
		if _, err = s.file.ReadAt(s.raw, s.page.Offset+int64(s.given-1)*int64(p.size())); errors.Is(err, io.EOF) {
			err = errors.New("the file is cut short")
		}
	} else {
		s.raw, err = s.tiff.Read(s.page)
	}
	if err != nil {
		s.ended = s.undescribed
		return err
	}
	r.renderRaw(p, s.raw, into)
	into.Orientation = s.page.Orientation
	return nil
}

func (s *tiffStack) count() int { return s.pages }

func (s *tiffStack) close() { s.tiff.Close() }
