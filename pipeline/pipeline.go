package pipeline

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/kinesix/kinesix/configs"
	"github.com/kinesix/kinesix/feed"
	"github.com/kinesix/kinesix/filters"
	"github.com/kinesix/kinesix/filters/texture"
	"github.com/kinesix/kinesix/picture"
	"github.com/kinesix/kinesix/saliency"
)

// Source gives the frames of one clip or camera. One goroutine uses it.
type Source interface {
	// Read fills in the next frame. At the end it returns io.EOF, or an error that
	// wraps picture.ErrDamaged if data was missing. Any other error is a failure.
	Read(ctx context.Context, into *picture.Frame) error
	Close() error
}

// Skipper is a Source that can pass over a frame more cheaply than it can read it.
type Skipper interface {
	// Skip is Read for a frame whose pixels and size are not needed.
	Skip(ctx context.Context, into *picture.Frame) error
}

// Seeker is a Source that can pass over its first frames without decoding them all.
type Seeker interface {
	// Seek is called before the first Read. It passes over frames for whose number and
	// time unwanted reports true, as many as it likes, and returns their times.
	Seek(ctx context.Context, unwanted func(frame int, time float64) bool) (times []float64)
}

// Sink takes the messages of one or more sources.
type Sink interface {
	// Write keeps nothing of m, and may be called for several sources at once. For
	// an end message, it returns once all of that source's messages are safe.
	Write(ctx context.Context, m *feed.Message) error
}

// SinkFunc makes a Sink of a function.
type SinkFunc func(ctx context.Context, m *feed.Message) error

// Write calls f.
func (f SinkFunc) Write(ctx context.Context, m *feed.Message) error { return f(ctx, m) }

// Options say what a Pipeline computes. Only Config is required. A field with a JSON
// name is part of the [Description], as is every setting of Config.
type Options struct {
	Config configs.Config `json:"-"`
	// Bank, if set, takes the place of the one that Config names.
	Bank *filters.Bank `json:"-"`
	// Run identifies the messages of this run. The default is random.
	Run string `json:"-"`
	// Channels and Colour add those values to each sample.
	Channels bool `json:"channels"`
	Colour   bool `json:"colour"`
	// Texture, if set, adds the energies of its filters to each sample.
	Texture *texture.Bank `json:"texture,omitempty"`
	// Context adds to each sample what happened around it in the last half second.
	Context bool `json:"context,omitempty"`
	// Start and Duration, unless 0, keep only the frames of that stretch. They have
	// the numbers and times that they would in a run of the whole source.
	Start    time.Duration `json:"start_ns,omitempty"`
	Duration time.Duration `json:"duration_ns,omitempty"`
	// FPS, unless 0, is the source's true rate: frame n has time n/FPS, whatever it states.
	FPS float64 `json:"fps,omitempty"`
	// MaxFPS, unless 0, is the most frames to report each second. Each is still measured
	// against the frame decoded just before it. Those left out get no number.
	MaxFPS float64 `json:"max_fps,omitempty"`
	// Jobs is how many sources RunAll runs at once. The default is one more than there
	// are cores, so that no core is idle while a file opens.
	Jobs int `json:"-"`
}

// Job is one source to run.
type Job struct {
	// Source names the messages: see feed.SafeName. Path goes in the start message.
	Source, Path string
	Live         bool
	Open         func(ctx context.Context) (Source, error)
	// Watch, if set, sees each frame as soon as it is analysed. An error fails the job.
	Watch func(View) error
}

// View is a frame and all that is known about it. It is valid until Watch returns.
type View struct {
	Frame   *picture.Frame
	Message *feed.Message
	Points  []saliency.Point
	// Analyzer gives the frame's dense maps.
	Analyzer *saliency.Analyzer
}

// Result says how a Job ended.
type Result struct {
	Status feed.Status
	// Err is the cause of any status but complete.
	Err error
	// Frames and Samples count what was written.
	Frames, Samples int
	Elapsed         time.Duration
}

// Pipeline runs jobs with one set of Options. It is safe for concurrent use.
type Pipeline struct {
	options     Options
	description Description
	workspaces  sync.Pool
}

// New checks the options and loads the bank.
func New(options Options) (*Pipeline, error) {
	if err := options.Config.Validate(); err != nil {
		return nil, err
	}
	if options.Start < 0 || options.Duration < 0 {
		return nil, errors.New("the start and the duration cannot be negative")
	}
	if options.FPS != 0 {
		if err := CheckFPS(options.FPS); err != nil {
			return nil, err
		}
	}
	if options.MaxFPS != 0 {
		if err := CheckMaxFPS(options.MaxFPS); err != nil {
			return nil, err
		}
	}
	if options.Context && options.Config.Analysis.Motion.Model == saliency.ModelPaper {
		return nil, errors.New("context is made from velocity, which the paper's model does not measure: use the default model")
	}
	model := options.Config.Analysis.ModelID()
	var err error
	switch {
	case options.Bank == nil:
		options.Bank, err = filters.Load(options.Config.Bank, model)
	case options.Bank.Inputs() != saliency.Channels:
		err = errors.New("the bank does not take the 24 motion channels")
	default:
		err = options.Bank.Suits(model)
	}
	if err != nil {
		return nil, err
	}
	options.Jobs = cmp.Or(max(options.Jobs, 0), runtime.GOMAXPROCS(0)+1)
	options.Run = cmp.Or(options.Run, feed.NewRun())
	p := &Pipeline{options: options}
	if p.description, err = describe(options); err != nil {
		return nil, err
	}
	p.workspaces.New = func() any { return newWorkspace(options) }
	return p, nil
}

// CheckFPS returns a *saliency.SettingError for a rate that is out of range.
func CheckFPS(fps float64) error { return saliency.CheckRange("fps", fps, 1e-6, 1e6) }

// CheckMaxFPS returns a *saliency.SettingError for a cap that is out of range.
func CheckMaxFPS(maxFPS float64) error { return saliency.CheckRange("max_fps", maxFPS, 0.01, 1000) }

// Options returns the options in force, with Bank, Run and Jobs filled in.
func (p *Pipeline) Options() Options { return p.options }

// RunAll runs the jobs in order, Options.Jobs of them at a time, and calls
// done, from one goroutine at a time, as each ends. After ctx is cancelled no more
// jobs start, and done is not called for them.
func (p *Pipeline) RunAll(ctx context.Context, jobs []Job, sink Sink, done func(Job, Result)) {
	var running errgroup.Group
	var reporting sync.Mutex
	running.SetLimit(p.options.Jobs)
	for _, job := range jobs {
		running.Go(func() error {
			if ctx.Err() == nil {
				result := p.Run(ctx, job, sink)
				reporting.Lock()
				defer reporting.Unlock()
				done(job, result)
			}
			return nil
		})
	}
	_ = running.Wait() // each failure went to done
}
