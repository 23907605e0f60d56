package results

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/table"
)

// sourcesKey is the Parquet metadata that holds the start and end messages.
const sourcesKey = "kinesix.sources"

// mostEarly is how many messages wait for one that shows which columns are needed.
const mostEarly = 300

// tableEncoder writes messages as the rows of a CSV or Parquet table. A source that
// needs more columns than those before it makes the table wider.
type tableEncoder struct {
	to      *destination
	options Options
	row     *row
	scopes  scope
	rows    table.Writer // nil until the first row

	shaped  bool // a message has shown the columns
	early   []*feed.Message
	series  map[feed.Track]series
	order   []feed.Track // of the keys of series, and perhaps of tracks that have ended
	sources []json.RawMessage
}

func newTableEncoder(to *destination, options Options) *tableEncoder {
	t := &tableEncoder{to: to, options: options, row: newRow("frame"), scopes: sampleRows, series: map[feed.Track]series{}}
	if options.Rows.Every > 0 {
		t.row.counter, t.scopes = "bin", binRows
	} else if options.Rows.Series() {
		t.scopes = frameRows
	}
	if options.Like != nil {
		t.row.widen(options.Like)
	}
	return t
}

func (t *tableEncoder) newSeries() series {
	switch t.scopes {
	case binRows:
		return &bins{row: t.row, writeRow: t.writeRow, every: time.Duration(t.options.Rows.Every)}
	case frameRows:
		return &lastFrame{write: frameWriter(t.row, t.writeRow)}
	}
	return &lastFrame{write: sampleWriter(t.row, t.writeRow), sampled: true}
}

func (t *tableEncoder) encode(m *feed.Message) error {
	if m.Type != feed.TypeFrame && t.options.Format == "parquet" {
		t.sources = append(t.sources, m.AppendJSON(nil))
	}
	if err := t.fit(m); err != nil {
		return fmt.Errorf("%s: %w", m.Source, err)
	}
	t.shaped = t.shaped || len(m.Samples) > 0 || m.Motion != nil && t.options.Like != nil
	if !t.shaped && t.scopes != sampleRows && len(t.early) < mostEarly {
		t.early = append(t.early, clone(m))
		return nil
	}
	return errors.Join(t.passEarly(), t.pass(m))
}

func (t *tableEncoder) passEarly() (err error) {
	if t.early != nil && !t.shaped {
		err = t.fit(t.options.like())
		t.shaped = true
	}
	for _, m := range t.early {
		if err == nil {
			err = t.pass(m)
		}
	}
	t.early = nil
	return err
}

func (t *tableEncoder) pass(m *feed.Message) error {
	track := m.Track()
	rows := t.series[track]
	switch {
	case m.Type == feed.TypeEnd && rows != nil:
		delete(t.series, track)
		return rows.end(m.Status)
	case m.Type != feed.TypeFrame:
		return nil
	case rows == nil:
		rows = t.newSeries()
		t.series[track], t.order = rows, append(t.order, track)
	}
	return rows.add(m)
}

func (t *tableEncoder) writeRow() error {
	if t.rows == nil {
		t.start()
	}
	return t.rows.WriteRow()
}

func (t *tableEncoder) start() {
	t.rows = tableWriters[t.options.Format](t.to.buffer, t.row.columns(t.scopes))
}

// fit gives the table the columns that m needs. Rows already written are copied to a
// new file, with those cells empty.
func (t *tableEncoder) fit(m *feed.Message) error {
	if !t.row.widen(m) || t.rows == nil {
		return nil
	}
	if !t.to.isFile() {
		return errors.New("it has regions or values that the table has no columns for, and its header is already out: write a file, a folder or JSON Lines")
	}
	if err := t.rows.Close(nil); err != nil {
		return err
	}
	narrow, err := t.to.restart()
	if err != nil {
		return err
	}
	defer narrow.Discard()
	t.start()
	size, err := narrow.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	return t.copyRows(io.NewSectionReader(narrow, 0, size))
}

func (t *tableEncoder) copyRows(file *io.SectionReader) (err error) {
	var old table.Reader
	if t.options.Format == "parquet" {
		old, err = table.NewParquet(file, file.Size())
	} else {
		old, err = table.NewText(file, exportNames...)
	}
	if err != nil {
		return err
	}
	t.row.clear()
	cells := table.NewScanner(old, t.row.columns(t.scopes))
	return table.Each(old, func() error {
		if err := cells.Scan(); err != nil {
			return err
		}
		return t.rows.WriteRow()
	})
}

func (t *tableEncoder) finish(metadata map[string]string) error {
	err := t.passEarly()
	if !t.shaped && err == nil {
		err = t.fit(t.options.like())
	}
	for _, track := range t.order {
		if rows := t.series[track]; rows != nil && err == nil {
			delete(t.series, track)
			err = rows.end("")
		}
	}
	if err != nil {
		return err
	}
	if t.rows == nil {
		t.start()
	}
	sources, err := json.Marshal(t.sources)
	if err != nil {
		return err
	}
	metadata[sourcesKey] = string(sources)
	return t.rows.Close(metadata)
}
