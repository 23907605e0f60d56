package address_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kinesix/kinesix/cmd/ingest/internal/address"
)

func TestParse(t *testing.T) {
	t.Setenv("SECRET", "a%41 b")
	t.Setenv("WHOLE", "rtsp://u:p@host/s")
	for _, c := range []struct{ text, revealed, shown string }{
		{"2", "/dev/video2", "/dev/video2"},
		{"/dev/v4l/by-id/usb-cam", "/dev/v4l/by-id/usb-cam", "/dev/v4l/by-id/usb-cam"},
		{"RTSP://[::1]:554/s", "rtsp://[::1]:554/s", "rtsp://[::1]:554/s"},
		{"rtsp://u:p@s/s#?:@host/s", "rtsp://u:p%40s%2Fs%23%3F%3A@host/s", "rtsp://host/s"},
		{"rtsp://u:12/c==@host/s", "rtsp://u:12%2Fc==@host/s", "rtsp://host/s"},
		{"rtsp://u:p%40s@host", "rtsp://u:p%40s@host", "rtsp://host"},
		{"rtsp://u:100%@host", "rtsp://u:100%25@host", "rtsp://host"},
		{"rtsp://u:${SECRET}@host", "rtsp://u:a%2541%20b@host", "rtsp://host"},
		{"${WHOLE}", "rtsp://u:p@host/s", "rtsp://host/s"},
		{"http://host/a@b", "http://host/a@b", "http://host/a@b"},
		{"http://host/v.cgi?user=u&pwd=${SECRET}", "http://host/v.cgi?user=u&pwd=a%2541%20b", "http://host/v.cgi"},
		{"http://host:88/v.cgi?user=u&pwd=p@ss", "http://host:88/v.cgi?user=u&pwd=p@ss", "http://host:88/v.cgi"},
		{"rtsp://u:p@host/v?pwd=p@ss", "rtsp://u:p@host/v?pwd=p@ss", "rtsp://host/v"},
		{"rtsp://host/user=u_password=p_channel=1", "rtsp://host/user=u_password=p_channel=1", "rtsp://host/user"},
	} {
		got, err := address.Parse(c.text)
		if err != nil || got.Reveal() != c.revealed || fmt.Sprint(got) != c.shown {
			t.Errorf("%s: %s shown as %s: %v", c.text, got.Reveal(), got, err)
		}
	}
}

func TestAnyPasswordFromTheEnvironmentArrivesUnseen(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		password := rapid.StringMatching(`[ -~é]{1,20}`).Draw(r, "password")
		t.Setenv("SECRET", password)
		place, err := address.Parse("rtsp://admin:${SECRET}@host:554/stream")
		if err != nil {
			r.Fatal(err)
		}
		parsed, err := url.Parse(place.Reveal())
		if err != nil {
			r.Fatal(err)
		}
		if got, _ := parsed.User.Password(); got != password || place.String() != "rtsp://host:554/stream" {
			r.Fatalf("%q came through as %q, shown as %s", password, got, place)
		}
	})
}

func FuzzTypedPasswordIsNeverShown(f *testing.F) {
	for _, seed := range []string{"p@ss", "12/x", "a?b#c", "%zz", "1?a=b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, start string) {
		place, err := address.Parse("rtsp://admin:" + start + "hunter2@host/stream")
		if shown := fmt.Sprint(place, place.Label(), err); strings.Contains(shown, "hunter2") && !strings.Contains(start, "hunter2") {
			t.Errorf("shown as %s", shown)
		}
	})
}
