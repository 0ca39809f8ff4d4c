package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/client"
	"github.com/vouchdex/vouchdex/internal/config"
	"github.com/vouchdex/vouchdex/internal/embed"
	"github.com/vouchdex/vouchdex/internal/fetch"
)

type modelCommands struct {
	Pull   modelPullCommand   `cmd:"" help:"Install a model from Hugging Face or from a folder. Needs no server."`
	Status modelStatusCommand `cmd:"" help:"Show the server's model, and how many entries have their vectors."`
	Remove modelRemoveCommand `cmd:"" help:"Delete the installed model."`
}

type modelFolder struct {
	Data string `env:"REGISTRY_DATA" type:"path" placeholder:"DIR" help:"The data folder (default: ${default_data})."`
}

func (f modelFolder) dir() string { return cmp.Or(f.Data, defaultDataFolder()) }

type modelPullCommand struct {
	Model   string `arg:"" optional:"" name:"model|folder" default:"${default_model}" help:"A model on Hugging Face, or a folder with its files (default: ${default_model})."`
	Config  string `env:"REGISTRY_CONFIG" type:"path" placeholder:"FILE" help:"The settings file, for its network section."`
	Offline bool   `env:"REGISTRY_OFFLINE" help:"Make no outbound connection: only a folder can be installed."`
	modelFolder
	output
}

func (c *modelPullCommand) Run(ctx context.Context) error {
	source, err := c.source()
	if err != nil {
		return err
	}
	model, err := embed.Install(ctx, c.dir(), withProgress(source))
	if err != nil {
		return err
	}
	return printResult(c.output, model, func(s *screen, m embed.Model) {
		s.line("Installed %s: %d dimensions, from up to %d tokens of a text.", m.Name, m.Dimensions, m.MaxTokens)
		s.line(`A registry on %s builds its vectors in the background; "registry model status" shows how far it is.`, c.dir())
	})
}

func (c *modelPullCommand) source() (embed.Source, error) {
	// The default's name always means the pinned files, whatever the working folder holds.
	if info, err := os.Stat(c.Model); err == nil && info.IsDir() && c.Model != embed.DefaultModel {
		return embed.Folder(c.Model), nil
	}
	settings, err := config.Load(c.Config)
	if err != nil {
		return embed.Source{}, err
	}
	fetcher, err := fetch.New(fetch.Options{Settings: settings.Network, Offline: c.Offline})
	if err != nil {
		return embed.Source{}, err
	}
	return embed.Hub{URL: os.Getenv("HF_ENDPOINT"), Token: os.Getenv("HF_TOKEN")}.Source(c.Model, fetcher)
}

// withProgress shows a bar for each file on a terminal, and nothing elsewhere.
func withProgress(source embed.Source) embed.Source {
	open := source.Open
	source.Open = func(ctx context.Context, file string) (io.ReadCloser, int64, error) {
		content, size, err := open(ctx, file)
		if err != nil || size <= 0 || !term.IsTerminal(int(os.Stderr.Fd())) {
			return content, size, err
		}
		reader := progressbar.NewReader(content, progressbar.NewOptions64(size,
			progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetDescription(file),
			progressbar.OptionShowBytes(true),
			progressbar.OptionFullWidth(),
			progressbar.OptionClearOnFinish(),
			progressbar.OptionThrottle(50*time.Millisecond),
		))
		return &reader, size, nil
	}
	return source
}

type modelStatusCommand struct {
	output
	connection
}

func (c *modelStatusCommand) Run(ctx context.Context) error {
	status, err := call(c.connection, func(registry *client.Client) (*catalog.ModelStatus, error) { return registry.Model(ctx) })
	if err != nil {
		return err
	}
	return printResult(c.output, status, func(s *screen, status *catalog.ModelStatus) {
		if status.State == catalog.ModelNone {
			s.line(`Search goes by words alone. To have it go by meaning too, run "registry model pull".`)
			return
		}
		s.fields("", "Model", status.Model, "State", string(status.State), "Vectors", fmt.Sprintf("%d of %d entries", status.Embedded, status.Total), "Cause", status.Error)
	})
}

type modelRemoveCommand struct {
	modelFolder
	output
}

type modelRemoval struct {
	Removed bool `json:"removed"`
}

func (c *modelRemoveCommand) Run() error {
	err := embed.Remove(c.dir())
	if err != nil && !errors.Is(err, embed.ErrNoModel) {
		return err
	}
	return printResult(c.output, modelRemoval{err == nil}, func(s *screen, r modelRemoval) {
		s.line("%s %s.", cmp.Or(when(r.Removed, "Removed the model from"), "No model is installed in"), c.dir())
	})
}
