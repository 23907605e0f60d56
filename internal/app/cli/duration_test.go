package cli

import "testing"

func TestDurationsAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]float64{"90": 90, "1.5": 1.5, ".5": 0.5, "1:30": 90, "01:00:02.5": 3602.5, "1m30s": 90, "1,5": -1, "-3s": -1, "": -1} {
		var m Duration
		if err := m.UnmarshalText([]byte(text)); (err != nil) != (want < 0) || err == nil && float64(m) != want*1e9 {
			t.Errorf("%q: %v ns, %v; want %v s", text, m, err, want)
		}
	}
}
