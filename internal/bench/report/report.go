// Package report prints the results of benchmarks as Markdown.
package report

import (
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// Header starts a table.
func Header(w io.Writer, titles ...string) {
	Row(w, titles...)
	fmt.Fprintf(w, "|%s\n", strings.Repeat("---|", len(titles)))
}

// Row adds a line to a table.
func Row(w io.Writer, cells ...string) {
	fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | "))
}

// Ratio writes how many times as fast or as large something is.
func Ratio(ratio float64) string { return figure(ratio) + "×" }

// Time writes a duration in the unit that suits it.
func Time(d time.Duration) string {
	switch {
	case d >= time.Second:
		return figure(d.Seconds()) + " s"
	case d >= time.Millisecond:
		return figure(d.Seconds()*1e3) + " ms"
	default:
		return figure(d.Seconds()*1e6) + " µs"
	}
}

// Size writes a number of bytes in decimal units.
func Size(bytes int64) string {
	switch {
	case bytes >= 1e9:
		return figure(float64(bytes)/1e9) + " GB"
	case bytes >= 1e6:
		return figure(float64(bytes)/1e6) + " MB"
	default:
		return figure(float64(bytes)/1e3) + " kB"
	}
}

// figure keeps two digits, or all those before the point.
func figure(x float64) string {
	decimals := 0
	if x > 0 {
		decimals = max(0, 1-int(math.Floor(math.Log10(x))))
	}
	return strconv.FormatFloat(x, 'f', decimals, 64)
}

// Verdict says whether a target was met.
func Verdict(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}

// GeometricMean returns the mean that suits ratios.
func GeometricMean(ratios []float64) float64 {
	var sum float64
	for _, ratio := range ratios {
		sum += math.Log(ratio)
	}
	return math.Exp(sum / float64(len(ratios)))
}

// Machine describes the hardware and the toolchain. Only Linux names its processor.
func Machine() string {
	machine := fmt.Sprintf("%d cores, %s/%s, %s", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	info, _ := os.ReadFile("/proc/cpuinfo")
	if model := regexp.MustCompile(`(?m)^model name\s*: (.*)$`).FindSubmatch(info); model != nil {
		return string(model[1]) + ", " + machine
	}
	return machine
}
