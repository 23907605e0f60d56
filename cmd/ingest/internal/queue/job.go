package queue

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/kinesix/kinesix/configs"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/filters/texture"
	"github.com/kinesix/kinesix/pipeline"
)

// version is that of jobs and of their records.
const version = 1

// Clip is a file to analyse.
type Clip struct {
	// Source names its messages, and is unique within a run.
	Source string `json:"source"`
	// Path is absolute, and the same on every worker.
	Path string `json:"path"`
}

// Ticket identifies a submitted clip.
type Ticket struct {
	Version int    `json:"version"`
	Run     string `json:"run"`
	Index   int    `json:"index"`
	Clip
	Submitted time.Time `json:"submitted"`
}

func (t Ticket) key() string { return fmt.Sprintf("%s.%d", t.Run, t.Index) }

// job is a message on the queue. It holds all that decides the numbers, so that
// every try, on any worker, gives the same frames.
type job struct {
	Ticket
	Settings settings `json:"settings"`
}

type settings struct {
	// Bank and Model are the ids that the messages will carry.
	Bank  string `json:"bank"`
	Model string `json:"model"`
	// Config and BankFile are the text of such files.
	Config   string `json:"config"`
	BankFile string `json:"bank_file"`
	Channels bool   `json:"channels"`
	Colour   bool   `json:"colour"`

	Texture *texture.Bank `json:"texture,omitempty"`
}

// decode reads a job or a record.
func decode(data []byte, into any) error {
	var stored struct{ Version int }
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	switch {
	case stored.Version > version:
		return fmt.Errorf("the queue holds an entry of version %d: %w", stored.Version, feed.ErrNewerSchema)
	case stored.Version < 1:
		return errors.New("it has no version")
	}
	return json.Unmarshal(data, into)
}

func settingsOf(p *pipeline.Pipeline) (settings, error) {
	o := p.Options()
	o.Config.Bank = o.Bank.Name()
	config, err := yaml.Marshal(o.Config)
	if err != nil {
		return settings{}, err
	}
	var bank bytes.Buffer
	if err := o.Bank.Write(&bank); err != nil {
		return settings{}, err
	}
	s := settings{o.Bank.ID(), o.Config.Analysis.ModelID(), string(config), bank.String(), o.Channels, o.Colour, o.Texture}

	rebuilt, err := s.pipeline(o.Run)
	if err == nil && rebuilt.Fingerprint() != p.Fingerprint() {
		err = errors.New("some of these settings cannot be passed to a worker")
	}
	return s, err
}

func (s settings) options() (pipeline.Options, error) {
	config, err := configs.Parse([]byte(s.Config))
	if err != nil {
		return pipeline.Options{}, err
	}
	bank, err := filters.Read(strings.NewReader(s.BankFile), config.Bank)
	return pipeline.Options{Config: config, Bank: bank, Channels: s.Channels, Colour: s.Colour, Texture: s.Texture}, err
}

func (s settings) pipeline(run string) (*pipeline.Pipeline, error) {
	o, err := s.options()
	if err != nil {
		return nil, err
	}
	if model := o.Config.Analysis.ModelID(); model != s.Model || o.Bank.ID() != s.Bank {
		return nil, fmt.Errorf("it was submitted for %s and %s, and this worker would compute %s and %s; use one version of Kinesix throughout",
			s.Model, s.Bank, model, o.Bank.ID())
	}
	o.Run = run
	return pipeline.New(o)
}
