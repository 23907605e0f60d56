package broker

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// TokenName is the purpose of the embedded broker's token.
const TokenName = "broker"

// TokenFile is where the token for a purpose, such as "broker" or "page", is kept.
func (h Home) TokenFile(purpose string) string { return h.File(purpose + ".token") }

// Token returns the secret by which this user's programs are told from other
// users'. It is made once, and is safe in a URL.
func (h Home) Token(purpose string) (string, error) {
	path := h.TokenFile(purpose)
	lock := flock.New(h.File("token.lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	data, err := os.ReadFile(path)
	if token := strings.TrimSpace(string(data)); token != "" || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return token, err
	}
	token := rand.Text()
	return token, os.WriteFile(path, []byte(token+"\n"), 0o600)
}

// Private reports whether a secret may be written to a file such as os.Stderr. A
// terminal and a pipe are the user's own. The system's journal, which is a socket,
// is not, and neither is a file that other users can read.
func Private(file *os.File) bool {
	info, err := file.Stat()
	switch {
	case err != nil:
		return false
	case !info.Mode().IsRegular():
		return info.Mode()&(fs.ModeCharDevice|fs.ModeNamedPipe) != 0
	case info.Mode()&0o044 == 0:
		return true
	}
	path, err := os.Readlink(fmt.Sprint("/proc/self/fd/", file.Fd()))
	for ; err == nil && path != filepath.Dir(path); path = filepath.Dir(path) {
		if folder, err := os.Stat(filepath.Dir(path)); err == nil && folder.Mode()&0o011 == 0 {
			return true
		}
	}
	return false
}
