package history

import (
	"time"

	"github.com/kinesix/kinesix/feed"
)

// The features of the last ten seconds are kept, thinned for a camera of over 40 frames a second.
const (
	featureStep   = 25 * time.Millisecond
	featureFrames = int(10 * time.Second / featureStep)
)

// Features are the means, over a frame's samples, of the first six features.
type Features struct {
	// Time is in Unix seconds.
	Time  float64   `json:"time"`
	Means []float32 `json:"means"`
}

func (l *Log) addFeatures(m *feed.Message) {
	at := unix(m.Wall.Truncate(featureStep))
	if len(l.features) > 0 && l.features[len(l.features)-1].Time == at {
		return
	}
	if mean, ok := m.Mean(); ok {
		l.features = appendLatest(l.features, Features{at, mean.Features[:min(6, len(mean.Features))]}, featureFrames)
	}
}

// Features returns those of the latest frames that had samples, oldest first.
func (l *Log) Features() []Features {
	l.mu.Lock()
	defer l.mu.Unlock()
	return append([]Features{}, l.features...)
}
