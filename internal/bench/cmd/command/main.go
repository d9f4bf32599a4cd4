// Command prints how fast the dynpb command is, and how much memory it takes, beside
// protoc, buf, Python's upb runtime and cat. It runs on Linux, and finds those on the
// PATH. From the root of the repository, with DYNPB_CORPUS set:
//
//	go -C internal/bench run ./cmd/command
//
// docs/performance.md says how to install the peers.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"

	"github.com/dynpb/dynpb/internal/bench/report"
)

func main() {
	log.SetFlags(0)
	b := bench{jobs: jobs}
	flag.StringVar(&b.corpus, "corpus", os.Getenv("DYNPB_CORPUS"), "the corpus `folder`; the default is $DYNPB_CORPUS")
	flag.StringVar(&b.dynpb, "dynpb", "", "the `program` to measure; the default is to build this checkout's")
	flag.IntVar(&b.rounds, "rounds", 2, "how many timed runs each side gets, or more if they are short")
	flag.BoolVar(&b.scaling, "scaling", true, "also run dynpb on larger inputs, which takes 1.7 GB more of temporary space")
	report.Choose("rows", &b.jobs, func(j job) string { return j.name })
	flag.Parse()
	if b.corpus == "" || b.rounds < 1 || flag.NArg() > 0 {
		fmt.Fprintln(os.Stderr, "The benchmark needs a corpus and a round, and takes flags only.")
		flag.Usage()
		os.Exit(2)
	}

	var err error
	b.scratch, err = os.MkdirTemp("", "dynpb-peers-")
	if err != nil {
		log.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err = errors.Join(b.run(ctx, os.Stdout), os.RemoveAll(b.scratch))
	stop()
	if err != nil {
		log.Fatal(err)
	}
}
