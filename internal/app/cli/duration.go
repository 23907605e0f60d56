package cli

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// Duration is a length of media time as people type it: 90, 1.5, 1:30 or 1m30s.
type Duration time.Duration

var clockTime = regexp.MustCompile(`^(?:(?:(\d+):)?(\d+):)?([\d.]+)$`)

// UnmarshalText reads any of those forms.
func (d *Duration) UnmarshalText(text []byte) error {
	spelt := clockTime.ReplaceAllString(strings.TrimSpace(string(text)), "0${1}h0${2}m${3}s")
	length, err := time.ParseDuration(spelt)
	if err != nil || length < 0 {
		return fmt.Errorf("%q is not a time such as 90, 1.5, 1:30 or 1m30s", text)
	}
	*d = Duration(length)
	return nil
}
