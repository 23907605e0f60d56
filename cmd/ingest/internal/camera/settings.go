package camera

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/kinesix/kinesix/cmd/ingest/internal/address"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/saliency"
	"github.com/kinesix/kinesix/video"
)

// Settings say how to open a camera, as people write them in flags or in the file of cameras.
type Settings struct {
	TLSCA          string `yaml:"tls_ca" name:"tls-ca" placeholder:"FILE" help:"Trust the certificates of this PEM file, for rtsps and https."`
	TLSFingerprint string `yaml:"tls_fingerprint" name:"tls-fingerprint" placeholder:"SHA256" help:"Trust the certificate that has this fingerprint."`
	USBSize        string `yaml:"usb_size" name:"usb-size" placeholder:"WxH" help:"Ask a USB camera for this size, such as 1280x720."`
	USBFPS         string `yaml:"usb_fps" name:"usb-fps" placeholder:"N" help:"Ask it for this many frames a second."`
	USBFormat      string `yaml:"usb_format" name:"usb-format" placeholder:"CODE" help:"Ask it for this format, such as MJPG or YUYV."`
}

// Options reads and checks the settings for one camera. An error is a *saliency.SettingError.
func (s Settings) Options(camera address.Address) (options video.CameraOptions, err error) {
	const tls, usb = "an rtsps or https camera", "a USB camera"
	kind := map[string]string{"rtsps": tls, "https": tls, "": usb}[camera.Scheme()]
	for _, setting := range []struct {
		key, text, kind string
		read            func(text string, into *video.CameraOptions) error
	}{
		{"tls_ca", s.TLSCA, tls, readCA},
		{"tls_fingerprint", s.TLSFingerprint, tls, readFingerprint},
		{"usb_size", s.USBSize, usb, readSize},
		{"usb_fps", s.USBFPS, usb, readFPS},
		{"usb_format", s.USBFormat, usb, readFormat},
	} {
		switch text := strings.TrimSpace(setting.text); {
		case text == "":
		case setting.kind != kind:
			err = fmt.Errorf("is only for %s", setting.kind)
		default:
			err = setting.read(text, &options)
		}
		if err != nil {
			return options, &saliency.SettingError{Key: setting.key, Problem: err.Error()}
		}
	}
	return options, nil
}

// readCA also pins each certificate, so that the file may be a camera's own.
func readCA(path string, into *video.CameraOptions) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("cannot be read: %w", err)
	}
	for block, rest := pem.Decode(bytes.TrimPrefix(text, []byte("\ufeff"))); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			fingerprint := sha256.Sum256(block.Bytes)
			into.CA, into.Pinned = append(into.CA, pem.EncodeToMemory(block)...), append(into.Pinned, fingerprint[:])
		}
	}
	if into.CA == nil {
		return fmt.Errorf("%s holds no certificate in PEM form, which begins with -----BEGIN CERTIFICATE-----", path)
	}
	return nil
}

// fingerprintFiller is what OpenSSL and browsers print around the digits.
var fingerprintFiller = regexp.MustCompile(`(?i)^sha-?256( fingerprint)?|[\s:=]`)

func readFingerprint(text string, into *video.CameraOptions) error {
	fingerprint, err := hex.DecodeString(fingerprintFiller.ReplaceAllString(text, ""))
	if err != nil || len(fingerprint) != sha256.Size {
		return errors.New("must be the certificate's SHA-256: 64 hexadecimal digits, with or without colons")
	}
	into.Pinned = append(into.Pinned, fingerprint)
	return nil
}

var size = regexp.MustCompile(`^(\d{1,5}) *[xX×] *(\d{1,5})$`)

func readSize(text string, into *video.CameraOptions) error {
	if sides := size.FindStringSubmatch(text); sides != nil {
		into.Device.Width, _ = strconv.Atoi(sides[1])
		into.Device.Height, _ = strconv.Atoi(sides[2])
	}
	if picture.CheckSize(into.Device.Width, into.Device.Height) != nil {
		return fmt.Errorf("is %q; it must be like 1280x720, with sides of at most %d", text, picture.MaxSide)
	}
	return nil
}

func readFPS(text string, into *video.CameraOptions) (err error) {
	if into.Device.FPS, err = strconv.ParseFloat(text, 64); err != nil || !(into.Device.FPS >= 1 && into.Device.FPS <= 1000) {
		return fmt.Errorf("is %q; it must be a number from 1 to 1000", text)
	}
	return nil
}

func readFormat(text string, into *video.CameraOptions) error {
	code := strings.ToUpper(text)
	// FFmpeg and Windows have other names for the two that every webcam has.
	into.Device.Format = cmp.Or(map[string]string{"MJPEG": "MJPG", "YUYV422": "YUYV", "YUY2": "YUYV"}[code], code)
	if !regexp.MustCompile(`^[A-Z0-9]{3,4}$`).MatchString(into.Device.Format) {
		return fmt.Errorf("is %q; it must be a four-character code, such as MJPG or YUYV", text)
	}
	return nil
}
