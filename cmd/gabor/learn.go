package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"

	"github.com/kinesix/kinesix/filters/gabor"
	"github.com/kinesix/kinesix/filters/ica"
	"github.com/kinesix/kinesix/filters/patch"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/internal/file/atomicfile"
	"github.com/kinesix/kinesix/internal/kernel/openblas"
)

type learnCommand struct {
	Images []string `arg:"" name:"image" help:"Van Hateren .iml and .imc files, PNG, JPEG, TIFF, videos, or folders of them."`
	Out    string   `required:"" short:"o" placeholder:"FILTERS.npy" help:"Where to put the filters, of shape (count, size, size)."`
	Resume bool     `help:"Go on from FILTERS.npy.checkpoint, if a stopped run left one."`
	Seed   uint64   `default:"1" help:"Decides which patches are drawn, and their order."`

	Pictures pictureFlags `embed:"" group:"Pictures"`
	Blur     bool         `group:"Pictures" help:"First apply the paper's 3x3 Gaussian, with sigma 0.5."`
	Every    float64      `group:"Pictures" default:"1" help:"Seconds between the frames taken from a video; 0 takes all."`
	Memory   int          `group:"Pictures" default:"1024" help:"Megabytes of pictures to hold. Past that, a random sample of them is used."`

	Size    int     `group:"Patches" default:"21" help:"A patch's side in pixels."`
	Choice  string  `group:"Patches" enum:"centred,centered,random,torus" default:"centred" help:"centred, random (the control), or torus (centred by wrapping round)."`
	Radius  float64 `group:"Patches" default:"0.05" help:"How many pixels a centred patch's centre of intensity may be from its middle."`
	Patches int     `group:"Patches" default:"2800000" help:"The most patches to use."`
	Turns   bool    `group:"Patches" help:"Use flips and quarter turns too, for up to eight times as many patches."`

	Nonlinearity ica.Nonlinearity `group:"ICA" enum:"logistic,tanh" default:"logistic" help:"logistic or tanh."`
	Solver       ica.Solver       `group:"ICA" enum:"lbfgs,natural" default:"lbfgs" help:"lbfgs, after rounds on small batches; or natural, the paper's rule."`
	Rounds       int              `group:"ICA" placeholder:"N" help:"Rounds on small batches. By default, at most a quarter of a patch's pixels."`
	Iterations   int              `group:"ICA" default:"1000" help:"The most steps on all the patches."`
	Tolerance    float64          `group:"ICA" placeholder:"X" help:"Converged once no entry of the gradient is larger. By default 10/sqrt(patches), at most 0.01."`
}

func (*learnCommand) Help() string {
	return `Examples:

  gabor learn photos/ --out centred.npy
  gabor learn photos/ --choice random --out random.npy
  gabor learn clip.mp4 --size 12 --turns --out quick.npy

Exit status: 0 converged, 1 a picture was skipped or the learning did not finish, 2 wrong usage.`
}

func (c *learnCommand) patchOptions() patch.Options {
	choice := patch.Choice(c.Choice)
	if choice == "centered" {
		choice = patch.Centred
	}
	return patch.Options{Size: c.Size, Choice: choice, Radius: c.Radius, Count: c.Patches, Turns: c.Turns, Seed: c.Seed}
}

// Validate is called by kong.
func (c *learnCommand) Validate() error {
	switch {
	case min(c.Size, c.Patches, c.Iterations, c.Memory) < 1 || c.Radius == 0:
		return errors.New("--size, --radius, --patches, --iterations and --memory must be above 0")
	case c.Rounds < 0 || !(c.Tolerance >= 0) || !(c.Every >= 0):
		return errors.New("--rounds, --tolerance and --every cannot be negative")
	case c.Rounds > 0 && c.Solver == ica.NaturalGradient:
		return errors.New("--solver natural has no --rounds")
	}
	return c.patchOptions().Validate()
}

func (c *learnCommand) Run(ctx context.Context) error {
	openblas.Use()
	debug.SetGCPercent(30) // most of the heap is pictures, which stay
	files := expand(c.Images)
	if err := atomicfile.Check(c.Out, files...); err != nil {
		return err
	}
	resume, err := c.earlier()
	if err != nil {
		return err
	}
	album, skipped := c.gather(ctx, files)
	patches, err := c.choose(ctx, album)
	if err != nil {
		return err
	}
	if err := c.learn(ctx, patches, resume); err != nil || skipped == 0 {
		return err
	}
	return fmt.Errorf("%d of %d files could not be used", skipped, len(files))
}

func (c *learnCommand) checkpoint() string { return c.Out + ".checkpoint" }

// earlier returns the checkpoint to resume from, if any.
func (c *learnCommand) earlier() (*gabor.Checkpoint, error) {
	if !c.Resume {
		return nil, nil
	}
	checkpoint, err := gabor.LoadCheckpoint(c.checkpoint())
	if errors.Is(err, fs.ErrNotExist) {
		fmt.Fprintf(os.Stderr, "no %s, so starting from the beginning\n", c.checkpoint())
		return nil, nil
	}
	return checkpoint, err
}

func (c *learnCommand) choose(ctx context.Context, a *album) (*patch.Set, error) {
	images, options := a.images(), c.patchOptions()
	if len(images) < a.offered {
		fmt.Fprintf(os.Stderr, "using a random %d of %d pictures, to stay within --memory %d\n", len(images), a.offered, c.Memory)
	}
	patches, err := patch.Choose(ctx, images, options)
	if ctx.Err() != nil {
		return nil, errInterrupted
	} else if err != nil {
		return nil, err
	}
	count, pixels := patches.Dims()
	fmt.Fprintf(os.Stderr, "found %d %s patches in %d pictures; learning %d filters from %d patches (OpenBLAS kernel %s)\n",
		patches.Found, options.Choice, len(images), pixels, count, openblas.Kernel())
	return patches, nil
}

func (c *learnCommand) learn(ctx context.Context, patches *patch.Set, resume *gabor.Checkpoint) error {
	progress := newProgress(c.checkpoint())
	l, err := gabor.Learn(ctx, patches, gabor.LearnOptions{
		Nonlinearity: c.Nonlinearity, Solver: c.Solver, Rounds: c.Rounds, Iterations: c.Iterations, Tolerance: c.Tolerance,
		Resume: resume, Progress: progress.step,
	})
	progress.close()
	_, unconverged := errors.AsType[*ica.ConvergenceError](err)
	switch {
	case errors.Is(err, gabor.ErrOtherTask):
		return cli.Usagef("%s: %w; leave out --resume to start again", c.checkpoint(), err)
	case errors.Is(err, context.Canceled):
		return errors.Join(fmt.Errorf("interrupted %s; add --resume to go on", steps(l)), l.Save(c.checkpoint()))
	case err != nil && !unconverged:
		return err
	}
	out := c.Out
	if unconverged {
		out = atomicfile.PathForPart(out)
	}
	if err := l.Filters().Save(out); err != nil {
		return errors.Join(err, l.Save(c.checkpoint()))
	}
	if unconverged {
		return errors.Join(fmt.Errorf("not converged %s: the residual is %.2g, above the tolerance of %.2g. %s has the filters so far; add --resume to go on",
			steps(l), l.Residual, l.Tolerance, out), l.Save(c.checkpoint()))
	}
	fmt.Fprintf(os.Stderr, "converged %s: the residual is %.2g, within the tolerance of %.2g\n", steps(l), l.Residual, l.Tolerance)
	for _, stale := range []string{c.checkpoint(), atomicfile.PartialPath(c.Out)} {
		if err := os.Remove(stale); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func steps(l gabor.Learning) string {
	return fmt.Sprintf("after %d rounds and %d iterations", l.Rounds, l.Iterations)
}
