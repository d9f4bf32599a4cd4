package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

//go:embed peer.py
var peerScript []byte

// A bench is one run of the benchmark.
type bench struct {
	corpus, inputs, scratch, dynpb string

	jobs    []job
	rounds  int
	scaling bool
}

// A cost is what one side took.
type cost struct {
	time time.Duration
	memory
}

// A result is the costs of a job: dynpb's, the peer's, and dynpb's on the larger input.
type result struct {
	job
	ours, peer, larger cost
}

func (b bench) run(ctx context.Context, w io.Writer) error {
	versions, err := b.prepare(ctx)
	if err != nil {
		return err
	}
	results := make([]result, len(b.jobs))
	for i, j := range b.jobs {
		results[i], err = b.measure(ctx, j)
		if err != nil {
			return fmt.Errorf("%s: %w", j.name, err)
		}
	}
	b.print(w, versions, results)
	return nil
}

// prepare makes the inputs, builds dynpb and generates Python's modules. It returns
// the peers' versions.
func (b *bench) prepare(ctx context.Context) (string, error) {
	var failure error
	do := func(args ...string) string {
		if failure != nil {
			return ""
		}
		cmd := exec.CommandContext(ctx, args[0], args[1:]...)
		cmd.Stderr = os.Stderr
		out, err := cmd.Output()
		if err != nil {
			failure = fmt.Errorf("%v: %w", cmd, err)
		}
		return strings.TrimSpace(string(out))
	}
	script := filepath.Join(b.scratch, "peer.py")
	failure = os.WriteFile(script, peerScript, 0o600)
	versions := fmt.Sprintf("%s, buf %s, %s", do("protoc", "--version"), do("buf", "--version"), do("python3", script, "version"))
	do("protoc", "-I"+b.corpus+"/onnx/proto", "-I"+b.corpus+"/tensorflow/proto", "--python_out="+b.scratch,
		"onnx/onnx-ml.proto", "tensorflow/core/example/example.proto", "tensorflow/core/example/feature.proto")
	if b.dynpb == "" {
		b.dynpb = filepath.Join(b.scratch, "dynpb")
		root := do("go", "list", "-m", "-f", "{{.Dir}}", "github.com/dynpb/dynpb")
		do("go", "-C", root, "build", "-o", b.dynpb, "./cmd/dynpb")
	}
	b.inputs = filepath.Join(b.scratch, "inputs")
	if failure == nil {
		failure = errors.Join(os.Mkdir(b.inputs, 0o700), b.makeInputs(ctx))
	}
	return versions, failure
}

func (b bench) expand(text, file string) string {
	return strings.NewReplacer("$FILE", file, "$INPUTS", b.inputs, "$CORPUS", b.corpus, "$SCRATCH", b.scratch, "$DYNPB", b.dynpb).Replace(text)
}

func (b bench) process(file string, args ...string) process {
	p := process{stdin: file}
	for _, arg := range args {
		p.args = append(p.args, b.expand(arg, file))
	}
	return p
}

func (b bench) ours(j job, file string) process {
	args := append([]string{b.dynpb}, j.ours...)
	if j.then != "" { // exec, so that the memory which is watched is dynpb's and not the shell's
		args = append([]string{"bash", "-c", `exec "$@" > >(` + j.then + `)`, "bash"}, args...)
	}
	return b.process(file, args...)
}

// measure runs each side once to check its answer and to watch its memory, which also
// brings the input into the page cache. Then it times them in turns.
func (b bench) measure(ctx context.Context, j job) (r result, err error) {
	file := b.expand(j.file, "")
	ours, peer := b.ours(j, file), b.process(file, j.peer...)
	var got, want output
	r.job = j
	reduce := j.digest
	if j.parser != nil {
		reduce = reduce.after(ctx, b.process(file, j.parser...).args)
	}
	r.ours.memory, err = ours.watch(ctx, got.reader(reduce))
	if err != nil {
		return r, err
	}
	r.peer.memory, err = peer.watch(ctx, want.reader(reduce))
	if err != nil {
		return r, err
	}
	if j.witness != nil {
		want = output{}
		if _, err := b.process(file, j.witness...).watch(ctx, want.reader(reduce)); err != nil {
			return r, err
		}
	}
	if j.prints != nil && !strings.Contains(string(got.start), *j.prints) {
		return r, fmt.Errorf("dynpb gave %v, without %q", &got, *j.prints)
	}
	if j.prints == nil && (got.size == 0 || got.digest != want.digest) {
		return r, fmt.Errorf("the answers differ: dynpb gave %v, and the peer %v", &got, &want)
	}

	sides := []contender{{ours, &r.ours}, {peer, &r.peer}}
	if b.scaling && j.scale > 0 {
		larger := filepath.Join(b.scratch, filepath.Base(file))
		defer func() { err = errors.Join(err, os.Remove(larger)) }()
		r.larger.memory, err = b.enlarge(ctx, j, file, larger, got)
		if err != nil {
			return r, err
		}
		sides = append(sides, contender{b.ours(j, larger), &r.larger})
	}
	err = b.race(ctx, sides)
	return r, err
}

// enlarge writes the larger input, and watches dynpb on it. The peers would need tens
// of gigabytes there, so the check is that the answer grows as much as the input.
func (b bench) enlarge(ctx context.Context, j job, from, to string, before output) (memory, error) {
	data, err := os.ReadFile(from)
	if err == nil {
		err = writeFile(to, func(w io.Writer) error { return j.grow(w, data, j.scale) })
	}
	if err != nil {
		return memory{}, err
	}
	var after output
	peak, err := b.ours(j, to).watch(ctx, func(r io.Reader) error { return drain(io.TeeReader(r, &after)) })
	if err != nil {
		return peak, err
	}
	growth := after.amount(j.counts) / before.amount(j.counts)
	if math.IsNaN(growth) || math.Abs(growth/float64(j.scale)-1) > 0.001 {
		return peak, fmt.Errorf("at scale %d, the answer went from %v to %v", j.scale, &before, &after)
	}
	return peak, nil
}

type contender struct {
	process
	cost *cost
}

// race keeps the best time of each side. Short runs vary most, so they get more rounds.
func (b bench) race(ctx context.Context, sides []contender) error {
	enough := time.Now().Add(time.Duration(b.rounds) * time.Second)
	for round := 0; round < b.rounds || time.Now().Before(enough); round++ {
		for _, side := range sides {
			took, err := side.time(ctx)
			if err != nil {
				return err
			}
			if round == 0 || took < side.cost.time {
				side.cost.time = took
			}
		}
	}
	return nil
}
