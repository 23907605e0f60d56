package recognition

import (
	"errors"
	"fmt"

	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/internal/file/contentid"
)

// ErrUnsuited is wrapped by the refusal of features that cannot be compared with those
// that a model or a vocabulary was learned on.
var ErrUnsuited = errors.New("the features do not suit")

// Features says how samples were made. Vectors can be compared only if they come from
// the same Features.
type Features struct {
	// Bank, MotionModel and ContextBank are the ids that the messages carry. ContextBank
	// is empty if the samples have no context.
	Bank        string `json:"bank"`
	MotionModel string `json:"motion_model"`
	ContextBank string `json:"context_bank,omitempty"`
	// Outputs is how many features the bank gives.
	Outputs int `json:"outputs"`
	// Velocity says that the frames have motion, and the samples velocity. What Kinesix
	// 0.1.0 stored has neither, although it names the same motion model.
	Velocity bool `json:"velocity"`
}

// featuresOf takes a frame that has samples.
func featuresOf(m *feed.Message) Features {
	f := Features{Bank: m.Bank, MotionModel: m.Model, Outputs: len(m.Samples[0].Features), Velocity: m.Motion != nil}
	if len(m.Samples[0].Context) > 0 {
		f.ContextBank = m.ContextBank
	}
	return f
}

// accepts returns an error that wraps ErrUnsuited unless samples made as other says can
// be used where f is wanted. Context that is not wanted does no harm. The owner is who
// wants f, such as "the model".
func (f Features) accepts(other Features, owner string) error {
	switch {
	case !contentid.Same(f.MotionModel, other.MotionModel):
		return unsuited(owner, "they come from the motion model %s, not %s; run ingest with the same config and version of Kinesix", other.MotionModel, f.MotionModel)
	case f.Velocity != other.Velocity:
		return unsuited(owner, "only one of the two has velocity, which Kinesix 0.1.0 did not measure; run ingest again on the older clips")
	case !contentid.Same(f.Bank, other.Bank):
		return unsuited(owner, "they come from the bank %s, not %s; run ingest with that --bank", other.Bank, f.Bank)
	case f.Outputs != other.Outputs:
		return unsuited(owner, "a sample has %d features, not %d", other.Outputs, f.Outputs)
	case f.ContextBank != "" && other.ContextBank == "":
		return unsuited(owner, "they have no context; run ingest with --context")
	case f.ContextBank != "" && !contentid.Same(f.ContextBank, other.ContextBank):
		return unsuited(owner, "their context is %s, not %s; run ingest with the same version of Kinesix", other.ContextBank, f.ContextBank)
	}
	return nil
}

// Matches returns an error that wraps ErrUnsuited unless vectors of the two Features can
// stand side by side. The name says whose features f are.
func (f Features) Matches(other Features, name string) error {
	if f.ContextBank == "" && other.ContextBank != "" {
		return unsuited(name, "they have context, and it has none; run ingest with --context on all clips or on none")
	}
	return f.accepts(other, name)
}

func unsuited(owner, format string, args ...any) error {
	return fmt.Errorf("%w %s: %s", ErrUnsuited, owner, fmt.Sprintf(format, args...))
}
