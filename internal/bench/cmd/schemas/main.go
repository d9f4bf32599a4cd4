//go:build linux

// Schemas prints what it costs the dynpb command to read one small message with a large
// schema, beside grep and protoc. From the root of the repository, after .ci/install and . .ci/env:
//
//	npm install --prefix /tmp/apis --ignore-scripts google-proto-files@5.0.3
//	go -C internal/bench run ./cmd/schemas -googleapis /tmp/apis/node_modules/google-proto-files
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/dynpb/dynpb/internal/bench/report"
)

// A job is a command line, and something that it must print.
type job struct{ line, want string }

type row struct {
	name, work, peerName string
	ours, peer           job
	target               float64 // the most times the peer's wall time
}

const (
	pubsub  = " -t google.pubsub.v1.PubsubMessage "
	message = "\x12\x0b\x0a\x02id\x12\x05pears" // a PubsubMessage with one attribute
	graph   = "\x0a\x07\x0a\x05pears"           // a GraphDef with one node
)

var (
	grep     = job{"grep -rl PubsubMessage $APIS", "pubsub.proto"}
	fromTree = job{"$DYNPB get attributes -p $APIS" + pubsub + "message.binpb", "pears"}
	fromSet  = job{"$DYNPB get attributes -p $SET" + pubsub + "message.binpb", "pears"}

	rows = []row{
		{"tree", "`get`, from Google's tree", "`grep -rl`", fromTree, grep, 10},
		{"tree-tab", "Tab on its path", "that `get`", job{"$DYNPB __complete get -p $APIS" + pubsub + "attr", "attributes"}, fromTree, 1},
		{"type-tab", "Tab on its `-t`", "that `get`", job{"$DYNPB __complete get -p $APIS -t PubsubM", "PubsubMessage"}, fromTree, 1},
		{
			"set", "`get`, from the tree's descriptor set", "`protoc --descriptor_set_in`", fromSet,
			job{"protoc-35 --descriptor_set_in $SET --decode google.pubsub.v1.PubsubMessage google/pubsub/v1/pubsub.proto <message.binpb", "pears"}, 1,
		},
		{"set-tab", "Tab on its path", "that `get`", job{"$DYNPB __complete get -p $SET" + pubsub + "attr", "attributes"}, fromSet, 1},
		{
			"tensorflow", "`convert`, from TensorFlow's folder", "`protoc` on the entry file",
			job{"$DYNPB convert --to text -p $TF -t GraphDef graph.binpb", "pears"},
			job{"protoc-35 -I $TF --decode tensorflow.GraphDef tensorflow/core/framework/graph.proto <graph.binpb", "pears"}, 2,
		},
	}
)

type bench struct {
	corpus, apis, set, dynpb, scratch string
	rounds                            int
}

func main() {
	log.SetFlags(0)
	var b bench
	flag.StringVar(&b.corpus, "corpus", os.Getenv("DYNPB_CORPUS"), "the corpus `folder`; the default is $DYNPB_CORPUS")
	flag.StringVar(&b.apis, "googleapis", os.Getenv("DYNPB_GOOGLEAPIS"), "the `folder` of Google's API tree; the default is $DYNPB_GOOGLEAPIS")
	flag.StringVar(&b.set, "set", "", "that tree's descriptor set; the default is to have protoc write the `file`")
	flag.StringVar(&b.dynpb, "dynpb", "", "the `program` to measure; the default is to build this checkout's as a release is built")
	flag.IntVar(&b.rounds, "rounds", 7, "how many runs each side gets, or more if they are short")
	report.Choose("rows", &rows, func(r row) string { return r.name })
	flag.Parse()
	if b.corpus == "" || b.apis == "" || b.rounds < 1 || flag.NArg() > 0 {
		log.Fatal("The benchmark needs a corpus, Google's API tree and a round, and takes flags only. See -help.")
	}

	var err error
	b.scratch, err = os.MkdirTemp("", "dynpb-schemas-")
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err = errors.Join(b.run(ctx), os.RemoveAll(b.scratch))
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func (b *bench) run(ctx context.Context) error {
	if err := b.prepare(ctx); err != nil {
		return err
	}
	fmt.Printf("%s. Medians of at least %d runs.\n\n", report.Machine(), b.rounds)
	report.Header(os.Stdout, "Work", "Peer", "dynpb", "Peer's time", "Times as long", "In CPU time", "Target", "Memory", "Peer's memory")
	for _, r := range rows {
		ours, peer, err := b.compare(ctx, r)
		if err != nil {
			return err
		}
		ratio := ours.wall.Seconds() / peer.wall.Seconds()
		report.Row(os.Stdout, r.work, r.peerName, report.Time(ours.wall), report.Time(peer.wall), report.Ratio(ratio),
			report.Ratio(ours.cpu.Seconds()/peer.cpu.Seconds()), fmt.Sprintf("%g×, %s", r.target, report.Verdict(ratio <= r.target)),
			report.Size(ours.memory), report.Size(peer.memory))
	}
	return nil
}

// prepare makes the inputs, and the program and the set unless they were given.
func (b *bench) prepare(ctx context.Context) (err error) {
	for _, path := range []*string{&b.corpus, &b.apis, &b.set, &b.dynpb} {
		if *path != "" && err == nil {
			*path, err = filepath.Abs(*path)
		}
	}
	err = errors.Join(err,
		os.WriteFile(filepath.Join(b.scratch, "message.binpb"), []byte(message), 0o666),
		os.WriteFile(filepath.Join(b.scratch, "graph.binpb"), []byte(graph), 0o666))
	if err == nil && b.dynpb == "" {
		b.dynpb = filepath.Join(b.scratch, "dynpb")
		err = runIn(ctx, "../..", "go", "build", "-tags", "grpcnotrace", "-ldflags", "-s -w", "-o", b.dynpb, "./cmd/dynpb")
	}
	if err != nil || b.set != "" {
		return err
	}
	b.set = filepath.Join(b.scratch, "apis.binpb")
	args := []string{"-I", ".", "--include_imports", "-o", b.set}
	for _, folder := range []string{"google", "grafeas"} {
		err = errors.Join(err, fs.WalkDir(os.DirFS(b.apis), folder, func(path string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(path, ".proto") && !strings.HasPrefix(path, "google/protobuf/") { // whose tests lack imports
				args = append(args, path)
			}
			return err
		}))
	}
	if err != nil {
		return err
	}
	return runIn(ctx, b.apis, "protoc-35", args...)
}

func runIn(ctx context.Context, dir, program string, args ...string) error {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	if text, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, text)
	}
	return nil
}

// A cost is what one run took.
type cost struct {
	wall, cpu time.Duration
	memory    int64 // the peak that was resident, in bytes
}

// compare runs the two sides by turns, for two seconds at least.
func (b *bench) compare(ctx context.Context, r row) (ours, peer cost, err error) {
	var costs [2][]cost
	for start := time.Now(); len(costs[1]) < b.rounds || time.Since(start) < 2*time.Second; {
		for side, j := range []job{r.ours, r.peer} {
			c, err := b.measure(ctx, j)
			if err != nil {
				return ours, peer, err
			}
			costs[side] = append(costs[side], c)
		}
	}
	return medians(costs[0]), medians(costs[1]), nil
}

func medians(costs []cost) cost {
	median := func(of func(cost) int64) int64 {
		var values []int64
		for _, c := range costs {
			values = append(values, of(c))
		}
		slices.Sort(values)
		return values[len(values)/2]
	}
	return cost{
		wall:   time.Duration(median(func(c cost) int64 { return int64(c.wall) })),
		cpu:    time.Duration(median(func(c cost) int64 { return int64(c.cpu) })),
		memory: median(func(c cost) int64 { return c.memory }),
	}
}

func (b *bench) measure(ctx context.Context, j job) (cost, error) {
	line, stdin, redirected := strings.Cut(j.line, " <")
	expand := strings.NewReplacer("$DYNPB", b.dynpb, "$APIS", b.apis, "$SET", b.set, "$TF", filepath.Join(b.corpus, "tensorflow", "proto"))
	args := strings.Fields(line)
	for i, arg := range args {
		args[i] = expand.Replace(arg)
	}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = b.scratch
	if redirected {
		input, err := os.ReadFile(filepath.Join(b.scratch, stdin))
		if err != nil {
			return cost{}, err
		}
		cmd.Stdin = bytes.NewReader(input)
	}
	start := time.Now()
	out, err := cmd.CombinedOutput()
	wall := time.Since(start)
	if err == nil && !bytes.Contains(out, []byte(j.want)) {
		err = fmt.Errorf("its output lacks %q", j.want)
	}
	if err != nil {
		return cost{}, fmt.Errorf("%v: %w\n%s", cmd, err, out)
	}
	state := cmd.ProcessState
	return cost{wall, state.UserTime() + state.SystemTime(), int64(state.SysUsage().(*syscall.Rusage).Maxrss) << 10}, nil //nolint:unconvert // it is narrower on 386
}
