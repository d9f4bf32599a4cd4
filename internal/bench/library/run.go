package library

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/dynpb/dynpb/internal/bench/report"
)

// A Plan is what to measure, and for how long.
type Plan struct {
	// Corpus is the folder that holds the samples.
	Corpus string

	rows    []row
	samples []Sample
	rounds  int
	turn    time.Duration
	profile string
}

// ParseFlags reads the plan from the command line, and exits if that is wrong.
func ParseFlags() Plan {
	p := Plan{rows: slices.Concat(rows, smallRows, heldRows, oneofRows), samples: AllSamples()}
	flag.StringVar(&p.Corpus, "corpus", os.Getenv("DYNPB_CORPUS"), "the corpus `folder`; the default is $DYNPB_CORPUS")
	report.Choose("rows", &p.rows, func(r row) string { return r.name })
	report.Choose("files", &p.samples, func(s Sample) string { return s.Name })
	flag.IntVar(&p.rounds, "rounds", 6, "how many turns each side gets")
	flag.DurationVar(&p.turn, "turn", 80*time.Millisecond, "the least length of a turn")
	flag.StringVar(&p.profile, "cpuprofile", "", "afterwards, run dynpb's side alone and write its profile to this `file`")
	flag.Parse()
	if p.Corpus == "" || p.rounds < 1 || p.turn <= 0 || flag.NArg() > 0 {
		fmt.Fprintln(os.Stderr, "The benchmark needs a corpus, a round and a turn above zero, and takes flags only.")
		flag.Usage()
		os.Exit(2)
	}
	return p
}

// Run checks and times each contest on one core, and prints the tables. generated is
// by the sample's Package. A missed target is no error, but a wrong answer is.
func (p Plan) Run(ctx context.Context, w io.Writer, generated map[string]Generated) error {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))

	// All the samples are loaded whichever are chosen, because the size of the live
	// heap sets the pace of the collector.
	inputs := map[string]*input{}
	for _, sample := range AllSamples() {
		in, err := sample.load(ctx, p.Corpus, generated[sample.Package()])
		if err != nil {
			return err
		}
		inputs[sample.Name] = in
	}

	results := map[string][]result{}
	err := p.each(inputs, func(r row, c contest) error {
		if err := c.check(); err != nil {
			return err
		}
		result, err := c.measure(p.rounds, p.turn)
		results[r.name] = append(results[r.name], result)
		return err
	})
	if err != nil {
		return err
	}
	p.print(w, results)
	if p.profile == "" {
		return nil
	}
	return p.writeProfile(inputs)
}

// each prepares the chosen contests, one at a time.
func (p Plan) each(inputs map[string]*input, do func(row, contest) error) error {
	for _, s := range suites {
		s = p.chosen(s)
		for _, r := range s.rows {
			for _, sample := range s.samples {
				c, err := r.prepare(inputs[sample.Name])
				if err == nil {
					err = do(r, c)
				}
				if err != nil {
					return fmt.Errorf("%s on %s: %w", r.name, sample.Name, err)
				}
			}
		}
	}
	return nil
}

// chosen returns the part of a suite that is in the plan.
func (p Plan) chosen(s suite) suite {
	s.rows = slices.DeleteFunc(slices.Clone(s.rows), func(r row) bool {
		return !slices.ContainsFunc(p.rows, func(chosen row) bool { return chosen.name == r.name })
	})
	s.samples = slices.DeleteFunc(slices.Clone(s.samples), func(sample Sample) bool {
		return !slices.ContainsFunc(p.samples, func(chosen Sample) bool { return chosen.Name == sample.Name })
	})
	return s
}

// writeProfile gives the same time to dynpb's side of each contest.
func (p Plan) writeProfile(inputs map[string]*input) (err error) {
	var sides []side
	err = p.each(inputs, func(_ row, c contest) error {
		sides = append(sides, c.ours)
		return nil
	})
	if err != nil {
		return err
	}
	file, err := os.Create(p.profile)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err := pprof.StartCPUProfile(file); err != nil {
		return err
	}
	defer pprof.StopCPUProfile()
	for _, s := range sides {
		if _, err := s.repeat(2 * time.Duration(p.rounds) * p.turn); err != nil {
			return err
		}
	}
	return nil
}
