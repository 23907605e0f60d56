// Package address parses where a camera is, and keeps its password out of sight.
package address

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Address is a camera's URL or device. It prints without its secrets.
type Address struct {
	url    url.URL
	device string
}

// longestLogin is the room that FFmpeg's RTSP client has, percent-encoded.
const longestLogin = 127

var schemes = []string{"rtsp", "rtsps", "http", "https"}

// IsURL reports whether text begins with a scheme.
func IsURL(text string) bool {
	scheme, _, found := strings.Cut(text, "://")
	return found && !strings.ContainsAny(scheme, "/:@")
}

// IsDevice reports whether text is a camera's number or its path under /dev.
func IsDevice(text string) bool {
	_, err := strconv.ParseUint(text, 10, 8)
	return err == nil || strings.HasPrefix(text, "/dev/video") || strings.HasPrefix(text, "/dev/v4l/")
}

// Parse reads a URL, a device number or a device path. A password may hold any
// punctuation, percent-encoded or not: it ends at the last "@" before any
// setting such as "?user=". No error repeats
// any part of text that could be a secret.
//
// ${NAME} stands for an environment variable, taken literally.
func Parse(text string) (Address, error) {
	text, err := expand(text)
	if err != nil {
		return Address{}, err
	}
	if IsDevice(text) {
		if number, err := strconv.Atoi(text); err == nil {
			text = fmt.Sprint("/dev/video", number)
		}
		return Address{device: text}, nil
	}
	scheme, rest, _ := strings.Cut(text, "://")
	if !slices.Contains(schemes, strings.ToLower(scheme)) {
		return Address{}, errors.New("a camera is an rtsp, rtsps, http or https URL, a number, or a device such as /dev/video0")
	}
	login, place := splitLogin(rest)
	parsed, err := url.Parse(scheme + "://" + place)
	if err != nil || parsed.Hostname() == "" {
		return Address{}, errors.New("the URL is not of the form scheme://user:password@host:port/path")
	}
	if user, password, found := strings.Cut(login, ":"); found {
		parsed.User = url.UserPassword(unescape(user), unescape(password))
	} else if login != "" {
		parsed.User = url.User(unescape(user))
	}
	if strings.HasPrefix(parsed.Scheme, "rtsp") && len(parsed.User.String()) > longestLogin {
		return Address{}, fmt.Errorf("FFmpeg takes at most %d bytes of user name and password, where punctuation counts as three", longestLogin)
	}
	return Address{url: *parsed}, nil
}

var settings = regexp.MustCompile(`(?i)[/?&](user|usr|login|pass|pwd)\w*=`)

func splitLogin(rest string) (login, place string) {
	// Some cameras take the login in the path or the query, where an "@" belongs to it.
	end := len(rest)
	if found := settings.FindStringIndex(rest); found != nil {
		end = found[0]
	}
	at := strings.LastIndex(rest[:end], "@")
	if at < 0 {
		return "", rest
	}
	if user, _, _ := strings.Cut(rest[:at], ":"); strings.ContainsAny(user, "/?") {
		return "", rest
	}
	return rest[:at], rest[at+1:]
}

// unescape takes text literally where it is not valid percent-encoding.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

var variable = regexp.MustCompile(`\$\{\w+\}`)

// expand escapes each value, unless one variable is the whole address.
func expand(text string) (expanded string, err error) {
	expanded = variable.ReplaceAllStringFunc(text, func(reference string) string {
		name := reference[2 : len(reference)-1]
		value, set := os.LookupEnv(name)
		if !set {
			err = fmt.Errorf("the environment variable %s is not set", name)
		}
		if reference == text {
			return value
		}
		return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	})
	return expanded, err
}

// Scheme is that of the URL, or empty for a device.
func (a Address) Scheme() string { return a.url.Scheme }

// Reveal returns the device, or the URL with its password. It is for opening the
// camera and nothing else.
func (a Address) Reveal() string {
	if a.device != "" {
		return a.device
	}
	return a.url.String()
}

// String leaves out the login, and the two other places where some cameras take
// a password: the query, and the path from its first "=" on.
func (a Address) String() string {
	if a.device != "" {
		return a.device
	}
	return a.url.Scheme + "://" + a.url.Host + a.publicPath()
}

func (a Address) publicPath() string {
	public, _, _ := strings.Cut(a.url.EscapedPath(), "=")
	return public
}

// Label is a short description to name the camera by.
func (a Address) Label() string {
	if a.device != "" {
		return path.Base(a.device)
	}
	return a.url.Hostname() + strings.TrimSuffix(a.publicPath(), "/")
}
