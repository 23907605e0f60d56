package results

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/app/table"
)

// exportNames find the header of a table of samples, frames or bins.
var exportNames = []string{"source", "run", "time"}

func isExport(header []string) bool {
	return table.Has(header, "source", "frame", "x", "y") ||
		table.Has(header, "source", "time", "motion_speed") && (table.Has(header, "frame") || table.Has(header, "bin"))
}

// tableDecoder turns the rows of a CSV or Parquet export back into messages. Columns
// that a user has dropped read as zero.
type tableDecoder struct {
	*row
	framer
	perRow, perFrame *table.Scanner
	// ofSamples is set if a row is a sample, and takeSamples if it gives one.
	ofSamples, takeSamples bool
	frame                  *feed.Message // that the last row belongs to
}

func readExport(rows table.Reader, sources string, h Handler) error {
	header := rows.Columns()
	d := &tableDecoder{row: newRow("frame"), ofSamples: table.Has(header, "x")}
	d.takeSamples = d.ofSamples || h.Means
	if !table.Has(header, "frame") {
		if d.counter = "bin"; h.Means {
			return errors.New("its rows are bins already, and this needs frames: use what ingest saved without --every")
		}
	}
	for _, name := range regionsIn(header) {
		d.addRegion(name)
	}
	for i, l := range d.lists {
		if d.takeSamples && (l.group == h.Want || !h.Only) {
			d.addCells(&d.lists[i], len(l.group.find(header)))
		}
	}
	d.clear()
	d.perRow = table.NewScanner(rows, d.columns(key|ofSample|optional|groupCell))
	d.perFrame = table.NewScanner(rows, d.columns(ofFrame|ofContext|measure))

	d.framer = framer{handle: h.Message, hasStatus: table.Has(header, "status"), ofSamples: d.ofSamples, tracks: map[feed.Track]*track{}}
	if err := d.remember(sources); err != nil {
		return err
	}
	if err := table.Each(rows, d.decode); err != nil {
		return err
	}
	return d.finish(d.frame)
}

func (d *tableDecoder) decode() error {
	if err := d.perRow.Scan(); err != nil {
		return err
	}
	if m := d.frame; m == nil || m.Frame != d.Frame || m.Source != d.Source || m.Run != d.Run || m.Bank != d.Bank {
		if err := cmp.Or(d.pass(m), d.perFrame.Scan()); err != nil {
			return err
		}
		if d.Schema > feed.SchemaVersion {
			return fmt.Errorf("table of schema %d: %w", d.Schema, feed.ErrNewerSchema)
		}
		d.frame = d.takeFrame()
	}
	s, err := d.takeSample()
	if d.ofSamples || d.takeSamples && len(s.Features) > 0 {
		d.frame.Samples = append(d.frame.Samples, s)
	}
	return err
}
