package main

import (
	"context"
	"os"
	"slices"
	"time"

	"github.com/kinesix/kinesix/cmd/ingest/internal/batch"
	"github.com/kinesix/kinesix/cmd/ingest/internal/camera"
	"github.com/kinesix/kinesix/cmd/ingest/internal/sources"
	"github.com/kinesix/kinesix/internal/app/cli"
	"github.com/kinesix/kinesix/pipeline"
)

type runCommand struct {
	Sources []string `arg:"" name:"source" help:"Videos, TIFF stacks, .npy arrays, folders, globs, - for standard input, rtsp:// or http:// addresses, camera devices."`

	Sequence bool          `group:"Input" help:"Each source is a folder, glob or pattern of numbered pictures."`
	Start    cli.Duration  `group:"Input" placeholder:"TIME" help:"Leave out the frames before this time, such as 90, 1:30 or 1m30s."`
	Duration *cli.Duration `group:"Input" placeholder:"TIME" help:"Stop this long after --start."`
	Jobs     uint8         `group:"Input" placeholder:"N" help:"Clips at a time. The default is one more than there are cores."`

	Camera   camera.Settings `embed:"" group:"Cameras"`
	Analysis analysisFlags   `embed:"" group:"Analysis"`
	Visuals  visualFlags     `embed:"" group:"Pictures"`
	Output   outputFlags     `embed:""`
}

func (*runCommand) Help() string {
	return `Examples:

  ingest clip.mp4 --preview seen.mp4 --out samples.csv   see what it finds, and save a table
  ingest clip.mp4 --cells 2x1 --every 1 --out each.csv   the motion in each half, second by second
  ingest clips/ --out done/ --resume                     a file for each clip; skip those done
  ingest clips/ --context --out features.parquet         for reduce train
  ingest rtsp://192.0.2.10/stream                        publish; read it with reduce tail

Exit status: 0 all done, 1 some input failed or was damaged, 2 wrong usage.`
}

func (c *runCommand) Run(ctx context.Context) error {
	p, err := c.pipeline()
	if err != nil {
		return err
	}
	entries := sources.List(c.Sources, sources.Options{Sequence: c.Sequence})
	inputs := []string{c.Analysis.Config, c.Analysis.TextureBank, p.Options().Config.Bank}
	for _, entry := range entries {
		inputs = append(inputs, entry.Files...)
	}
	if err := checkCameras(c.Camera, entries); err != nil {
		return err
	}
	live := slices.ContainsFunc(entries, isCamera)
	if live && c.Visuals.any() {
		return cli.Usagef("--preview and --maps are for clips; to watch a camera, use ingest serve")
	}
	visuals, err := c.Visuals.options(len(entries), inputs)
	if err != nil {
		return err
	}
	if c.Output.Resume && c.Visuals.any() {
		return cli.Usagef("--resume cannot tell whether a preview or maps were finished; leave one or the other out")
	}
	out, err := c.Output.open(ctx, p, entries, inputs, c.Sequence)
	if err != nil {
		return err
	}

	report := batch.NewReport(os.Stderr, len(entries), !live && !c.Output.toTerminal() && !c.Output.Quiet)
	report.Quiet = c.Output.Quiet
	entries = slices.DeleteFunc(entries, func(entry sources.Entry) bool {
		finished := !isCamera(entry) && out.finished(entry)
		if finished {
			report.Skipped(entry.Path)
		}
		return finished
	})
	waitForCameras := startCameras(ctx, p, c.Camera, entries, out, report)
	batch.Run(ctx, p, slices.DeleteFunc(entries, isCamera), out, visuals, report)
	waitForCameras()
	if !report.Close() {
		err = cli.ErrReported
	}
	if failed := out.close(ctx); failed != nil {
		return failed
	}
	return err
}

func (c *runCommand) pipeline() (*pipeline.Pipeline, error) {
	options, err := c.Analysis.options()
	if err != nil {
		return nil, err
	}
	options.Jobs = int(c.Jobs)
	options.Start = time.Duration(c.Start)
	if c.Duration != nil {
		if options.Duration = time.Duration(*c.Duration); options.Duration == 0 {
			return nil, cli.Usagef("--duration must be above 0")
		}
	}
	p, err := pipeline.New(options)
	return p, cli.Usage(err)
}
