package video

import (
	"path/filepath"
	"regexp"
	"strconv"
)

// mostMissing is the longest gap in the numbering that is taken for missing pictures.
// Names that hold a clock or a date jump further, as from 1259 to 1300.
const mostMissing = 30

var lastNumber = regexp.MustCompile(`^(.*?)(\d+)(\D*)$`)

// missingBefore counts, for each file of a sequence, the pictures that its number shows to
// be missing just before it. That needs numbers which mostly rise by the same step.
func missingBefore(paths []string) []int {
	steps, counts, usual := make([]int, len(paths)), map[int]int{}, 0
	var lastName string
	var last int
	for i, path := range paths {
		var name string
		var number int
		if parts := lastNumber.FindStringSubmatch(path[:len(path)-len(filepath.Ext(path))]); parts != nil {
			name = parts[1] + "/" + parts[3]
			number, _ = strconv.Atoi(parts[2]) // one that is too long gives steps of 0
		}
		if name != "" && name == lastName && number > last {
			steps[i] = number - last
			if counts[steps[i]]++; counts[steps[i]] > counts[usual] {
				usual = steps[i]
			}
		}
		lastName, last = name, number
	}
	missing := make([]int, len(paths))
	for i, step := range steps {
		if 2*counts[usual] >= len(paths) && step > usual && step%usual == 0 && step/usual-1 <= mostMissing {
			missing[i] = step/usual - 1
		}
	}
	return missing
}
