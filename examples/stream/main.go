// Stream reads BinSummary records as Java's writeDelimitedTo writes them, and
// reports the bins that have room. Run it from the root of the repository:
//
//	go run ./examples/stream
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/dynpb/dynpb/dynamic"
	"github.com/dynpb/dynpb/dynamic/record"
	"github.com/dynpb/dynpb/registry"
)

func main() {
	if err := run("examples/protos", "examples/data/bins.delimited"); err != nil {
		log.Fatal(err)
	}
}

func run(protos, file string) error {
	reg, err := registry.Load(context.Background(), protos)
	if err != nil {
		return err
	}
	binSummary, err := reg.Type("BinSummary")
	if err != nil {
		return err
	}
	hasRoom, err := binSummary.Filter("total_bytes_in_use < total_bytes_in_bin")
	if err != nil {
		return err
	}
	in, err := os.Open(file)
	if err != nil {
		return err
	}
	defer in.Close() //nolint:errcheck // it is only read

	for rec, err := range record.NewReader(in, record.Delimited).All() {
		if err != nil {
			return err
		}
		if err := report(binSummary, hasRoom, rec.Data); err != nil {
			return fmt.Errorf("record %d: %w", rec.Number, err)
		}
	}
	return nil
}

func report(binSummary *dynamic.Type, wanted *dynamic.Filter, data []byte) error {
	summary, err := binSummary.Decode(dynamic.Binary, data)
	if err != nil {
		return err
	}
	if ok, err := wanted.Match(summary); err != nil || !ok {
		return err
	}
	bin, binErr := dynamic.Get[int](summary, "bin")
	used, usedErr := dynamic.Get[int64](summary, "total_bytes_in_use")
	size, sizeErr := dynamic.Get[int64](summary, "total_bytes_in_bin")
	if err := errors.Join(binErr, usedErr, sizeErr); err != nil {
		return err
	}
	fmt.Printf("bin %d has %d bytes free\n", bin, size-used)
	return nil
}
