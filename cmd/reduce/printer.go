package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/kinesix/kinesix/feed"
)

// printer writes a line to standard output for each message, with no buffer: what
// a durable subscriber has passed is then never lost.
type printer struct {
	text bool // for people; otherwise JSON
	line []byte
}

func (p *printer) Write(_ context.Context, m *feed.Message) error {
	if p.text {
		p.line = appendText(p.line[:0], m)
	} else {
		p.line = m.AppendJSON(p.line[:0])
	}
	p.line = append(p.line, '\n')
	n, err := os.Stdout.Write(p.line)
	if err != nil && n > 0 {
		if info, ok := outputFile(); ok {
			_ = os.Stdout.Truncate(info.Size() - int64(n)) // Failing that, the next run mends it.
		}
	}
	return err
}

func (*printer) Close() error { return nil }
func (*printer) Discard()     {}

// appendText shows a frame by its most salient sample. Other text from the
// message is made safe or quoted, so it cannot steer the terminal.
func appendText(line []byte, m *feed.Message) []byte {
	line = fmt.Appendf(line, "%s  %-5s ", feed.SafeName(m.Source), m.Type)
	switch m.Type {
	case feed.TypeStart:
		return fmt.Appendf(line, "%q  bank %s  run %s", m.Path, feed.SafeName(m.BankName()), feed.SafeName(m.Run))
	case feed.TypeEnd:
		line = fmt.Appendf(line, "%d frames, %s", m.Frames, feed.SafeName(string(m.Status)))
		if m.Error != "" {
			line = fmt.Appendf(line, ": %q", m.Error)
		}
		return line
	}
	line = fmt.Appendf(line, "%5d %8.3f s %3d samples", m.Frame, m.Time, len(m.Samples))
	if len(m.Samples) > 0 {
		top := slices.MaxFunc(m.Samples, func(a, b feed.Sample) int { return cmp.Compare(a.Saliency, b.Saliency) })
		line = fmt.Appendf(line, "  top at %4.0f,%-4.0f %+.3f", top.X, top.Y, top.Features)
	}
	for _, flag := range m.Flags {
		line = append(append(line, "  "...), feed.SafeName(string(flag))...)
	}
	return line
}
