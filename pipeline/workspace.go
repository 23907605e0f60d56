package pipeline

import (
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/filters/texture"
	"github.com/kinesix/kinesix/motioncontext"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/saliency"
)

// depth is how many frames of a source can be on their way at once. Half as many go where
// they would hold whole pictures, or keep a camera's later frames waiting.
const depth = 8

// workspace is the memory that a run needs. The next run reuses it.
type workspace struct {
	slots    [depth]slot
	shrinker *saliency.Shrinker
	analyzer *saliency.Analyzer
	texture  *texture.Extractor // nil unless asked for
	points   []saliency.Point
	regions  []saliency.Region
	amounts  []saliency.Amount // one for each region

	// These stay empty unless context is asked for.
	history    motioncontext.History
	histograms motioncontext.Histograms
}

func newWorkspace(options Options) *workspace {
	config := options.Config.Analysis
	w := &workspace{shrinker: saliency.NewShrinker(config), analyzer: saliency.NewAnalyzer(config), regions: config.AllRegions()}
	if options.Texture != nil {
		w.texture = texture.NewExtractor(options.Texture)
	}
	return w
}

// slot carries one frame through the stages.
type slot struct {
	// frame's pixels are valid only if a later stage needs them. Otherwise all slots
	// are read through one buffer, which stays in the processor's cache.
	frame   picture.Frame
	pixels  picture.Frame
	grid    saliency.Grid
	number  int     // in the messages
	index   int     // among all of the source's frames, which MaxFPS does not change
	step    float64 // seconds since the frame before
	wanted  bool    // it is to be reported
	restart bool    // the frame before was not analysed

	message    feed.Message
	motion     feed.Motion
	background feed.Background
	regions    feed.Regions
	values     []float32 // behind the samples' slices
}
