package library

import (
	"bytes"
	"context"
	_ "embed" // for the source of the upb peer
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/dynpb/dynpb/internal/bench/report"
)

//go:embed testdata/upb.c
var upbSource []byte

// programs are the sides that run as processes of their own.
type programs struct{ scratch, dynpb string }

func (p *programs) path(name string) string { return filepath.Join(p.scratch, name) }

// newPrograms builds the upb peer, from the library that is installed with protoc-35,
// and the command if dynpb is "".
func newPrograms(ctx context.Context, scratch, dynpb string) (*programs, error) {
	p := &programs{scratch, dynpb}
	if dynpb == "" {
		p.dynpb = p.path("dynpb")
		root, _, err := run(ctx, "", "go", "list", "-m", "-f", "{{.Dir}}", "github.com/dynpb/dynpb")
		if err == nil {
			_, _, err = run(ctx, "", "go", "-C", strings.TrimSpace(string(root)), "build", "-o", p.dynpb, "./cmd/dynpb")
		}
		if err != nil {
			return nil, err
		}
	}
	protoc, err := exec.LookPath("protoc-35")
	if err == nil {
		protoc, err = filepath.EvalSymlinks(protoc)
	}
	if err == nil {
		err = os.WriteFile(p.path("upb.c"), upbSource, 0o600)
	}
	if err != nil {
		return nil, err
	}
	prefix := filepath.Dir(filepath.Dir(protoc))
	lib := filepath.Join(prefix, "lib")
	_, _, err = run(ctx, "", "cc", "-O2", "-DNDEBUG", "-o", p.path("upb"), p.path("upb.c"),
		"-I"+filepath.Join(prefix, "include"), "-L"+lib, "-Wl,-rpath,"+lib, "-lupb", "-lutf8_range", "-lm")
	return p, err
}

// run returns a program's output and the CPU time that it took. stdin names a file, or is "".
func run(ctx context.Context, stdin string, args ...string) ([]byte, time.Duration, error) {
	var out, complaints bytes.Buffer
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = &out, &complaints
	if stdin != "" {
		file, err := os.Open(stdin)
		if err != nil {
			return nil, 0, err
		}
		defer func() { _ = file.Close() }() // it is only read
		cmd.Stdin = file
	}
	if err := cmd.Run(); err != nil {
		return nil, 0, fmt.Errorf("%s: %w\n%s", args[0], err, &complaints)
	}
	return out.Bytes(), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), nil
}

// write stores the documents, and their schema with each file after its imports.
func (p *programs) write(r reading) error {
	var (
		set  descriptorpb.FileDescriptorSet
		add  func(protoreflect.FileDescriptor) bool
		seen = map[string]bool{}
	)
	add = func(file protoreflect.FileDescriptor) bool {
		if !seen[file.Path()] {
			seen[file.Path()] = true
			for i := range file.Imports().Len() {
				add(file.Imports().Get(i).FileDescriptor)
			}
			set.File = append(set.File, protodesc.ToFileDescriptorProto(file))
		}
		return true
	}
	r.files.RangeFiles(add)
	schema, err := proto.Marshal(&set)
	return errors.Join(err, os.WriteFile(p.path("schema.binpb"), schema, 0o600),
		os.WriteFile(p.path("in.json"), r.json, 0o600), os.WriteFile(p.path("in.txtpb"), r.text, 0o600))
}

// upb gives dynpb's side of the contest and upb turns, and keeps the best of each.
func (p *programs) upb(ctx context.Context, r reading, c contest, rounds int, turn time.Duration) (result, error) {
	best, ours := result{ours: math.MaxInt64, theirs: math.MaxInt64}, &answer{thorough: true}
	if err := errors.Join(p.write(r), c.ours(ours)); err != nil {
		return best, err
	}
	for round := range rounds {
		out, _, err := run(ctx, "", p.path("upb"), p.path("schema.binpb"), r.typ.String(), p.path("in.json"), strconv.FormatInt(int64(turn), 10))
		if err != nil {
			return best, err
		}
		line, encoded, _ := bytes.Cut(out, []byte{'\n'})
		theirs, parseErr := time.ParseDuration(string(line))
		each, ourErr := c.ours.repeat(turn)
		err = errors.Join(parseErr, ourErr)
		if round == 0 && err == nil {
			err = c.same(ours, &answer{output: encoded})
		}
		if err != nil {
			return best, err
		}
		best = result{ours: min(best.ours, each), theirs: min(best.theirs, theirs)}
	}
	return best, nil
}

// printCommands times the command on the documents that were written last.
func (p *programs) printCommands(ctx context.Context, w io.Writer, r reading, rounds int) error {
	schema, typ := p.path("schema.binpb"), r.typ.String()
	fmt.Fprintln(w)
	report.Header(w, "Work", "Peer", "CPU time of dynpb", "Of the peer", "Times as fast", "Target")
	for _, job := range []struct {
		work, file string
		target     float64
		peer       []string
	}{
		{"JSON to binary", "in.json", bufTarget, []string{"buf", "convert", schema, "--type", typ, "--from", "-#format=json", "--to", "-#format=binpb"}},
		{"text to binary", "in.txtpb", protocTarget, []string{"protoc-35", "--encode=" + typ, "--descriptor_set_in=" + schema}},
	} {
		best := result{ours: math.MaxInt64, theirs: math.MaxInt64}
		for round := range rounds {
			ours, ourTime, ourErr := run(ctx, "", p.dynpb, "convert", p.path(job.file), "-p", schema, "-t", typ, "--to", "binary")
			theirs, theirTime, theirErr := run(ctx, p.path(job.file), job.peer...)
			if err := errors.Join(ourErr, theirErr); err != nil {
				return err
			}
			if round == 0 {
				if err := r.same(&answer{output: ours}, &answer{output: theirs}); err != nil {
					return err
				}
			}
			best = result{ours: min(best.ours, ourTime), theirs: min(best.theirs, theirTime)}
		}
		peer, _, _ := strings.Cut(job.peer[0]+" "+job.peer[1], "=")
		report.Row(w, job.work, "`"+peer+"`", report.Time(best.ours), report.Time(best.theirs), report.Ratio(best.ratio()),
			fmt.Sprintf("%v×, %s", job.target, report.Verdict(best.ratio() >= job.target)))
	}
	return nil
}
