// Readers prints how fast dynpb reads JSON and text beside protojson, prototext, upb,
// buf and protoc. From the root of the repository, after .ci/install and . .ci/env:
//
//	go -C internal/bench run ./cmd/readers
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"os/signal"
	"time"

	"github.com/dynpb/dynpb/internal/bench/library"
)

func main() {
	log.SetFlags(0)
	corpus := flag.String("corpus", os.Getenv("DYNPB_CORPUS"), "the corpus `folder`; the default is $DYNPB_CORPUS")
	dynpb := flag.String("dynpb", "", "the `command` to time; the default is to build it")
	rounds := flag.Int("rounds", 3, "how many turns each side gets, but for at most two on the largest document")
	turn := flag.Duration("turn", 100*time.Millisecond, "the least length of a turn")
	flag.Parse()
	if *corpus == "" || *rounds < 1 || *turn <= 0 || flag.NArg() > 0 {
		log.Fatal("The benchmark needs a corpus, a round and a turn above zero, and takes flags only. See -help.")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := library.RunReaders(ctx, os.Stdout, *corpus, *dynpb, *rounds, *turn)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}
