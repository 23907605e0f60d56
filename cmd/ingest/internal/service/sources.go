package service

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/bus/broker"
	"github.com/kinesix/kinesix/internal/file/atomicfile"
)

// assignSources gives each name a source of its own. A known name keeps its source. Of the
// others, the first to ask gets its feed.SafeName, and later ones add a hash of the name.
func assignSources(names []string, known map[string]string) map[string]string {
	sources, taken := map[string]string{}, map[string]bool{} // some file systems ignore case
	for _, name := range names {
		if source, ok := known[name]; ok {
			sources[name], taken[strings.ToLower(source)] = source, true
		}
	}
	for _, name := range names {
		for source, salt := feed.SafeName(name), name; sources[name] == ""; salt += "+" {
			if !taken[strings.ToLower(source)] {
				sources[name], taken[strings.ToLower(source)] = source, true
			}
			source = feed.SafeName(name + "-" + shortHash(salt))
		}
	}
	return sources
}

func shortHash(text string) string { return fmt.Sprintf("%.3x", sha256.Sum256([]byte(text))) }

const sourcesVersion = 1

// sourceRecord is the sources of one file's cameras, by name. It is kept in the state
// folder, so that no edit or restart hands one camera's source to another.
type sourceRecord struct {
	Version int               `json:"version"`
	Sources map[string]string `json:"sources"`

	path string
}

func readSources(home broker.Home, list string) (*sourceRecord, error) {
	list, err := filepath.Abs(list)
	if err != nil {
		return nil, err
	}
	r := &sourceRecord{path: home.File("sources-" + shortHash(list) + ".json")}
	switch text, err := os.ReadFile(r.path); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, err
	case json.Unmarshal(text, r) != nil || r.Version != sourcesVersion:
		return nil, fmt.Errorf("%s is damaged, or is from a newer Kinesix; remove it to name the cameras' sources afresh", r.path)
	}
	return r, nil
}

func (r *sourceRecord) save(sources map[string]string) error {
	if maps.Equal(sources, r.Sources) {
		return nil
	}
	r.Version, r.Sources = sourcesVersion, sources
	return atomicfile.Write(r.path, nil, func(w io.Writer) error { return json.NewEncoder(w).Encode(r) })
}
