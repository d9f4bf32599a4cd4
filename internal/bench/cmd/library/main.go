// Library prints how fast dynpb is beside dynamicpb, hyperpb, generated code and
// vtprotobuf. From the root of the repository, with DYNPB_CORPUS set:
//
//	go -C internal/bench run ./cmd/library
//
// The schemas belong to others, so no code made from them is kept here. This program
// generates it in a temporary folder, builds testdata/main.go with it, and runs that.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/dynpb/dynpb/internal/bench/library"
)

const module = "github.com/dynpb/dynpb/internal/bench"

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, library.ParseFlags().Corpus, os.Args[1:])
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, corpus string, args []string) (err error) {
	scratch, err := os.MkdirTemp("", "dynpb-peers-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	overlay, err := writeOverlay(ctx, corpus, scratch)
	if err != nil {
		return err
	}
	program := filepath.Join(scratch, "library.exe")
	if err := command(ctx, "go", "build", "-overlay", overlay, "-o", program, module+"/cmd/library/testdata").Run(); err != nil {
		return fmt.Errorf("building with the generated code: %w", err)
	}
	cmd := command(ctx, program, args...)
	cmd.Stdout = os.Stdout
	return cmd.Run()
}

// writeOverlay writes the generated code to scratch, with a file that makes the go
// command see it in this module. It returns the name of that file.
func writeOverlay(ctx context.Context, corpus, scratch string) (string, error) {
	root, err := command(ctx, "go", "list", "-m", "-f", "{{.Dir}}", module).Output()
	if err != nil {
		return "", fmt.Errorf("finding the module: %w", err)
	}
	var overlay struct{ Replace map[string]string }
	overlay.Replace = map[string]string{}
	for sample, lazy := range library.GeneratedSamples() {
		files, err := generate(ctx, sample, corpus, lazy)
		if err != nil {
			return "", fmt.Errorf("generating code for %s: %w", sample.Name, err)
		}
		for _, file := range files {
			stored := filepath.Join(scratch, strconv.Itoa(len(overlay.Replace))+".go")
			overlay.Replace[filepath.Join(strings.TrimSpace(string(root)), file.GetName())] = stored
			if err := os.WriteFile(stored, []byte(file.GetContent()), 0o600); err != nil {
				return "", err
			}
		}
	}
	data, err := json.Marshal(overlay)
	if err != nil {
		return "", err
	}
	name := filepath.Join(scratch, "overlay.json")
	return name, os.WriteFile(name, data, 0o600)
}

func command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Stderr = os.Stderr
	return cmd
}
