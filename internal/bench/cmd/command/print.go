package main

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/dynpb/dynpb/internal/bench/report"
)

func (b bench) print(w io.Writer, versions string, results []result) {
	fmt.Fprintf(w, "%s. %s. Best of at least %d runs.\n\n", report.Machine(), versions, b.rounds)
	report.Header(w, "Row", "Work", "Peer", "dynpb's time", "Peer's time", "Times as fast", "Target", "dynpb's heap", "Peer's heap", "Target")
	for _, r := range results {
		ratio, heapTarget := float64(r.peer.time)/float64(r.ours.time), "none"
		target := "none"
		if r.target > 0 {
			target = fmt.Sprintf("%.2g×, %s", r.target, report.Verdict(ratio >= r.target))
		}
		if r.maxHeap > 0 {
			heapTarget = report.Size(r.maxHeap) + ", " + report.Verdict(r.ours.heap < r.maxHeap)
		}
		report.Row(w, "`"+r.name+"`", r.work, r.peerName,
			report.Time(r.ours.time), report.Time(r.peer.time), report.Ratio(ratio), target,
			report.Size(r.ours.heap), report.Size(r.peer.heap), heapTarget)
	}
	if !b.scaling || !slices.ContainsFunc(results, func(r result) bool { return r.scale > 0 }) {
		return
	}

	fmt.Fprint(w, "\ndynpb on a larger input:\n\n")
	report.Header(w, "Row", "Input grows", "Time", "Time grows", "Heap", "Resident, with mapped files")
	for _, r := range results {
		if r.scale > 0 {
			report.Row(w, "`"+r.name+"`", strconv.Itoa(r.scale)+"×",
				report.Time(r.ours.time)+" → "+report.Time(r.larger.time),
				report.Ratio(float64(r.larger.time)/float64(r.ours.time)),
				report.Size(r.ours.heap)+" → "+report.Size(r.larger.heap),
				report.Size(r.ours.resident)+" → "+report.Size(r.larger.resident))
		}
	}
}
