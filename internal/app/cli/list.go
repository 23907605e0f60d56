package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"text/tabwriter"
)

// List prints items to standard output: as JSON Lines, or as a table of the cells
// that row gives, separated by tabs like the header.
func List[T any](items []T, asJSON bool, header string, row func(T) string) error {
	if asJSON {
		for _, item := range items {
			if err := json.NewEncoder(os.Stdout).Encode(item); err != nil {
				return err
			}
		}
		return nil
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for i, item := range items {
		if i == 0 {
			fmt.Fprintln(table, header)
		}
		fmt.Fprintln(table, row(item))
	}
	return table.Flush()
}
