package export

import (
	"bytes"
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/kinesix/kinesix/feed"
)

// wallFormat has a fixed width, because pandas takes a column's format from its first row.
const wallFormat = "2006-01-02T15:04:05.000000Z07:00"

// csvTable quotes a frame's cells once and repeats them before each sample's numbers.
type csvTable struct {
	w      io.Writer
	layout layout
	cells  *csv.Writer // into text; nil until the header is written
	text   bytes.Buffer
	values []float32
	rows   []byte
}

func (c *csvTable) start(l layout) error {
	c.layout, c.cells = l, csv.NewWriter(&c.text)
	_, err := io.WriteString(c.w, strings.Join(slices.Concat(frameColumns, l.sampleColumns()), ",")+"\n")
	return err
}

func (c *csvTable) encode(m *feed.Message) (err error) {
	if len(m.Samples) == 0 {
		return nil
	}
	if c.cells == nil {
		if err := c.start(layoutOf(&m.Samples[0])); err != nil {
			return err
		}
	}
	var wall string
	if !m.Wall.IsZero() {
		wall = m.Wall.UTC().Format(wallFormat)
	}
	c.text.Reset()
	if err := c.cells.WriteAll([][]string{{
		strconv.Itoa(feed.SchemaVersion), asText(m.Source), asText(m.Run), strconv.Itoa(m.Frame), strconv.FormatFloat(m.Time, 'f', -1, 64), wall,
		strconv.Itoa(m.Width), strconv.Itoa(m.Height), asText(m.Bank), asText(m.Model), asText(joinFlags(m.Flags)),
	}}); err != nil {
		return err
	}
	frame := c.text.Bytes()[:c.text.Len()-1]

	c.rows = c.rows[:0]
	for i := range m.Samples {
		if c.values, err = c.layout.appendValues(c.values[:0], m.Source, &m.Samples[i]); err != nil {
			return err
		}
		c.rows = appendCells(append(c.rows, frame...), c.values)
	}
	_, err = c.w.Write(c.rows)
	return err
}

// appendCells ends a row with the values, each after a comma.
func appendCells(row []byte, values []float32) []byte {
	for _, v := range values {
		row = strconv.AppendFloat(append(row, ','), float64(v), 'g', -1, 32)
	}
	return append(row, '\n')
}

func (c *csvTable) finish() error {
	if c.cells == nil {
		return c.start(layout{})
	}
	return nil
}

// asText stops a spreadsheet from running a name as a formula.
func asText(cell string) string {
	if cell != "" && strings.ContainsRune("=+-@\t\r'", rune(cell[0])) {
		return "'" + cell
	}
	return cell
}
