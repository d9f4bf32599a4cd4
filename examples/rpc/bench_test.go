//go:build unix

package rpc

import (
	"fmt"
	"strings"
	"syscall"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"
)

// cpuTime is the process's, so it has the garbage collector in it and no other program.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkDecodeAndCEL decodes an order of 1 kB and evaluates an expression on it. It takes
// turns with dynamicpb, and reports how many times as fast dynpb is, by CPU time.
func BenchmarkDecodeAndCEL(b *testing.B) {
	var text strings.Builder
	text.WriteString(validOrder)
	for i := range 20 {
		fmt.Fprintf(&text, ` items { sku: "pear-conference-%d" count: %[1]d price: 1.25 tags: ["fruit", "eu"] }`, i+100)
	}
	_, reference := twins(text.String())
	data, typ := must(proto.Marshal(reference)), orderType()
	for _, c := range [][2]string{{"one field", `m.buyer.name == "Cy"`}, {"every item", `m.items.all(i, i.count > 0)`}} {
		b.Run(c[0], func(b *testing.B) {
			p := program(c[1])
			sides := [2]func() proto.Message{
				func() proto.Message { return typ.NewBuilder() },
				func() proto.Message { return dynamicpb.NewMessage(typ.Descriptor()) },
			}
			const turn = 2000
			var spent [2]time.Duration
			for b.Loop() {
				for i, fresh := range sides {
					start := cpuTime()
					for range turn {
						m := fresh()
						must(0, proto.Unmarshal(data, m))
						if ok, err := holds(p, m); !ok {
							b.Fatal(err)
						}
					}
					spent[i] += cpuTime() - start
				}
			}
			b.ReportMetric(float64(spent[0])/float64(b.N*turn), "ns/op")
			b.ReportMetric(float64(spent[1])/float64(spent[0]), "×dynamicpb")
			b.ReportMetric(float64(len(data)), "bytes")
		})
	}
}
