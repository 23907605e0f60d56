package pipeline

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/kinesix/kinesix/configs"
	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/motioncontext"
	"github.com/kinesix/kinesix/saliency"
)

// Description is everything but the input that decides a result. It names no file,
// so as JSON it lets another process or machine compute the same numbers.
type Description struct {
	// Revision is the saliency.Revision of the program that wrote it.
	Revision int `json:"revision"`
	// BankID and ModelID are the ids that the messages carry.
	BankID  string `json:"bank"`
	ModelID string `json:"model"`
	// ContextID is their context_bank, if the options ask for context.
	ContextID string `json:"context_bank,omitempty"`
	// ConfigFile and BankFile hold Config and Bank, as the text of such files.
	ConfigFile string `json:"config"`
	BankFile   string `json:"bank_file"`
	Options
}

func describe(o Options) (Description, error) {
	o.Config.Bank = o.Bank.Name()
	config, err := yaml.Marshal(o.Config)
	if err != nil {
		return Description{}, err
	}
	var bank strings.Builder
	err = o.Bank.Write(&bank)
	return Description{saliency.Revision, o.Bank.ID(), o.Config.Analysis.ModelID(), o.contextID(), string(config), bank.String(), o}, err
}

func (o Options) contextID() string {
	if !o.Context {
		return ""
	}
	return motioncontext.Shipped().ID()
}

// Pipeline returns a pipeline that computes what is described, under the given run id.
func (d Description) Pipeline(run string) (_ *Pipeline, err error) {
	if d.Config, err = configs.Parse([]byte(d.ConfigFile)); err != nil {
		return nil, err
	}
	if d.Bank, err = filters.Read(strings.NewReader(d.BankFile), d.Config.Bank); err != nil {
		return nil, err
	}
	if model := d.Config.Analysis.ModelID(); model != d.ModelID || d.Bank.ID() != d.BankID || d.Revision > saliency.Revision {
		return nil, fmt.Errorf("it asks for %s and %s at revision %d, and this program computes %s and %s at revision %d; use one version of Kinesix throughout",
			d.ModelID, d.BankID, d.Revision, model, d.Bank.ID(), saliency.Revision)
	}
	if d.ContextID != d.contextID() {
		return nil, fmt.Errorf("it asks for %s, and this program computes %s; use one version of Kinesix throughout", d.ContextID, d.contextID())
	}
	d.Run = run
	return New(d.Options)
}

// Description returns what p computes.
func (p *Pipeline) Description() Description { return p.description }

// Fingerprint is a hash of the Description.
func (p *Pipeline) Fingerprint() string {
	text, _ := json.Marshal(p.description) // New has refused the numbers that JSON cannot hold
	return fmt.Sprintf("%x", sha256.Sum256(text))
}
