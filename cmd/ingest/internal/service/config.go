package service

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kinesix/kinesix/cmd/ingest/internal/address"
	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
	"github.com/kinesix/kinesix/configs"
	"github.com/kinesix/kinesix/events"
	"github.com/kinesix/kinesix/internal/app/eventflags"
	"github.com/kinesix/kinesix/internal/bus/broker"
	"github.com/kinesix/kinesix/internal/file/strictyaml"
	"github.com/kinesix/kinesix/pipeline"
	"github.com/kinesix/kinesix/saliency"
	"github.com/kinesix/kinesix/shape"
)

// MaxCameras is the most cameras that one service runs.
const MaxCameras = 512

const longestName = 100

// quotedLogin matches a URL that a missing space or quote has turned into a key.
var quotedLogin = regexp.MustCompile(`".*(@|://).*"`)

// entry is one camera of the file. A nil or empty field leaves the default.
type entry struct {
	Name     string          `yaml:"name"`
	URL      string          `yaml:"url"`
	Config   string          `yaml:"config"`
	Bank     string          `yaml:"bank"`
	Samples  *int            `yaml:"samples"`
	Channels *bool           `yaml:"channels"`
	Context  *bool           `yaml:"context"`
	MaxFPS   *float64        `yaml:"max_fps"`
	Masks    []saliency.Mask `yaml:"masks"`

	Regions []saliency.Region `yaml:"regions"`
	Cells   shape.Cells       `yaml:"cells"`
	Events  eventflags.Flags  `yaml:"events"`

	camera.Settings `yaml:",inline"`
}

// Load reads a file of cameras, whose settings override the defaults. Each camera is
// ready to run, under a run id of its own. Their sources are recorded in the home.
func Load(path string, home broker.Home, defaults camera.Spec) ([]*camera.Camera, error) {
	text, err := strictyaml.ReadFile(path)
	if err != nil {
		return nil, err
	}
	record, err := readSources(home, path)
	if err != nil {
		return nil, err
	}
	cameras, sources, err := parse(text, filepath.Dir(path), defaults, record.Sources)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return cameras, record.save(sources)
}

func parse(text []byte, folder string, defaults camera.Spec, known map[string]string) (cameras []*camera.Camera, sources map[string]string, err error) {
	var file struct {
		Cameras []entry `yaml:"cameras"`
	}
	document, err := strictyaml.Decode(text, &file)
	switch {
	case err != nil:
		return nil, nil, errors.New(quotedLogin.ReplaceAllString(err.Error(), "that looks like part of a URL"))
	case file.Cameras == nil: // such as a file caught half saved, which must not stop every camera
		return nil, nil, errors.New(`it lists no cameras; to run none, write "cameras: []"`)
	case len(file.Cameras) > MaxCameras:
		return nil, nil, fmt.Errorf("it lists %d cameras, and one service runs at most %d", len(file.Cameras), MaxCameras)
	}
	var names []string
	for _, e := range file.Cameras {
		names = append(names, e.Name)
	}
	sources = assignSources(names, known)
	for i, e := range file.Cameras {
		defaults.Source = sources[e.Name]
		c, key, err := e.camera(folder, defaults)
		if other := slices.IndexFunc(names[:i], func(name string) bool { return strings.EqualFold(name, e.Name) }); other >= 0 {
			key, err = "name", fmt.Errorf("the names %q and %q must differ in more than case", names[other], e.Name)
		}
		if err != nil {
			return nil, nil, document.At(fmt.Sprintf("cameras.%d.%s", i, key), err)
		}
		cameras = append(cameras, c)
	}
	return cameras, sources, nil
}

// camera returns, with any error, the key at fault.
func (e entry) camera(folder string, spec camera.Spec) (_ *camera.Camera, key string, err error) {
	switch {
	case strings.TrimSpace(e.Name) == "" || len(e.Name) > longestName:
		return nil, "name", fmt.Errorf("a camera needs a name, of at most %d bytes", longestName)
	case e.URL == "":
		return nil, "url", errors.New("a camera needs a url")
	}
	spec.Name, spec.Options.Run = e.Name, ""
	if spec.Address, err = address.Parse(strings.TrimSpace(e.URL)); err != nil {
		return nil, "url", err
	}
	if spec.Settings = e.Settings; e.TLSCA != "" && !filepath.IsAbs(e.TLSCA) {
		spec.Settings.TLSCA = filepath.Join(folder, e.TLSCA)
	}
	if e.MaxFPS != nil {
		if err := pipeline.CheckMaxFPS(*e.MaxFPS); err != nil {
			return nil, "max_fps", err
		}
		spec.Options.MaxFPS = *e.MaxFPS
	}
	if spec.Events, err = e.Events.Override(cmp.Or(spec.Events, events.Defaults())); err != nil {
		return nil, "events", err
	}
	// Alone at first, so that an error counts the entries as this file lists them.
	own := configs.Default().Analysis
	own.Masks, own.Regions, own.Cells = e.Masks, e.Regions, e.Cells
	if setting, bad := errors.AsType[*saliency.SettingError](cmp.Or(own.LoadImages(folder), own.Validate())); bad {
		return nil, setting.Path(), setting
	}
	if err := e.override(&spec.Options, folder); err != nil {
		return nil, "config", err
	}
	c, err := camera.New(spec)
	if setting, ok := errors.AsType[*saliency.SettingError](err); ok {
		return nil, setting.Key, err
	}
	return c, "bank", err
}

func (e entry) override(options *pipeline.Options, folder string) (err error) {
	config := &options.Config
	if e.Config != "" {
		if *config, err = configs.Load(beside(folder, e.Config)); err != nil {
			return err
		}
	}
	config.Bank = cmp.Or(beside(folder, e.Bank), config.Bank)
	config.Samples = *cmp.Or(e.Samples, &config.Samples)
	config.Analysis.Masks = slices.Concat(config.Analysis.Masks, e.Masks)
	config.Analysis.Regions = slices.Concat(config.Analysis.Regions, e.Regions)
	config.Analysis.Cells = cmp.Or(e.Cells, config.Analysis.Cells)
	options.Channels = *cmp.Or(e.Channels, &options.Channels)
	options.Context = *cmp.Or(e.Context, &options.Context)
	return nil
}

// beside finds a relative file next to the list of cameras, and leaves a name alone.
func beside(folder, nameOrFile string) string {
	if filepath.Ext(nameOrFile) == "" || filepath.IsAbs(nameOrFile) {
		return nameOrFile
	}
	return filepath.Join(folder, nameOrFile)
}
