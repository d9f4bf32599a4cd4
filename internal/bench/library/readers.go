package library

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/internal/bench/report"
)

// A document is a message that the readers are timed on.
type document struct {
	name   string
	sample Sample
	// change makes the document's type and content from the sample's, unless it is nil.
	change func(*input) error
}

func sampleNamed(name string) Sample {
	return Samples[slices.IndexFunc(Samples, func(s Sample) bool { return s.Name == name })]
}

func documents() []document {
	all := []document{{"node", sampleNamed("densenet"), func(in *input) error {
		node, err := in.typ.Decode(dynamic.Binary, in.data)
		if err == nil {
			node, err = dynamic.Get[*dynamic.Message](node, `graph.node[-1]`)
		}
		if err == nil {
			in.typ = node.Type()
			in.data, err = node.Encode(dynamic.Binary)
		}
		return err
	}}}
	for _, sample := range Samples {
		all = append(all, document{sample.Name, sample, nil})
	}
	// A message that follows itself has each of its lists twice.
	return append(all, document{"large", sampleNamed("densenet"), func(in *input) error {
		in.data = bytes.Repeat(in.data, 96)
		return nil
	}})
}

// A reading is one document as JSON and as text, both as protobuf-go writes them.
type reading struct {
	*input
	json, text []byte
}

func (d document) load(ctx context.Context, corpus string) (r reading, err error) {
	r.input, err = d.sample.load(ctx, corpus, Generated{})
	if err == nil && d.change != nil {
		err = d.change(r.input)
	}
	if err != nil {
		return r, err
	}
	original, err := r.unmarshal(r.typ.Descriptor(), r.data)
	if err == nil {
		r.json, err = protojson.MarshalOptions{Resolver: r.types}.Marshal(original)
	}
	if err == nil {
		r.text, err = prototext.MarshalOptions{Resolver: r.types, Multiline: true}.Marshal(original)
	}
	return r, err
}

// against has both sides read the document into a message. Only a check encodes that.
func (r reading) against(format dynamic.Format, src []byte, unmarshal func([]byte, proto.Message) error) contest {
	ours := func(a *answer) error {
		msg, err := r.typ.Decode(format, src)
		if err == nil && a.thorough {
			a.output, err = msg.Encode(dynamic.Binary)
		}
		return err
	}
	theirs := func(a *answer) error {
		msg := dynamicpb.NewMessage(r.typ.Descriptor())
		err := unmarshal(src, msg)
		if err == nil && a.thorough {
			a.output, err = proto.MarshalOptions{Deterministic: true}.Marshal(msg)
		}
		return err
	}
	return contest{ours, []side{theirs}, r.same}
}

// same decodes the two answers only if their bytes differ, since that takes seconds for a large one.
func (r reading) same(ours, theirs *answer) error {
	if len(ours.output) > 0 && bytes.Equal(ours.output, theirs.output) {
		return nil
	}
	return r.sameMessage(r.typ.Descriptor(), nil)(ours, theirs)
}

// The targets, as ratios to each peer.
const (
	protojsonTarget, upbTarget, prototextTarget = 7, 0.8, 5
	bufTarget, protocTarget                     = 8, 2
)

// against writes the ratio, and marks one that is below the target.
func (r result) against(target float64) string {
	if r.ratio() < target {
		return report.Ratio(r.ratio()) + ", " + report.Verdict(false)
	}
	return report.Ratio(r.ratio())
}

// allocated returns how many bytes one run of a side allocates, with nothing to reuse.
func (s side) allocated() (int64, error) {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&before)
	err := s(&answer{})
	runtime.ReadMemStats(&after)
	return int64(after.TotalAlloc - before.TotalAlloc), err
}

// largeRounds is for the last document, on which one turn of a peer takes seconds.
const largeRounds = 2

// RunReaders checks and times the readers of JSON and text on one core, and prints the
// tables. dynpb is the path of the command, or "" to build it.
func RunReaders(ctx context.Context, w io.Writer, corpus, dynpb string, rounds int, turn time.Duration) error {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	scratch, err := os.MkdirTemp("", "dynpb-readers-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // the system clears what is left
	peers, err := newPrograms(ctx, scratch, dynpb)
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "%s. One core, best of %d turns of %v, and of %d on `large`.\n", report.Machine(), rounds, turn, min(rounds, largeRounds))
	fmt.Fprintf(w, "The targets are %v× protojson, %v× upb and %v× prototext.\n\n", protojsonTarget, upbTarget, prototextTarget)
	report.Header(w, "Document", "JSON", "Read at", "protojson", "upb", "Text", "Read at", "prototext", "Result", "Allocated")
	var last reading
	for _, d := range documents() {
		if d.name == "large" {
			rounds = min(rounds, largeRounds)
		}
		last, err = d.load(ctx, corpus)
		if err == nil {
			err = last.printRow(ctx, w, d.name, peers, rounds, turn)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", d.name, err)
		}
	}
	return peers.printCommands(ctx, w, last, rounds)
}

func (r reading) printRow(ctx context.Context, w io.Writer, name string, peers *programs, rounds int, turn time.Duration) error {
	json := r.against(dynamic.JSON, r.json, protojson.UnmarshalOptions{Resolver: r.types}.Unmarshal)
	text := r.against(dynamic.Text, r.text, prototext.UnmarshalOptions{Resolver: r.types}.Unmarshal)
	var results [2]result
	for i, c := range []contest{json, text} {
		err := c.check()
		if err == nil {
			results[i], err = c.measure(rounds, turn)
		}
		if err != nil {
			return err
		}
	}
	upb, err := peers.upb(ctx, r, json, rounds, turn)
	if err != nil {
		return err
	}
	allocated, err := json.ours.allocated()
	speed := func(src []byte, took time.Duration) string {
		return fmt.Sprintf("%.0f MB/s", float64(len(src))/1e6/took.Seconds())
	}
	report.Row(w, name, report.Size(int64(len(r.json))), speed(r.json, results[0].ours), results[0].against(protojsonTarget), upb.against(upbTarget),
		report.Size(int64(len(r.text))), speed(r.text, results[1].ours), results[1].against(prototextTarget),
		report.Size(int64(len(r.data))), report.Size(allocated))
	return err
}
